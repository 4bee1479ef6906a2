/** A mission as front ends see it: open it, carry it out, answer its questions, stop it. Events come through `onEvent`. */
import { readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { Agent } from "../core/agent/agent.ts";
import { requireSameSignature } from "../core/agent/epoch.ts";
import { messageOf, SuiError, Unfinished, UsageError } from "../core/errors.ts";
import { MAIN, type Outcome } from "../core/events.ts";
import type { Mode } from "../core/gate/access.ts";
import { removeRun } from "../core/journal/runs.ts";
import { atDeath } from "../core/process/guardian.ts";
import { Run, secretsOf } from "../core/run.ts";
import { approvalSettings } from "../core/settings/approval.ts";
import { missionSettings } from "../core/settings/mission.ts";
import { makePrivateDir, statOf } from "../core/util/files.ts";
import { randomHex } from "../core/util/hash.ts";
import { duration, LONGEST_TIMER_MS } from "../core/util/time.ts";
import { storeImages } from "../core/workspace/image.ts";
import { maskProjectSecrets } from "../core/workspace/project-secrets.ts";
import { realPath } from "../core/workspace/real-path.ts";
import { Workspace } from "../core/workspace/workspace.ts";
import { adoptBans } from "./bans.ts";
import { makeBase } from "./base.ts";
import { build } from "./build.ts";
import { Checkouts } from "./checkouts.ts";
import { compare } from "./compare.ts";
import { makeCache } from "./confinement.ts";
import type { Context } from "./context.ts";
import { deliver } from "./deliver.ts";
import { pauseIfFull } from "./disk.ts";
import type { MissionEvent } from "./events.ts";
import { Clone } from "./git/clone.ts";
import { Git, REPOSITORY_VARIABLE, removeCommand, removeFolder } from "./git/git.ts";
import { Repository } from "./git/repository.ts";
import { needsApproval, settlePlan } from "./planning.ts";
import { configFor, findMission, type MissionOptions, requireGuards, resolveRequest, trustedBelow } from "./request.ts";
import { MissionState } from "./state.ts";

const SCRATCH = "trees-";

export class Mission {
  readonly mode: Mode;
  private sandboxed = false;
  private readonly stopper = new AbortController();
  private readonly dir: string;
  /** New for each invocation, since the guardian of a killed one may still be removing its own. */
  private readonly scratch: string;
  private readonly keepScratch: () => void;

  private constructor(
    readonly run: Run,
    /** Up to date by the time a front end hears of an event. */
    readonly state: MissionState,
    private readonly options: MissionOptions,
    private readonly given: Pick<Context, "repository" | "request" | "profiles">,
  ) {
    this.mode = options.mode ?? run.config.get(approvalSettings).mode;
    this.dir = realPath(run.dir);
    this.scratch = join(this.dir, SCRATCH + randomHex(2));
    this.keepScratch = atDeath(removeCommand(this.scratch));
    makePrivateDir(this.scratch);
    const env = run.secrets.environment;
    for (const name of Object.keys(env)) if (REPOSITORY_VARIABLE.test(name)) delete env[name];
    run.watchers.add((event) => state.apply(event));
  }

  /** Throws for whatever would keep it from starting. */
  static async open(options: MissionOptions): Promise<Mission> {
    const here = new Workspace(options.cwd).root;
    const earlier = options.resume === undefined ? undefined : findMission(options.resume, here);
    const cwd = new Workspace(earlier?.cwd ?? here).root;
    const local = configFor(cwd, options);
    const repository = await Repository.find(cwd, secretsOf(local, options).environment);
    const config = cwd === repository.root ? local : configFor(repository.root, options);
    requireGuards(config, local);
    let run = earlier && Run.open(earlier, config, options);
    let mission: Mission | undefined;
    try {
      if (run && !options.carry) requireSameSignature(run.journal, run.info.id, "orchestrator");
      const state = run ? MissionState.read(run.journal) : new MissionState();
      if (run && !state.request) throw new UsageError(`Mission ${run.info.id} never began. Start it anew.`);
      const frozen = [...(await repository.submodules()), ...trustedBelow(config, local)];
      const { request, profiles } = await resolveRequest(options, config, frozen, state.request);
      if (state.branch && request.acceptance.length > (state.request?.acceptance.length ?? 0))
        throw new UsageError(`This mission has ended in ${state.branch}. Run that command on the branch yourself.`);
      if (!state.base) await repository.head();
      run ??= Run.create({ kind: "mission", cwd: here, title: request.task }, config, options);
      adoptBans(run, local, options.denied);
      for (const path of config.get(missionSettings).copy)
        maskProjectSecrets(dirname(join(config.root, path)), run.secrets);
      request.task = run.secrets.maskKnown(request.task);
      request.images = state.request?.images ?? storeImages(run.journal, options.images);
      mission = new Mission(run, state, options, { repository, request, profiles });
      await mission.checkApprover();
      return mission;
    } catch (error) {
      await (mission ?? run)?.close();
      if (run && !earlier) removeRun(run.info.id);
      throw error;
    }
  }

  private async checkApprover(): Promise<void> {
    const { mode, run } = this;
    if (mode === "yolo" || mode === "plan" || this.finished) return;
    const probe = new Agent(run, {
      id: "runtime",
      workspace: new Workspace(this.scratch),
      profile: this.given.profiles.worker,
      mode,
    });
    const lack = await probe.sandbox().then(() => undefined, messageOf);
    await probe.close();
    this.sandboxed = lack === undefined;
    if (this.options.canAsk || !needsApproval(mode, this.sandboxed)) return;
    const cure = lack
      ? `There is no sandbox (${lack}), so only --yolo runs a plan unasked.`
      : "Use --mode auto to run it unasked in the sandbox.";
    throw new UsageError(`A mission's plan needs approval, and there is no terminal to ask on. ${cure}`);
  }

  /** Then no question shows the plan, and a front end should. */
  get startsUnasked(): boolean {
    return this.mode !== "plan" && !needsApproval(this.mode, this.sandboxed);
  }

  private get finished(): boolean {
    return this.state.branch !== undefined && this.state.end?.status === "done";
  }

  stop(reason = "Stopped by the user."): void {
    this.stopper.abort(new Error(reason));
  }

  /** Takes the mission as far as it goes, and never throws. */
  async carryOut(): Promise<Outcome> {
    const { run, state, stopper } = this;
    if (this.finished) return { status: "done" };
    const { deadlineMs = 0 } = this.options;
    const giveUp = (): void => stopper.abort(new Unfinished(`Reached the deadline of ${duration(deadlineMs)}.`));
    const timer = deadlineMs ? setTimeout(giveUp, Math.min(deadlineMs, LONGEST_TIMER_MS)) : undefined;
    const dir = this.cloneDir("clone");
    let outcome: Outcome = { status: "done" };
    try {
      await this.proceed().catch((error) => {
        if (!(error instanceof Unfinished)) pauseIfFull(this.dir, messageOf(error));
        throw error;
      });
      // From there it goes with the worktrees, however sui ends.
      if (state.branch && statOf(dir)) renameSync(dir, join(this.scratch, "spent"));
    } catch (caught) {
      const { aborted, reason } = stopper.signal;
      const error = aborted ? reason : caught;
      const status = error instanceof Unfinished ? "unfinished" : aborted ? "stopped" : "failed";
      outcome = { status, reason: run.secrets.mask(messageOf(error)) };
    }
    clearTimeout(timer);
    const clone = statOf(dir) && dir;
    run.unlessJournalFails(() => this.record({ type: "mission_end", ...outcome, clone }));
    return outcome;
  }

  private readonly record = (event: MissionEvent): void => void this.run.journal.append(MAIN, event);

  private cloneDir(name: string): string {
    return join(this.dir, `${name}.git`);
  }

  private async proceed(): Promise<void> {
    const { run, state, record, scratch, mode, sandboxed } = this;
    const { repository, request } = this.given;
    record({ type: "mission_start", ...request });
    if (state.branch && (state.comparison || !request.compare)) return;
    const [identity, borrowed] = await Promise.all([repository.identity(), repository.borrowed()]);
    const git = new Git(this.dir, { ...run.secrets.environment, ...identity });
    const checkoutsOf = (name: string): Checkouts =>
      new Checkouts(new Clone(this.cloneDir(name), git), scratch, repository.root, borrowed);
    const [checkouts, solo] = [checkoutsOf("clone"), checkoutsOf("solo")];
    let { base } = state;
    if (!base) {
      base = await makeBase(run, repository, checkouts.clone);
      await checkouts.clone.name("base", base.commit);
      if (request.compare) await solo.clone.copyFrom(checkouts.clone.dir);
      for (const { clone } of request.compare ? [checkouts, solo] : [checkouts])
        await clone.shareLargeFiles(repository.commonDir);
      record({ type: "mission_base", ...base });
    }
    const { signal } = this.stopper;
    const cache = join(scratch, "cache");
    makeCache(cache);
    const context = { ...this.given, run, state, record, base, checkouts, mode, sandboxed, cache, signal };
    const mission = await settlePlan(context, this.options);
    if (!mission) return;
    let failure: unknown;
    try {
      if (!state.branch) await deliver(mission, () => build(mission));
    } catch (error) {
      // A mission that lost is still worth comparing; one that was cut short is not.
      if (signal.aborted || error instanceof Unfinished || !(error instanceof SuiError)) throw error;
      failure = error;
    }
    if (request.compare && !state.comparison) await compare(mission, solo);
    if (failure) throw failure;
  }

  /**
   * Call once `carryOut` has returned. The run is free at once, but removing large worktrees can take minutes, so show
   * the result first. Those that a power cut left go too.
   */
  async close(): Promise<void> {
    const left = readdirSync(this.dir).filter((name) => name.startsWith(SCRATCH));
    this.run.close();
    await Promise.all(left.map((name) => removeFolder(join(this.dir, name))));
    this.keepScratch();
  }
}
