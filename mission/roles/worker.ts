import { join } from "node:path";
import { missionSettings } from "../../core/settings/mission.ts";
import { duration, LONGEST_TIMER_MS } from "../../core/util/time.ts";
import { confinement } from "../confinement.ts";
import type { Planned } from "../context.ts";
import { evidenceOf, failureIn, setUp } from "../gates/commands.ts";
import { asInput } from "../git/git.ts";
import type { Worktree } from "../git/worktree.ts";
import { covers, overlap } from "../paths.ts";
import { WorkerGate } from "./permissions.ts";
import { type Role, RoleAgent } from "./role.ts";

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
    const ms = Math.min(settings.attempt_seconds * 1000 * scale, LONGEST_TIMER_MS);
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
