/** One chat as Desktop sees it: sui's own events, and the state that they do not carry. */
import { activeGoal } from "../../core/agent/goal.ts";
import { MAIN, type SuiEvent } from "../../core/events.ts";
import { wantingTrust } from "../../core/extensions/project.ts";
import { effortsOf } from "../../core/flows/pick.ts";
import { usageSummary } from "../../core/model/usage-text.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import { stackOf } from "../../core/undo/record.ts";
import type { Chat } from "../chat.ts";
import type { Peer } from "../peer.ts";
import type { Next } from "../protocol.ts";
import type { Choices, MissionRequest, View } from "../view.ts";

const CHANGES_STATE = new Set<SuiEvent["type"]>(["turn_start", "request", "todo", "goal", "mode", "idle"]);

/** Returns the mission's id. */
type StartMission = (request: MissionRequest) => Promise<string>;

export class ExtensionView implements View {
  private untrusted = false;

  constructor(
    private readonly peer: Peer,
    private readonly chat: Chat,
    private readonly startMission: StartMission,
  ) {}

  onEvent(event: SuiEvent): void {
    this.peer.tell("_sui/event", { sessionId: this.chat.id, event });
    if (CHANGES_STATE.has(event.type)) this.announce();
  }

  refresh(): void {
    try {
      if (!this.chat.busy) this.untrusted = wantingTrust(this.chat.session.run.refreshConfig()).length > 0;
    } catch {
      // The project's config no longer parses, which `refreshConfig` has said.
    }
    this.announce();
  }

  say(text: string): void {
    this.chat.session.run.notice("info", text);
  }

  async choose({ title, detail, options }: Choices, signal: AbortSignal): Promise<number | undefined> {
    const numbered = options.map((option, i) => ({ ...option, value: String(i) }));
    const answer = await this.peer.question({ title, message: detail ?? "", options: numbered }, signal);
    return answer === undefined ? undefined : Number(answer);
  }

  lead(next: Next): void {
    this.peer.tell("_sui/next", { sessionId: this.chat.id, next });
  }

  async mission(request: MissionRequest): Promise<Next> {
    return { id: await this.startMission(request) };
  }

  private announce(): void {
    const { id: sessionId, busy, session } = this.chat;
    const { run, agent, unfinished } = session;
    const { name, model, effort, image_input: images, listed } = agent.profile;
    const totals = totalOf(run.usage);
    const { top, end } = stackOf(agent);
    this.peer.tell("_sui/state", {
      sessionId,
      state: {
        title: run.info.title,
        mode: agent.gate.mode,
        busy,
        unfinished: !busy && unfinished !== undefined,
        model: {
          profile: name,
          model,
          effort,
          efforts: effortsOf(agent.profile),
          otherEfforts: listed.other_efforts,
          images,
        },
        usage: totals.requests ? usageSummary(totals) : "",
        todo: run.journal.get(MAIN, "todo") ?? [],
        goal: activeGoal(agent)?.text,
        steps: { undo: top > 0, redo: top < end },
        untrusted: this.untrusted,
      },
    });
  }
}
