/** One task: an attempt, one repair, one escalation, and then failure. */
import { messageOf, SuiError } from "../core/errors.ts";
import { missionSettings } from "../core/settings/mission.ts";
import { within } from "../core/util/time.ts";
import type { Planned } from "./context.ts";
import { pauseIfFull } from "./disk.ts";
import type { TaskUpdate } from "./events.ts";
import { judge } from "./gates/judge.ts";
import { isTest } from "./gates/tests.ts";
import { FILE_MODES } from "./git/clone.ts";
import { GitError } from "./git/git.ts";
import { commitMessage, stacked } from "./layers.ts";
import { ancestorsOf } from "./plan.ts";
import { escalationSchema, parseResult } from "./results.ts";
import { consult } from "./roles/consult.ts";
import escalationRole from "./roles/escalation.md" with { type: "text" };
import workerRole from "./roles/worker.md" with { type: "text" };
import { Worker } from "./roles/worker.ts";
import { ATTEMPTS, type TaskState, workerId } from "./state.ts";

const RESTARTED =
  "sui was restarted, and this is a new checkout. Recent edits may be missing, so look before you go on.";

/** Every 15 s, with the usual limit on an attempt. */
const SAVES_PER_ATTEMPT = 120;

const list = (items: string[]): string => items.map((item) => `- ${item}`).join("\n");

/** The same for every task. */
const missionText = ({ request, plan }: Planned): string =>
  [
    `<mission>\nThe user asked: ${request.task}\nThe plan's objective: ${plan.objective}`,
    request.trusted.length && `Trusted paths, which never change: ${request.trusted.join(", ")}`,
    "</mission>",
  ]
    .filter(Boolean)
    .join("\n");

export class TaskRun {
  private worker: Worker | undefined;
  private start = "";
  private saved = "";
  private readonly lifted: string[];

  constructor(
    private readonly mission: Planned,
    private readonly task: TaskState,
  ) {
    this.lifted = mission.mayChangeTests ? [...task.spec.may_change_tests] : [];
  }

  /** Returns once the task is accepted. Each step is journaled first, so a resumed one goes on where this stopped. */
  async run(): Promise<void> {
    const { mission, task, lifted } = this;
    const { id, owned_paths: owned, acceptance: commands } = task.spec;
    const { tasks } = mission.plan;
    const below = ancestorsOf(tasks).get(id);
    const inherited = tasks.flatMap((other) => (below?.has(other.id) ? other.acceptance : []));
    // A fix is made on the merged result.
    const start = task.start ?? (await stacked(mission, task.fix ? undefined : below));
    this.start = start;
    if (task.fix) lifted.push(...(await this.ownTests()));
    try {
      for (;;) {
        if (task.failures === ATTEMPTS - 1 && task.guidance === undefined) await this.escalate();
        if (task.failures >= ATTEMPTS) break;
        const cut = task.status === "checking" ? undefined : await this.attempt();
        const commit = task.commit ?? start;
        const evidence = cut ?? (await judge(mission, { task: id, start, commit, owned, commands, inherited, lifted }));
        if (!evidence) return this.update({ status: "accepted", lifted });
        pauseIfFull(mission.run.dir, evidence);
        this.update({ status: "rejected", evidence });
      }
    } finally {
      // Nothing waits for this: the mission removes whatever is left when it closes.
      void this.worker?.tree.remove();
    }
    this.update({ status: "failed" });
    const verdict = task.guidance && `\nThe escalation said: ${task.guidance}`;
    throw new SuiError(`Task ${id} was not accepted. ${task.evidence}${verdict ?? ""}`);
  }

  /** The auditor may require a fix to a test that this task added, and judges it again afterwards. */
  private async ownTests(): Promise<string[]> {
    const { state, checkouts } = this.mission;
    const first = state.accepted.find(({ task }) => task === this.task.spec.id);
    const changes = first ? await checkouts.clone.changes(first.start, first.commit) : [];
    return changes.flatMap(({ path, before }) => (before.mode === FILE_MODES.absent && isTest(path) ? path : []));
  }

  private update(change: Omit<TaskUpdate, "task">): void {
    this.mission.record({ type: "mission_task", task: this.task.spec.id, start: this.start, ...change });
  }

  /** Returns why there is nothing to judge, if so. */
  private async attempt(): Promise<string | undefined> {
    const { mission, task } = this;
    const { id, owned_paths: owned } = task.spec;
    const restarted = !this.worker && task.start !== undefined;
    const message = [!this.worker && this.contract(), restarted && RESTARTED, this.feedback()];
    this.update({ status: "working" });
    const job = {
      id: workerId(id),
      profile: mission.profiles.worker,
      briefing: workerRole + missionText(mission),
      owned,
    };
    this.worker ??= await Worker.start(mission, job, this.start, task.commit);
    const { worker } = this;
    try {
      const cut = await this.saving(worker, worker.attempt(message.filter(Boolean).join("\n\n")));
      await this.save(worker, cut ? "working" : "checking");
      return cut;
    } catch (error) {
      if (error instanceof GitError) return `The work could not be committed: ${messageOf(error)}`;
      // The mission is pausing, and what has been paid for should be there when it goes on.
      await this.save(worker, "working").catch(() => {});
      throw error;
    }
  }

  /** Saves the worker's files now and then until `attempt` ends, so that a crash costs little. A slow save comes seldom. */
  private async saving<T>(worker: Worker, attempt: Promise<T>): Promise<T> {
    const { attempt_seconds } = this.mission.run.config.get(missionSettings);
    const everyMs = Math.max(250, (attempt_seconds * 1000) / SAVES_PER_ATTEMPT);
    const ended = Promise.allSettled([attempt]);
    for (let tookMs = 0; !(await within(ended, Math.max(everyMs, tookMs * 10))); ) {
      const startedAt = Date.now();
      // It fails if a file goes away under it, and the next one makes up for that.
      await this.save(worker, "working").catch(() => {});
      tookMs = Date.now() - startedAt;
    }
    return attempt;
  }

  private async save({ tree }: Worker, status: "working" | "checking"): Promise<void> {
    const { spec } = this.task;
    const files = await tree.snapshot();
    if (status === "working" && files === this.saved) return;
    const commit = await tree.clone.commit(files, this.start, commitMessage(spec));
    await tree.clone.name(`task-${spec.id}`, commit);
    this.update({ status, commit });
    this.saved = files;
  }

  private contract(): string {
    const { spec, fix } = this.task;
    return [
      `Task ${spec.id}: ${spec.objective}`,
      `Owned paths:\n${list(spec.owned_paths)}`,
      `Acceptance commands:\n${list(spec.acceptance)}`,
      this.lifted.length && `Existing tests that may change:\n${list(this.lifted)}`,
      fix && `This task was accepted, and the checkout now holds the merged result. The auditor requires:\n${fix}`,
    ]
      .filter(Boolean)
      .join("\n\n");
  }

  private feedback(): string {
    const { evidence, guidance } = this.task;
    if (!evidence) return "";
    const advice = guidance ? `This is the last attempt. Guidance from a stronger model:\n${guidance}` : "Repair it.";
    return `The work was rejected. ${evidence}\n\n${advice}`;
  }

  private async escalate(): Promise<void> {
    const { mission, task } = this;
    const { id } = task.spec;
    this.update({ status: "escalating" });
    const last = mission.run.journal.events({ agent: workerId(id), type: "message", last: 1 })[0];
    const said = last?.type === "message" && last.message.role === "assistant" && last.message.text;
    const message = [
      this.contract(),
      `\`git diff ${this.start} HEAD\` shows its work. ${task.evidence}`,
      said && `The worker's last words:\n${said}`,
    ];
    const decision = await consult(mission, {
      id: `escalation:${id}`,
      profile: mission.profiles.orchestrator,
      commit: task.commit ?? this.start,
      briefing: escalationRole + missionText(mission),
      message: message.filter(Boolean).join("\n\n"),
      accept: (result) => parseResult(escalationSchema, result),
    });
    mission.record({ type: "mission_escalation", task: id, ...decision });
  }
}
