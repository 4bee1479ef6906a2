/** A mission, for a client that takes sui's events. It holds its run's lock only while it works. */
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { UsageError } from "../../core/errors.ts";
import { MAIN, type Outcome, type SuiEvent } from "../../core/events.ts";
import type { ApprovalAnswer, Mode } from "../../core/gate/access.ts";
import { MODE_IS_FIXED } from "../../core/gate/mode-text.ts";
import { Journal } from "../../core/journal/journal.ts";
import { findRun, runDir } from "../../core/journal/runs.ts";
import type { UsageLine } from "../../core/model/usage.ts";
import { usageSummary } from "../../core/model/usage-text.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import { Mission } from "../../mission/mission.ts";
import { MissionState } from "../../mission/state.ts";
import { gateText, PHASES, statusText, summaryText } from "../../mission/text.ts";
import type { Taken, Work } from "../chat.ts";
import { invocationOf } from "../commands/commands.ts";
import type { Peer } from "../peer.ts";
import type { MissionRequest } from "../view.ts";

const CUT: Outcome = { status: "stopped", reason: "It was cut, or another sui is at work on it." };

export class MissionWork implements Work {
  id = "";
  /** For the next time that it starts. */
  private mode: Mode;
  private state = new MissionState();
  private usage: UsageLine[] = [];
  private running: { mission: Mission; done: Promise<void> } | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly options: MissionRequest,
  ) {
    this.mode = options.mode ?? "ask";
  }

  /** Shows an earlier mission without starting it. */
  read(id: string): this {
    const journal = Journal.read(runDir(id));
    try {
      [this.id, this.state, this.usage] = [id, MissionState.read(journal), journal.get("", "usage") ?? []];
    } finally {
      journal.close();
    }
    return this;
  }

  /** Starts the one that its options name, or takes this one up again. */
  async start(): Promise<this> {
    const onEvent = (event: SuiEvent): void => {
      // Workers stream side by side, and none of that is shown.
      if (!this.id || /_delta$|^call_output$/.test(event.type)) return;
      this.tell(event);
      if (event.type === "request" || event.type.startsWith("mission_")) this.refresh();
    };
    const { options, mode } = this;
    const mission = await Mission.open({ ...options, resume: this.id || options.resume, mode, onEvent });
    mission.run.wallet = options.wallet ?? mission.run.wallet;
    [this.id, this.state, this.usage] = [mission.run.info.id, mission.state, mission.run.usage];
    const done = mission.carryOut().then(async () => {
      await mission.close();
      this.running = undefined;
      this.refresh();
    });
    this.running = { mission, done };
    return this;
  }

  refresh(): void {
    const { id, state, usage, mode } = this;
    const busy = this.running !== undefined;
    const end: Outcome | undefined = busy ? undefined : (state.end ?? CUT);
    const task = state.request?.task ?? "";
    const mission = {
      task,
      phase: PHASES[state.phase],
      ended: end?.status,
      tasks: state.tasks.map((one) => ({
        id: one.spec.id,
        objective: one.spec.objective,
        status: one.status,
        statusText: statusText(one),
        gates: one.gates.map(gateText),
      })),
      gates: state.gates.map(gateText),
      summary: end && summaryText(state, end, { id, cwd: this.options.cwd, usage }),
    };
    const unfinished = !busy && !state.branch;
    this.peer.tell("_sui/state", {
      sessionId: id,
      state: { title: task, mode, busy, unfinished, usage: usageSummary(totalOf(usage)), todo: [], mission },
    });
  }

  approve(id: string, answer: ApprovalAnswer): void {
    this.running?.mission.run.approvals.answer(id, answer);
  }

  /** It takes no messages, and two commands. */
  async send([block]: ContentBlock[]): Promise<Taken> {
    const { name, args = "" } = (block?.type === "text" && invocationOf(block.text)) || {};
    if (name === "export") {
      const { exportCommand } = await import("../../export/export.ts");
      const text = exportCommand(findRun(this.id, this.options.cwd), args);
      this.tell({ type: "notice", level: "info", text, at: Date.now(), agent: MAIN });
    } else if (name !== "continue") throw new UsageError("A mission takes only /continue and /export.");
    else if (!this.running) (await this.start()).refresh();
    return {};
  }

  private tell(event: SuiEvent): void {
    this.peer.tell("_sui/event", { sessionId: this.id, event });
  }

  setMode(mode: Mode): void {
    if (this.running) throw new UsageError(MODE_IS_FIXED);
    this.mode = mode;
    this.refresh();
  }

  stop(): void {
    this.running?.mission.stop();
  }

  async close(reason: string): Promise<void> {
    this.running?.mission.stop(reason);
    await this.running?.done;
  }
}
