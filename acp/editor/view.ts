/** One chat as an editor sees it: the protocol's own updates. */
import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { MAIN, type Outcome, type SuiEvent } from "../../core/events.ts";
import { readInfo } from "../../core/journal/runs.ts";
import type { TodoItem } from "../../core/messages.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import type { Session } from "../../core/session.ts";
import { retryText, Transcript } from "../../core/transcript.ts";
import { randomHex } from "../../core/util/hash.ts";
import { availableCommands } from "../commands/commands.ts";
import { configOptions } from "../options.ts";
import type { Peer } from "../peer.ts";
import type { Next } from "../protocol.ts";
import type { Choices, MissionRequest, View } from "../view.ts";
import { Permissions } from "./permission.ts";
import { aside, chunk, diffContent, planOf, Updates, verbatim } from "./updates.ts";

const REPLAY_PAGE = 200;

export class EditorView implements View {
  readonly permissions: Permissions;
  private readonly updates: Updates;
  private streamed = { text: false, reasoning: false };
  /** The JSON of what `refresh` last sent, by kind. */
  private readonly told = new Map<string, string>();

  constructor(
    private readonly peer: Peer,
    private readonly session: Session,
  ) {
    const { run, agent } = session;
    this.updates = new Updates(agent.workspace.root, run.journal);
    this.permissions = new Permissions(peer, run.info.id, agent.workspace.root);
  }

  /** Page by page, so that a long chat is never in memory whole. */
  async replay(): Promise<void> {
    const { run, agent } = this.session;
    for (let from = 0; from < agent.memory.nextId; from += REPLAY_PAGE) {
      const page = run.journal.messages(MAIN, from, from + REPLAY_PAGE);
      await this.send(...page.flatMap((entry) => this.updates.of(entry)));
    }
    const todo = run.journal.get<TodoItem[]>(MAIN, "todo");
    if (todo?.length) await this.send(planOf(todo));
    const requests = run.journal.events({ agent: MAIN, type: "request", last: 10 });
    await this.send(...requests.flatMap((event) => this.translate(event)).slice(-1));
    if (this.session.unfinished) this.say("The last turn did not finish. /continue takes it up.");
  }

  refresh(): void {
    const { session, told } = this;
    const now: SessionUpdate[] = [
      {
        sessionUpdate: "available_commands_update",
        availableCommands: availableCommands(session.agent.workspace.root),
      },
      { sessionUpdate: "config_option_update", configOptions: configOptions(session) },
    ];
    for (const update of now) {
      const json = JSON.stringify(update);
      if (told.get(update.sessionUpdate) !== json) void this.send(update);
      told.set(update.sessionUpdate, json);
    }
  }

  onEvent(event: SuiEvent): void {
    void this.permissions.relay(event, (id, answer) => this.session.dispatch({ type: "approve", id, answer }));
    if (event.agent === MAIN) void this.send(...this.translate(event));
    if (event.type === "mode") this.refresh();
  }

  say(text: string): void {
    void this.send(aside(text));
  }

  choose(choices: Choices, signal: AbortSignal): Promise<number | undefined> {
    return this.permissions.choose(choices, signal);
  }

  /** The protocol has no way to move an editor to another chat. */
  lead({ id }: Next): void {
    const title = id && readInfo(id)?.title;
    this.say(title ? `Open "${title}", the newest in your editor's list of chats.` : "Now start a new chat.");
  }

  async mission(request: MissionRequest, signal: AbortSignal): Promise<Outcome> {
    return (await import("./mission.ts")).carryOutIn(this, request, signal);
  }

  async send(...updates: SessionUpdate[]): Promise<void> {
    await Promise.all(updates.map((update) => this.peer.update(this.session.run.info.id, update)));
  }

  notice(severity: "info" | "warning" | "error", title: string): SessionUpdate {
    return this.peer.showsNotices ? { sessionUpdate: "notice", severity, title } : aside(title);
  }

  private translate(event: SuiEvent): SessionUpdate[] {
    const { run, agent } = this.session;
    switch (event.type) {
      case "text_delta":
        this.streamed.text = true;
        return [chunk("agent_message", event.text, agent.memory.nextId)];
      case "reasoning_delta":
        this.streamed.reasoning = true;
        return [chunk("agent_thought", event.text, agent.memory.nextId)];
      case "message":
        return this.message(event);
      case "retry":
        // The protocol cannot take text back, so the break is marked where it happened.
        return [this.endStream().text ? aside(retryText(event)) : this.notice("warning", retryText(event))];
      case "call_start":
        return [{ sessionUpdate: "tool_call_update", toolCallId: event.callId, status: "in_progress" }];
      case "call_output":
        return [{ sessionUpdate: "tool_call_update", toolCallId: event.callId, content: verbatim(event.text) }];
      case "files": {
        const content = event.changes.flatMap(({ diff }) => diffContent(diff, agent.workspace.root));
        const toolCallId = `files-${randomHex(4)}`;
        return [
          { sessionUpdate: "tool_call", toolCallId, title: event.text, kind: "edit", status: "completed", content },
        ];
      }
      case "todo":
        return [planOf(event.items)];
      case "goal":
      case "fold":
      case "notice":
      case "epoch": {
        const item = new Transcript().apply(event);
        if (item?.kind !== "notice") return [];
        return [event.type === "goal" ? aside(item.text) : this.notice(item.level, item.text)];
      }
      case "idle":
        // A stop reason cannot say which limit it was.
        return event.status === "unfinished" && event.reason ? [aside(event.reason)] : [];
      case "mode":
        return [{ sessionUpdate: "current_mode_update", currentModeId: event.mode }];
      case "turn_start":
        this.endStream();
        return [{ sessionUpdate: "session_info_update", title: run.info.title }];
      case "request": {
        const { prompt, output = 0 } = event.usage;
        if (event.purpose !== "chat" || prompt === undefined) return [];
        const { sum, reported } = totalOf(run.usage).cost;
        const cost = reported ? { amount: sum, currency: "USD" } : null;
        return [{ sessionUpdate: "usage_update", used: prompt + output, size: agent.profile.context_window, cost }];
      }
      default:
        return [];
    }
  }

  private message(event: SuiEvent & { type: "message" }): SessionUpdate[] {
    const { shown } = this.permissions;
    const updates = this.updates.of(event, this.endStream());
    for (const update of updates) {
      if (update.sessionUpdate === "tool_call") shown.set(update.toolCallId, update.title);
      if (update.sessionUpdate === "tool_call_update") shown.delete(update.toolCallId);
    }
    return updates;
  }

  private endStream(): EditorView["streamed"] {
    const { streamed } = this;
    this.streamed = { text: false, reasoning: false };
    return streamed;
  }
}
