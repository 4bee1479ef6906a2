/** The open chat: its session, the part of its transcript that is loaded, and what its events do to the screen. */
import { activeGoal } from "../../core/agent/goal.ts";
import { SuiError } from "../../core/errors.ts";
import { MAIN, type Outcome, type SuiEvent } from "../../core/events.ts";
import type { Mode } from "../../core/gate/access.ts";
import { MODE_IS_FIXED } from "../../core/gate/mode-text.ts";
import { removeRun } from "../../core/journal/runs.ts";
import type { UsageLine } from "../../core/model/usage.ts";
import type { Shell } from "../../core/process/runner.ts";
import type { Run } from "../../core/run.ts";
import { type Command, Session } from "../../core/session.ts";
import { type Item, loadEarlier, Transcript } from "../../core/transcript.ts";
import type { App, ChatOptions } from "../app.ts";
import { Pane } from "../transcript/pane.ts";
import { branchAt } from "./branch.ts";

/** At twice as many items, the older half is dropped. Scrolling up reads it from the journal again. */
const KEPT_ITEMS = 200;
/** `yolo` is never reached by accident. */
const CYCLE: Mode[] = ["ask", "edits", "auto", "plan"];
const MODE_SETTLE_MS = 1000;

export class Chat {
  readonly transcript = new Transcript();
  readonly pane: Pane;
  /** A turn in `plan` mode has just ended with its plan. */
  private planReady = false;
  /** How the latest work ended. */
  outcome: Outcome | undefined;
  /** The git branch, if there is one. */
  branch = "";
  /** The id of the first message that is loaded. */
  private first: number;
  /** The first item of each message that has come since the chat was opened, with its id. */
  private readonly starts = new WeakMap<Item, number>();
  private workedIn: Mode;
  private coming: { mode: Mode; timer: Timer } | undefined;
  private spentPlan: { profile: string; reason: string } | undefined;
  /** By the id of the mission's run. */
  private readonly missionUsage: Record<string, UsageLine[]>;
  private shell: AbortController | undefined;

  private constructor(
    private readonly app: App,
    readonly session: Session,
  ) {
    const { run, agent } = session;
    const goal = activeGoal(agent);
    this.workedIn = agent.gate.mode;
    this.missionUsage = run.journal.get("", "mission usage") ?? {};
    this.pane = new Pane(app, this);
    this.first = agent.memory.nextId;
    this.transcript.todo = run.journal.get(MAIN, "todo") ?? [];
    this.transcript.goal = goal && { ...goal, status: "active" };
    this.loadEarlier();
    this.findBranch();
  }

  static async open(app: App, options: ChatOptions): Promise<Chat> {
    const early: SuiEvent[] = [];
    let chat: Chat | undefined;
    const onEvent = (event: SuiEvent): unknown => (chat ? chat.onEvent(event) : early.push(event));
    chat = new Chat(app, await Session.open({ ...options, kind: "chat", onEvent }));
    // What was journaled meanwhile has been loaded with the rest.
    for (const event of early) if (!("seq" in event)) chat.onEvent(event);
    return chat;
  }

  get busy(): boolean {
    return this.session.busy || this.shell !== undefined;
  }

  /** The chat's own, and that of the missions that were started from it. */
  get usage(): UsageLine[] {
    return [...this.session.run.usage, ...Object.values(this.missionUsage).flat()];
  }

  /** Those that still run. */
  get jobs(): Shell[] {
    return [...this.session.agent.commands.jobs.values()].filter(({ alive }) => alive);
  }

  findBranch(): void {
    const branch = branchAt(this.session.agent.workspace.root);
    if (branch !== this.branch) this.app.redraw();
    this.branch = branch;
  }

  /** Takes over a mission's totals so far. */
  countMission({ info, usage }: Run): void {
    this.missionUsage[info.id] = usage.map((line) => ({ ...line, agent: `mission ${line.agent}` }));
    this.session.run.journal.set("", "mission usage", this.missionUsage);
  }

  /** Returns whether there was an earlier page. */
  loadEarlier(): boolean {
    const { first } = this;
    this.first = loadEarlier(this.transcript, this.session.run.journal, first);
    return this.first < first;
  }

  private dropOlder(): void {
    const { items } = this.transcript;
    if (items.length < KEPT_ITEMS * 2 || !this.pane.following) return;
    const at = items.findLastIndex((item, index) => index <= items.length - KEPT_ITEMS && this.starts.has(item));
    if (at < 0) return;
    this.first = this.starts.get(items[at] as Item) ?? 0;
    items.splice(0, at);
  }

  /** Starts work. A journal that fails is reported by the outcome, so nothing waits here. */
  start(command: Command): void {
    if (this.coming) this.setMode(this.coming.mode);
    if (this.mode !== "plan") this.workedIn = this.mode;
    void this.session.dispatch(command);
    this.planReady = false;
    this.app.view = undefined;
    this.pane.follow();
    this.app.redraw();
  }

  /** Sends a message, with the images that it names. */
  async send(text: string): Promise<void> {
    const images = await (await import("../composer/images.ts")).imagesIn(text, this.app);
    this.start({ type: "send", text, images });
  }

  runShell(command: string): void {
    if (!command) throw new SuiError("Put a command after the !, such as !git status.");
    if (this.shell) throw new SuiError("Your last command is still running. Esc stops it.");
    const stop = new AbortController();
    this.shell = stop;
    this.pane.follow();
    this.app.attempt(async () => {
      await (await import("./shell.ts")).runShell(this.app, this, command, stop.signal).finally(() => {
        this.shell = undefined;
        this.findBranch();
      });
    });
  }

  stop(): void {
    if (this.shell) this.shell.abort();
    else void this.session.dispatch({ type: "stop" });
  }

  /** What the status line shows: it may be on its way. */
  get mode(): Mode {
    return this.coming?.mode ?? this.session.agent.gate.mode;
  }

  setMode(mode: Mode): void {
    if (this.app.driver?.busy) {
      this.app.flash(MODE_IS_FIXED, "warning");
      return;
    }
    clearTimeout(this.coming?.timer);
    [this.coming, this.planReady] = [undefined, false];
    this.session.dispatch({ type: "mode", mode });
  }

  /** During a turn, only the mode that the user stops at takes effect: one on the way could approve a call. */
  nextMode(): void {
    const mode = CYCLE[CYCLE.indexOf(this.mode) + 1] ?? "ask";
    clearTimeout(this.coming?.timer);
    if (this.busy) this.coming = { mode, timer: setTimeout(() => this.setMode(mode), MODE_SETTLE_MS) };
    else this.setMode(mode);
  }

  /** The mode that the user last worked in, or `edits` if that would ask. */
  get modeAfterPlan(): Mode {
    return this.workedIn === "auto" || this.workedIn === "yolo" ? this.workedIn : "edits";
  }

  /** Not over a draft, which may be an objection, and in which the same key pastes. */
  get offersPlan(): boolean {
    return this.planReady && !this.app.composer.editor.text;
  }

  acceptPlan(): void {
    this.setMode(this.modeAfterPlan);
    this.start({ type: "send", text: "Go ahead with the plan." });
  }

  private onEvent(event: SuiEvent): void {
    const { app, session } = this;
    const item = this.transcript.apply(event);
    if (event.type === "message" && event.agent === MAIN && event.message.role !== "tool") {
      const calls = event.message.role === "assistant" ? event.message.calls.length : 0;
      const start = item ?? (calls ? this.transcript.items.at(-calls) : undefined);
      if (start) this.starts.set(start, event.id);
      this.dropOlder();
    }
    app.approvals.relay(event, (id, answer) => session.dispatch({ type: "approve", id, answer }));
    if (event.type === "plan_limit" && event.agent === MAIN) {
      this.spentPlan = event;
    } else if (event.type === "unqueued") {
      app.composer.text = event.text;
    } else if (event.type === "idle") {
      const { spentPlan } = this;
      this.spentPlan = undefined;
      if (spentPlan)
        app.attempt(async () => (await import("../accounts/plan-limit.ts")).offerAfterLimit(app, spentPlan));
      this.outcome = event;
      this.findBranch();
      for (const job of this.jobs) void job.done.then(() => app.redraw());
      this.planReady = event.status === "done" && session.agent.gate.mode === "plan";
      if (event.status !== "stopped") app.alert(`Turn ${event.status}`);
    }
    app.redraw();
  }

  /** A chat in which nothing happened leaves nothing behind. */
  async close(): Promise<void> {
    const { run } = this.session;
    const unused = !this.busy && run.journal.events({ last: 1 }).length === 0;
    clearTimeout(this.coming?.timer);
    this.shell?.abort();
    await this.session.close();
    if (unused) removeRun(run.info.id);
  }
}
