/** One open chat. */
import "../core/undo/record.ts";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { Input } from "../core/agent/agent.ts";
import { UsageError } from "../core/errors.ts";
import { MAIN, type Outcome, type SuiEvent } from "../core/events.ts";
import type { ApprovalAnswer, Mode } from "../core/gate/access.ts";
import { MODE_IS_FIXED } from "../core/gate/mode-text.ts";
import { removeRun } from "../core/journal/runs.ts";
import { listedModel } from "../core/model/listing.ts";
import { withModel } from "../core/model/profile.ts";
import { Session, type SessionOptions } from "../core/session.ts";
import { type Invocation, invocationOf, messageOf } from "./commands/commands.ts";
import { Talk } from "./commands/talk.ts";
import { promptOf } from "./content.ts";
import type { View } from "./view.ts";

/** `done` is the end of the work that a message began or joined. */
export interface Taken {
  done?: Promise<Outcome>;
}

/** What chats and missions have in common. */
export interface Work {
  readonly id: string;
  refresh(): void;
  send(blocks: ContentBlock[]): Promise<Taken>;
  setMode(mode: Mode): void;
  approve(id: string, answer: ApprovalAnswer): void;
  stop(): void;
  close(reason: string): Promise<void>;
}

export type ChatOptions = Omit<SessionOptions, "kind" | "onEvent">;

export class Chat implements Work {
  readonly id: string;
  readonly view: View;
  /** Aborted and replaced at each cancel, which a command or a prompt that is reading its images must notice. */
  private stopper = new AbortController();
  /** A command that needs the chat to itself. */
  private holder: { name: string; ended: Promise<unknown> } | undefined;

  private constructor(
    readonly session: Session,
    viewOf: (chat: Chat) => View,
    private readonly early: SuiEvent[],
  ) {
    this.id = session.run.info.id;
    this.view = viewOf(this);
  }

  static async open(options: ChatOptions, viewOf: (chat: Chat) => View): Promise<Chat> {
    const early: SuiEvent[] = [];
    let chat: Chat | undefined;
    const onEvent = (event: SuiEvent): unknown => (chat ? chat.view.onEvent(event) : early.push(event));
    chat = new Chat(await Session.open({ ...options, kind: "chat", onEvent }), viewOf, early);
    return chat;
  }

  get busy(): boolean {
    return this.session.busy || this.holder !== undefined;
  }

  /** For when the client knows the chat's id. What was journaled on opening comes with the history. */
  greet(): void {
    for (const event of this.early.splice(0)) if (!("seq" in event)) this.view.onEvent(event);
    this.refresh();
  }

  /** Said when the chat is greeted. */
  warn(text: string): void {
    this.early.push({ type: "notice", level: "warning", text, at: Date.now(), agent: MAIN });
  }

  refresh(): void {
    this.view.refresh();
  }

  /** Takes up what a catalogue that was just fetched says of its model. */
  relist(): void {
    const { agent } = this.session;
    const { profile } = agent;
    if (!this.busy) agent.switchTo(withModel(profile, profile.model, listedModel(profile, profile.model)));
    this.refresh();
  }

  /** Resolves once the message is taken, or the command has run. During a turn a message is delivered between calls. */
  async send(blocks: ContentBlock[]): Promise<Taken> {
    const { session } = this;
    const { signal } = this.stopper;
    const { typed, attached } = await promptOf(blocks, session.agent);
    if (signal.aborted) return { done: Promise.resolve({ status: "stopped" }) };
    if (this.holder) throw new UsageError(`/${this.holder.name} is still at work. Wait for it, or stop it.`);
    const invocation = invocationOf(typed);
    if (invocation) return this.command(invocation, attached, signal);
    const text = [messageOf(typed, session.agent.workspace.root), attached.text].filter(Boolean).join("\n\n");
    const done = session.dispatch({ type: "send", text, images: attached.images });
    // A chat with no title is taken for an unused one.
    if (!session.run.info.title) session.run.relabel({ title: "An image" });
    this.refresh();
    return { done };
  }

  private async command({ name, command, args }: Invocation, attached: Input, signal: AbortSignal): Promise<Taken> {
    if (command.idleOnly && this.busy) throw new UsageError(`/${name} must wait for the turn to end.`);
    if (!command.takesAttachments && (attached.text || attached.images?.length))
      throw new UsageError(`/${name} takes no images or files. Remove them.`);
    const talk = new Talk(this.session, this.view, signal);
    const ended = Promise.try(command.run, talk, args, attached);
    if (command.idleOnly) this.holder = { name, ended };
    this.refresh();
    try {
      await ended;
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (command.idleOnly) this.holder = undefined;
      this.refresh();
    }
    if (talk.next) this.view.lead(talk.next);
    return { done: signal.aborted ? Promise.resolve({ status: "stopped" }) : talk.done };
  }

  setMode(mode: Mode): void {
    if (this.holder?.name === "mission") throw new UsageError(MODE_IS_FIXED);
    this.session.dispatch({ type: "mode", mode });
  }

  approve(id: string, answer: ApprovalAnswer): void {
    this.session.dispatch({ type: "approve", id, answer });
  }

  stop(reason = "Stopped by the user."): void {
    this.stopper.abort(new Error(reason));
    this.stopper = new AbortController();
    void this.session.dispatch({ type: "stop", reason });
  }

  /** A chat in which nothing happened leaves nothing behind. */
  async close(reason: string): Promise<void> {
    const { session } = this;
    this.stop(reason);
    await Promise.allSettled([session.dispatch({ type: "stop" }), this.holder?.ended]);
    const unused = session.run.journal.events({ last: 1 }).length === 0;
    await session.close();
    if (unused) removeRun(this.id);
  }
}
