/** The roles that only read: the orchestrator, escalations and the auditor. */
import { resultHandlers } from "../../core/agent/results.ts";
import { messageOf, SuiError } from "../../core/errors.ts";
import { confinement } from "../confinement.ts";
import type { Context, Planned } from "../context.ts";
import { setUp } from "../gates/commands.ts";
import type { Worktree } from "../git/worktree.ts";
import { refuse } from "../results.ts";
import { RoleGate, workersMode } from "./permissions.ts";
import { type Role, RoleAgent } from "./role.ts";

/** Limits on one request for a result. */
const READER_REQUESTS = 150;
const REFUSALS = 5;
const REMINDERS = 2;

interface Consultation<Value> extends Role {
  commit: string;
  message: string;
  /** Throws to refuse the result. */
  accept(result: unknown): Value | Promise<Value>;
}

/** Without packages, a language server would call every import an error. Before a plan, they are the user's own. */
async function install(mission: Context | Planned, tree: Worktree): Promise<void> {
  if (!("plan" in mission)) return mission.checkouts.supply(tree, await mission.repository.installedPackages());
  await setUp(mission, tree);
  await tree.restore();
}

/** Has a read-only role look at a commit and submit a result. */
export const consult = <Value>(mission: Context | Planned, ask: Consultation<Value>): Promise<Value> =>
  mission.checkouts.clean(ask.commit, (tree) => consultIn(tree, mission, ask));

async function consultIn<Value>(tree: Worktree, mission: Context | Planned, ask: Consultation<Value>): Promise<Value> {
  let installed: Promise<void> | undefined;
  const agent = new RoleAgent(mission, ask, tree, {
    mode: "plan",
    gate: (self) => new RoleGate(self, "plan"),
    // Until a plan is approved, nothing runs that would not in a chat.
    writersMode: "plan" in mission ? workersMode(mission) : mission.mode,
    install: () => (installed ??= install(mission, tree)),
    sandbox: confinement(mission, tree, { shown: [] }),
  });
  const patience = new AbortController();
  const allowance = { limit: READER_REQUESTS, used: 0 };
  let value: Value | undefined;
  let refusals = 0;
  resultHandlers.set(agent, async (result) => {
    try {
      // This checkout is lent again, so a command that named it would judge some other commit.
      const named = JSON.stringify(result).includes(tree.folder);
      refuse(named ? ["it names your checkout, and others work elsewhere: give paths relative to its top"] : []);
      value = await ask.accept(result);
    } catch (error) {
      if (++refusals >= REFUSALS) patience.abort(new Error(`${refusals} were refused. ${messageOf(error)}`));
      throw error;
    }
  });
  try {
    for (let reminders = 0; ; reminders++) {
      const text = reminders ? "A reply does not count. Call submit_result now." : ask.message;
      const { status, reason } = await agent.act(text, allowance, patience.signal);
      if (value !== undefined) return value;
      if (status === "done" && reminders < REMINDERS) continue;
      const said = reason ?? `It said: ${agent.memory.tail.at(-1)?.message.text}`;
      throw new SuiError(`The ${ask.id} submitted no usable result. ${said}`);
    }
  } finally {
    await agent.close();
  }
}
