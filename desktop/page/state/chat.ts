/** One chat or mission, as its events have made it. */
import { signal } from "@preact/signals";
import type { ChatState, Requests } from "../../../acp/protocol.ts";
import { MAIN, type SuiEvent } from "../../../core/events.ts";
import { type Item, Transcript } from "../../../core/transcript.ts";
import type { Place } from "../../bridge.ts";
import { host } from "./bridge.ts";

type OfChat = { [M in keyof Requests]: Requests[M][0] extends { sessionId: string } ? M : never }[keyof Requests];

/** Of its agents' chats, a mission shows only what concerns all of it. */
function ofWholeMission(event: SuiEvent): SuiEvent {
  if (event.type === "retry") return { ...event, agent: MAIN, reason: `${event.agent}: ${event.reason}` };
  return event.type === "notice" || event.type === "request" ? { ...event, agent: MAIN } : event;
}

export class Chat {
  readonly transcript = new Transcript();
  readonly state = signal<ChatState | undefined>();
  /** Counts changes to the transcript, which is changed in place. */
  readonly version = signal(0);
  /** The version in which each item last changed. */
  readonly stamps = new WeakMap<Item, number>();
  /** How many items were put in front. Less this, an item's index never changes. */
  prepended = 0;
  /** The id of the first message that is loaded; undefined before the first page. */
  private first: number | undefined;
  private loading: Promise<void> | undefined;

  constructor(
    private readonly place: Place,
    readonly id: string,
  ) {}

  ask<Method extends OfChat>(
    method: Method,
    params: Omit<Requests[Method][0], "sessionId">,
  ): Promise<Requests[Method][1]> {
    return this.call(method, params) as Promise<Requests[Method][1]>;
  }

  /** A slash command. It resolves when the command has run. */
  command(line: string): Promise<unknown> {
    return this.ask("_sui/send", { prompt: [{ type: "text", text: `/${line}` }] });
  }

  call(method: string, params: object = {}): Promise<unknown> {
    return host("agent", this.place, method, { ...params, sessionId: this.id });
  }

  apply(event: SuiEvent): void {
    const item = this.transcript.apply(this.state.peek()?.mission ? ofWholeMission(event) : event);
    this.version.value++;
    if (item) this.stamps.set(item, this.version.peek());
  }

  get loaded(): boolean {
    return this.first !== undefined;
  }

  get hasEarlier(): boolean {
    return this.first !== 0 && !this.state.peek()?.mission;
  }

  loadEarlier(): Promise<void> {
    if (!this.hasEarlier) return Promise.resolve();
    this.loading ??= this.ask("_sui/history", { before: this.first })
      .then(({ items, first }) => {
        this.transcript.items.unshift(...items);
        this.prepended += items.length;
        this.first = first;
        this.version.value++;
      })
      .finally(() => {
        this.loading = undefined;
      });
    return this.loading;
  }
}
