/** Every role is the core's agent, with a briefing of its own. */
import { Agent, type AgentOptions } from "../../core/agent/agent.ts";
import { registerHook } from "../../core/agent/hooks.ts";
import type { Allowance } from "../../core/agent/loop.ts";
import { resultHandlers } from "../../core/agent/results.ts";
import { messageOf, SuiError, Unfinished } from "../../core/errors.ts";
import type { Outcome } from "../../core/events.ts";
import type { Access, Mode } from "../../core/gate/access.ts";
import { type Decision, Denied, type Rules } from "../../core/gate/decision.ts";
import { Gate } from "../../core/gate/gate.ts";
import type { Profile } from "../../core/model/profile.ts";
import { confinement } from "../confinement.ts";
import type { Context, Planned } from "../context.ts";
import { counterpart, workingIn } from "../copy.ts";
import { setUp } from "../gates/commands.ts";
import type { Worktree } from "../git/worktree.ts";
import { refuse } from "../results.ts";

/** Limits on one request for a result. */
const READER_REQUESTS = 150;
const REFUSALS = 5;
const REMINDERS = 2;

export const workersMode = ({ mode }: Planned): Mode => (mode === "yolo" ? "yolo" : "auto");

export class RoleGate extends Gate {
  /** A task often names the user's own files by their full path. That is no reason to stop and ask. */
  protected override async decide(need: Access, tool: string, rules: Rules): Promise<Decision> {
    const decision = await super.decide(need, tool, rules);
    if (!decision.question || need.kind !== "read") return decision;
    const { run, workspace } = this.agent;
    const { inside, path } = workspace.locate(need.path);
    const own = !inside && counterpart(run, workspace.root, path);
    if (!own) return decision;
    throw new Denied(`Refused: that is the user's checkout. Use the path ${workspace.locate(own).shown} in yours.`);
  }
}

export interface Role {
  id: string;
  profile: Profile;
  /** It follows the project guidance: there no fold drops it, and all agents of a role share it in the cache. */
  briefing: string;
}

export class RoleAgent extends Agent {
  readonly briefing: string;

  constructor(
    private readonly mission: Context,
    { id, profile, briefing }: Role,
    tree: Worktree,
    policy: Pick<AgentOptions, "mode" | "gate" | "sandbox" | "writersMode" | "install">,
  ) {
    super(mission.run, { id, profile, ...workingIn(mission.run, tree), ...policy });
    this.briefing = briefing;
  }

  /** Takes a turn. It throws when the whole mission must pause, so that an outage or a cap costs no attempt. */
  async act(text: string, allowance: Allowance, limit?: AbortSignal): Promise<Outcome> {
    const { signal, request } = this.mission;
    const unseen = this.memory.nextId === 0 && this.profile.image_input ? request.images : undefined;
    const images = unseen?.flatMap(({ hash, mime }) => {
      const bytes = this.run.journal.blob(hash);
      return bytes ? { bytes, mime } : [];
    });
    const outcome = await this.turn({ text, images }, limit ? AbortSignal.any([signal, limit]) : signal, allowance);
    signal.throwIfAborted();
    if (outcome.status === "done") return outcome;
    this.run.checkSpending();
    const requests = this.run.journal.events({ agent: this.id, type: "request", last: 1 });
    const answered = requests.some((request) => request.type === "request" && !request.error);
    if (outcome.status === "failed" && !answered) throw new Unfinished(`${this.id}: ${outcome.reason}`);
    return outcome;
  }
}

registerHook({ guidance: (agent) => (agent instanceof RoleAgent ? agent.briefing : undefined) });

interface Consultation<Value> extends Role {
  tree: Worktree;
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

/** Has a read-only role look at a checkout and submit a result. */
export async function consult<Value>(mission: Context | Planned, ask: Consultation<Value>): Promise<Value> {
  const { id, tree } = ask;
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
      throw new SuiError(`The ${id} submitted no usable result. ${said}`);
    }
  } finally {
    await agent.close();
  }
}
