/** Mission mode: each message starts a mission, in a run of its own beside the chat. */
import { SuiError } from "../../core/errors.ts";
import type { SuiEvent } from "../../core/events.ts";
import { Journal } from "../../core/journal/journal.ts";
import { retryText, Transcript } from "../../core/transcript.ts";
import { Mission } from "../../mission/mission.ts";
import { besideChat, type MissionOptions } from "../../mission/request.ts";
import { eventLine, planText, summaryText } from "../../mission/text.ts";
import type { App, Driver } from "../app.ts";
import { imagesIn } from "../composer/images.ts";
import type { Row } from "../style/rows.ts";
import { sidebarRows } from "./board.ts";

const SHOWN_MESSAGES = 200;

const drivers = new WeakMap<App, MissionDriver>();

/** It outlives `/solo`, so that the Tasks view still shows the last mission. */
export const driverOf = (app: App): MissionDriver => drivers.getOrInsertComputed(app, () => new MissionDriver(app));

class MissionDriver implements Driver {
  readonly label = "Mission";
  /** The one that runs, or ran last. */
  mission: Mission | undefined;
  private work: Promise<void> | undefined;
  /** The removal of earlier missions' worktrees. */
  private tidying: Promise<unknown> | undefined;
  private stopped = false;
  private readonly transcripts = new Map<string, Transcript>();

  constructor(private readonly app: App) {}

  get busy(): boolean {
    return this.work !== undefined;
  }

  get placeholder(): string {
    return this.busy ? "A mission is running; /tasks shows it" : "Describe a task for a mission, or /solo to chat";
  }

  send(task: string): Promise<void> {
    return this.start({ task });
  }

  /** Resolves when the mission has ended, and throws if it cannot start. */
  start(what: Pick<MissionOptions, "task" | "resume">): Promise<void> {
    if (this.app.busy) throw new SuiError("Wait for the work at hand to end. Esc stops it.");
    this.work = this.carryOut(what).finally(() => {
      this.work = undefined;
    });
    return this.work;
  }

  private async carryOut(what: Pick<MissionOptions, "task" | "resume">): Promise<void> {
    const { app } = this;
    const { run: chat } = app.session;
    this.stopped = false;
    const onEvent = (event: SuiEvent): void => this.onEvent(event);
    const images = await imagesIn(what.task ?? "", app);
    const mission = await Mission.open({ ...besideChat(app.session), ...what, images, onEvent });
    const { run, state } = mission;
    this.mission = mission;
    this.transcripts.clear();
    // --max-cost covers all that this sui spends.
    run.wallet = chat.wallet;
    if (this.stopped) mission.stop();
    app.notice(`Mission: ${run.info.title}`);
    const outcome = await mission.carryOut();
    this.tidying = Promise.allSettled([this.tidying, mission.close()]);
    const summary = summaryText(
      state,
      outcome,
      { id: run.info.id, cwd: app.root, usage: run.usage },
      "/mission resume",
    );
    app.view = undefined;
    app.notice(summary, outcome.status === "done" ? "info" : outcome.status === "failed" ? "error" : "warning");
    if (state.branch) app.flash("/copy copies one of these commands.");
    if (app.chat) app.chat.outcome = outcome;
    if (outcome.status !== "stopped") app.alert(`Mission ${outcome.status}`);
  }

  /** Loaded from the journal when it is first looked at, and kept up to date from then on. */
  transcriptOf(agent: string): Transcript {
    return this.transcripts.getOrInsertComputed(agent, () => {
      const transcript = new Transcript(agent);
      if (!this.mission) return transcript;
      const journal = Journal.read(this.mission.run.dir);
      const [last] = journal.events({ agent, type: "message", last: 1 });
      const from = last?.type === "message" ? (journal.seqOf(agent, Math.max(0, last.id - SHOWN_MESSAGES)) ?? 1) : 1;
      for (const event of journal.events({ agent, after: from - 1 })) transcript.apply(event);
      journal.close();
      return transcript;
    });
  }

  private onEvent(event: SuiEvent): void {
    const { app, mission } = this;
    this.transcripts.get(event.agent)?.apply(event);
    app.redraw();
    if (!mission) return;
    if (event.type === "request") app.chat?.countMission(mission.run);
    app.approvals.relay(event, (id, answer) => mission.run.approvals.answer(id, answer));
    if (event.type === "retry") app.flash(`${event.agent}: ${retryText(event)}`, "warning");
    else if (event.type === "notice") app.notice(event.text, event.level);
    else if (event.type === "mission_plan" && mission.startsUnasked) this.log(planText(mission.state));
    else {
      const line = eventLine(event, mission.state);
      if (line && line.tone !== "dim") this.log(line.text, line.tone === "bad" || line.tone === "warning");
    }
  }

  /** For the chat's pane alone: over the Tasks view it would only repeat what that shows. */
  private log(text: string, warn = false): void {
    this.app.chat?.session.run.notice(warn ? "warning" : "info", text);
  }

  stop(): void {
    this.stopped = true;
    this.mission?.stop();
  }

  sidebar(width: number): Row[] {
    return sidebarRows(this.mission, this.busy, this.app, width);
  }

  async close(): Promise<void> {
    this.stop();
    await this.work?.catch(() => {});
    await this.tidying;
  }
}
