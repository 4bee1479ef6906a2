/** The contract for front ends: commands go in here, and events come out through `onEvent`. */
import { Agent, type Input } from "./agent/agent.ts";
import { requireSameSignature } from "./agent/epoch.ts";
import { activeGoal, type Goal, goalMessage, pursue, setGoal } from "./agent/goal.ts";
import { Config } from "./config/config.ts";
import { UsageError } from "./errors.ts";
import { MAIN, type Outcome } from "./events.ts";
import type { ApprovalAnswer, Mode } from "./gate/access.ts";
import { checkRules } from "./gate/gate.ts";
import { Journal } from "./journal/journal.ts";
import { findRun, type RunInfo, runDir } from "./journal/runs.ts";
import { availableProfiles, type ModelChoice, type Profile, resolveProfile } from "./model/profile.ts";
import { Run, type RunOptions, requirePrices } from "./run.ts";
import { approvalSettings } from "./settings/approval.ts";
import { statOf } from "./util/files.ts";
import { byteLength, oneLine } from "./util/text.ts";
import type { Image } from "./workspace/image.ts";
import { Workspace } from "./workspace/workspace.ts";

export type Command =
  /** Starts a turn; during one it acts as `steer`. */
  | { type: "send"; text: string; images?: Image[] }
  /** Delivers a message between tool calls; when nothing runs it acts as `send`. */
  | { type: "steer"; text: string; images?: Image[] }
  /** Takes back the latest message that `steer` has not delivered yet. */
  | { type: "unqueue" }
  /** Goes on with a turn or goal that ended early; with `waitForPlan`, through a spent plan's wait too. */
  | { type: "continue"; waitForPlan?: boolean }
  | { type: "stop"; reason?: string }
  | { type: "approve"; id: string; answer: ApprovalAnswer }
  | { type: "mode"; mode: Mode }
  | { type: "model"; choice: ModelChoice }
  /** `message` is said along with it. */
  | { type: "goal"; goal: Goal; message?: string; images?: Image[] }
  | { type: "halt" };

export interface SessionOptions extends RunOptions {
  cwd: string;
  kind: RunInfo["kind"];
  /** For a new run. A chat without one takes its first message. */
  title?: string;
  /** A run's id, or one of `LATEST`. The run goes on in its own workspace, unless that is gone or `move` is set. */
  resume?: string;
  move?: boolean;
  fork?: boolean;
  carry?: boolean;
  choice?: ModelChoice;
  /** Outranks `choice` and the config. */
  profile?: Profile;
  mode?: Mode;
  /** Runs before anything is created, and may throw to refuse the profile. */
  check?(profile: Profile): void | Promise<void>;
}

export const MAX_MESSAGE_BYTES = 16 << 20;

export function checkMessage({ text, images }: Input): void {
  if (!text.trim() && !images?.length) throw new UsageError("The message is empty.");
  if (byteLength(text) > MAX_MESSAGE_BYTES) {
    throw new UsageError(`A message can have ${MAX_MESSAGE_BYTES >> 20} MiB at most. Save it as a file and name that.`);
  }
}

/** What was picked for this run before still holds, unless it is picked anew or its profile is gone. */
function mergeChoice(config: Config, earlier: ModelChoice = {}, now: ModelChoice = {}): ModelChoice {
  const stale = now.profile !== undefined || (earlier.profile && !(earlier.profile in availableProfiles(config)));
  const kept = stale ? {} : earlier;
  return {
    profile: now.profile ?? kept.profile,
    model: now.model ?? kept.model,
    effort: now.effort ?? kept.effort,
    // Another model may not have that tier.
    speed: now.speed ?? (now.model === undefined || now.model === kept.model ? kept.speed : undefined),
  };
}

export class Session {
  private work: { stop: AbortController; done: Promise<Outcome> } | undefined;

  private constructor(
    readonly run: Run,
    readonly agent: Agent,
  ) {}

  static async open(options: SessionOptions): Promise<Session> {
    const { kind, title = "" } = options;
    const here = new Workspace(options.cwd);
    const earlier = options.resume === undefined ? undefined : findRun(options.resume, here.root);
    if (earlier?.kind === "mission") throw new UsageError(`${earlier.id} is a mission: use \`sui mission --resume\`.`);
    const workspace = earlier && !options.move && statOf(earlier.cwd) ? new Workspace(earlier.cwd) : here;
    const cwd = workspace.root;
    const config = new Config(cwd);
    checkRules(config, options.allow);

    let run = earlier && !options.fork ? Run.open(earlier, config, options) : undefined;
    const source = earlier && !run ? Journal.read(runDir(earlier.id)) : undefined;
    try {
      const journal = run?.journal ?? source;
      if (journal && earlier && !options.carry) requireSameSignature(journal, earlier.id);
      const choice = mergeChoice(config, journal?.get(MAIN, "choice"), options.choice);
      const profile = options.profile ?? resolveProfile(config, "solo", choice);
      requirePrices(profile, options.maxCost);
      await options.check?.(profile);

      run ??= Run.create({ kind, cwd, title: earlier?.title ?? title, forkOf: earlier?.id }, config, options);
      if (run.info.cwd !== cwd || (kind === "chat" && run.info.kind !== kind)) run.relabel({ cwd, kind });
      if (Object.values(options.choice ?? {}).some(Boolean)) run.journal.set(MAIN, "choice", choice);
      const mode = options.mode ?? config.get(approvalSettings).mode;
      return new Session(run, new Agent(run, { id: MAIN, workspace, profile, mode }));
    } catch (error) {
      run?.close();
      throw error;
    } finally {
      source?.close();
    }
  }

  /** The profile and model that were picked for this chat, if any were. */
  get choice(): ModelChoice | undefined {
    return this.run.journal.get(MAIN, "choice");
  }

  /** For a chat that has a pick of its own, whose profile this one's model must not be sent to. */
  get choiceWithProfile(): ModelChoice | undefined {
    return this.choice && { ...this.choice, profile: this.agent.profile.name };
  }

  get busy(): boolean {
    return this.work !== undefined;
  }

  /** Work that `continue` would take up. `cut` means that sui died during it; `at` is when it last moved. */
  get unfinished(): { cut: boolean; goal?: Goal; at: number; maxCost?: number } | undefined {
    const { lastTurn, memory } = this.agent;
    const goal = activeGoal(this.agent);
    if (this.busy || !lastTurn || (lastTurn.outcome?.status === "done" && !goal)) return undefined;
    const cut = !lastTurn.outcome || lastTurn.outcome.status === "done";
    return { cut, goal, at: memory.tail.at(-1)?.at ?? 0, maxCost: this.run.journal.get(MAIN, "max cost") };
  }

  /** Resolves with the outcome of the work that the command starts or joins. A command that is wrong throws. */
  dispatch(command: Command): Promise<Outcome> | undefined {
    const { run, agent } = this;
    switch (command.type) {
      case "send":
      case "steer":
        return this.say(command);
      case "unqueue":
        agent.unqueue();
        return undefined;
      case "continue":
        return this.unfinished ? this.start(undefined, command.waitForPlan) : this.work?.done;
      case "stop":
        this.work?.stop.abort(new Error(command.reason ?? "Stopped by the user."));
        return this.work?.done;
      case "approve":
        run.approvals.answer(command.id, command.answer);
        return undefined;
      case "mode":
        agent.gate.mode = command.mode;
        run.emit(MAIN, command);
        run.approvals.reviewAll();
        return undefined;
      case "model": {
        const choice = mergeChoice(run.refreshConfig(), this.choice, command.choice);
        const profile = resolveProfile(run.config, "solo", choice);
        requirePrices(profile, run.limits.maxCost);
        run.journal.set(MAIN, "choice", choice);
        agent.switchTo(profile);
        return undefined;
      }
      case "goal": {
        const { goal, message, images } = command;
        setGoal(agent, { ...goal, text: agent.freshSecrets().mask(goal.text) }, "active");
        return this.say({ text: [message, goalMessage(goal)].filter(Boolean).join("\n\n"), images });
      }
      case "halt": {
        const goal = activeGoal(agent);
        if (goal) setGoal(agent, goal, "halted", "Halted by the user.");
        return undefined;
      }
    }
  }

  private say({ text, images }: Input): Promise<Outcome> {
    const { run } = this;
    checkMessage({ text, images });
    if (!run.info.title) run.relabel({ title: oneLine(this.agent.freshSecrets().mask(text), 100) });
    // Work that has been stopped would never answer it.
    if (!this.work || this.work.stop.signal.aborted) return this.start({ text, images });
    this.agent.queue({ text, images });
    run.emit(MAIN, { type: "queued", text: run.secrets.mask(text) });
    return this.work.done;
  }

  private start(input: Input | undefined, waitForPlan = false): Promise<Outcome> {
    const stop = new AbortController();
    // Never at once: stopped work must end first, and `work` must be set before a listener can answer an event.
    const done: Promise<Outcome> = Promise.resolve(this.work?.done)
      .then(() => this.perform(input, waitForPlan, stop.signal))
      .catch((error) => this.agent.outcomeOf(error, stop.signal))
      .then((outcome) => {
        if (this.work?.done === done) this.work = undefined;
        this.run.emit(MAIN, { type: "idle", ...outcome });
        return outcome;
      });
    this.work = { stop, done };
    return done;
  }

  private async perform(input: Input | undefined, waitForPlan: boolean, signal: AbortSignal): Promise<Outcome> {
    const { options, journal, limits } = this.run;
    if (journal.get(MAIN, "max cost") !== limits.maxCost) journal.set(MAIN, "max cost", limits.maxCost);
    const waitsAlways = options.waitForPlan;
    options.waitForPlan ||= waitForPlan;
    try {
      let outcome = await pursue(this.agent, input, signal);
      while (outcome.status === "done" && this.agent.hasQueued) outcome = await pursue(this.agent, undefined, signal);
      return outcome;
    } finally {
      options.waitForPlan = waitsAlways;
    }
  }

  /** Stops what runs, ends the agent's processes and gives up the lock. */
  async close(): Promise<void> {
    await this.dispatch({ type: "stop" });
    await this.agent.close();
    this.run.close();
  }
}
