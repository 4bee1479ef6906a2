import { join } from "node:path";
import type { Agent } from "../../core/agent/agent.ts";
import type { Access } from "../../core/gate/access.ts";
import { type Decision, Denied, type Rules } from "../../core/gate/decision.ts";
import { missionSettings } from "../../core/settings/mission.ts";
import { duration } from "../../core/util/time.ts";
import { bannedCommands } from "../bans.ts";
import { confinement } from "../confinement.ts";
import type { Planned } from "../context.ts";
import { evidenceOf, failureIn, setUp } from "../gates/commands.ts";
import { objection } from "../gates/ownership.ts";
import { asInput } from "../git/git.ts";
import type { Worktree } from "../git/worktree.ts";
import { covers, overlap } from "../paths.ts";
import { commandsOf } from "../plan.ts";
import { type Role, RoleAgent, RoleGate, workersMode } from "./role.ts";

/** What approving a plan permits: edits to owned paths, the plan's commands, and sandboxed ones. */
class WorkerGate extends RoleGate {
  constructor(
    agent: Agent,
    private readonly mission: Planned,
    private readonly owned: string[],
  ) {
    super(agent, workersMode(mission));
  }

  protected override async decide(need: Access, tool: string, rules: Rules): Promise<Decision> {
    const { mission, owned } = this;
    if (need.kind === "write") {
      const { shown, inside } = this.agent.workspace.locate(need.path);
      const ours = inside && !/(?:^|\/)\.git(?:\/|$)/i.test(shown);
      const why = ours ? objection(mission, owned, shown) : `${shown} is outside your files`;
      if (why) throw new Denied(`Refused: ${why}. You own: ${owned.join(", ")}`);
    }
    const decision = await super.decide(need, tool, rules);
    if (!decision.question) return decision;
    const approved = need.kind === "write" || (need.kind === "command" && (await this.approves(need, decision)));
    return approved ? { ...decision, question: undefined } : decision;
  }

  private async approves(need: Access & { kind: "command" }, { sandboxed }: Decision): Promise<boolean> {
    const { plan, request, run } = this.mission;
    if (need.unsandboxed && this.mission.sandboxed) return false;
    if ([...commandsOf(plan), ...request.acceptance].includes(need.command.trim())) return true;
    // Even a destructive one can harm nothing but this checkout.
    return sandboxed === true && !(await bannedCommands(run, [need.command])).length;
  }
}

export interface Job extends Role {
  owned: string[];
}

/** A model that writes, in a worktree that it keeps from one attempt to the next. */
export class Worker {
  private constructor(
    private readonly mission: Planned,
    private readonly job: Job,
    readonly tree: Worktree,
    /** What it must be told of its checkout. */
    private news: string | undefined,
  ) {}

  /** `commit` holds what it has done so far. */
  static async start(mission: Planned, job: Job, start: string, commit = start): Promise<Worker> {
    const tree = await mission.checkouts.create(commit);
    const failure = failureIn(await setUp(mission, tree));
    if (mission.plan.setup.length) await disownLeftovers(mission, tree, job.owned);
    await tree.handOver(start);
    return new Worker(mission, job, tree, failure && evidenceOf(failure));
  }

  /** Returns why the turn was cut short, if it was. Whatever it started has ended by then. */
  async attempt(message: string, scale = 1): Promise<string | undefined> {
    const { mission, tree, job } = this;
    const settings = mission.run.config.get(missionSettings);
    const ms = settings.attempt_seconds * 1000 * scale;
    const allowance = { limit: settings.attempt_requests * scale, used: 0 };
    const shown = mission.checkouts.copies.map((path) => join(tree.root, path));
    const agent = new RoleAgent(mission, job, tree, {
      mode: "auto",
      gate: (self) => new WorkerGate(self, mission, job.owned),
      // With its index, `git restore` can take back a change that a gate has rejected.
      sandbox: { ...confinement(mission, tree, { shown }), writable: [tree.gitDir] },
    });
    const text = [message, this.news].filter(Boolean).join("\n\n");
    this.news = undefined;
    try {
      const { status, reason } = await agent.act(text, allowance, AbortSignal.timeout(ms));
      if (status === "stopped") return `The worker did not finish within ${duration(ms)}.`;
      if (allowance.used > allowance.limit) return `The worker did not finish within ${allowance.limit} requests.`;
      return reason;
    } finally {
      await agent.close();
    }
  }
}

/** What set-up wrote is not the worker's doing, so it stays out of the commit unless the plan asks for it. */
async function disownLeftovers({ plan }: Planned, tree: Worktree, owned: string[]): Promise<void> {
  const planned = plan.tasks.flatMap((task) => task.owned_paths);
  const left = await tree.git.status("normal");
  const created = left.flatMap(({ code, path }) => (code === "??" ? path.replace(/\/$/, "") : []));
  tree.clone.ignore(created.filter((path) => !planned.some((wanted) => covers([path], wanted))));
  // Another task's new file, such as a lock file, cannot be ignored for the whole clone.
  tree.skipped = created.filter((path) => !owned.some((own) => overlap(own, path)));
  const changed = left.filter(({ code, path }) => code !== "??" && !covers(owned, path));
  if (changed.length) await tree.git.run(["update-index", "--skip-worktree", "--stdin"], asInput(changed));
}
