/** One open folder: its connection, and its chats. */
import type { ListSessionsResponse, SessionInfo } from "@agentclientprotocol/sdk";
import { batch, type Signal, signal } from "@preact/signals";
import type { ChatState, Next, OpenOptions } from "../../../acp/protocol.ts";
import { MAIN } from "../../../core/events.ts";
import type { Mode } from "../../../core/gate/access.ts";
import type { ModelChoice } from "../../../core/model/profile.ts";
import { sleep } from "../../../core/util/time.ts";
import { keyOf, type Place, type Refused } from "../../bridge.ts";
import { host } from "./bridge.ts";
import { Chat } from "./chat.ts";
import { Draft, type Written } from "./draft.ts";
import { attempt, saved } from "./ui.ts";

const RETRY_MS = [300, 1000, 2000, 5000];
const LOCKED_RETRY_MS = 300;

export class Workspace {
  readonly key: string;
  readonly status = signal<"connecting" | "reconnecting" | "up" | "down">("connecting");
  /** Why the link, or the chat that was asked for, did not open. */
  readonly problem = signal<Refused | undefined>();
  readonly current = signal<Chat | undefined>();
  readonly recent = signal<SessionInfo[]>([]);
  /** The chat to come back to. It is empty for a new chat, which is not kept until it has a message. */
  readonly lastChat: Signal<string>;
  /** The model that was last picked here, for new chats. */
  readonly choice: Signal<ModelChoice | null>;
  readonly chats = new Map<string, Chat>();
  /** Messages that the agent has not taken yet. Should the window close first, they are the next draft. */
  private readonly unsent: Signal<Written[] | null>;
  /** Of the chats that were open when the link dropped. A new agent would start them in the config's mode. */
  private readonly modes = new Map<string, Mode>();
  /** The latest request to show a chat, to which a slower one gives way. */
  private request: { id: string } | undefined;
  /** Counts attempts to connect. A later one, or closing, ends the one before. */
  private attempts = 0;
  private connectedAt = 0;

  constructor(readonly place: Place) {
    this.key = keyOf(place);
    this.lastChat = saved(`chat ${this.key}`, "");
    this.choice = saved(`model ${this.key}`, null);
    this.unsent = saved(`unsent ${this.key}`, null);
    for (const written of this.unsent.value?.toReversed() ?? []) this.draft.put(written);
    this.unsent.value = null;
  }

  get draft(): Draft {
    return this.draftOf(this.lastChat.value);
  }

  get busy(): boolean {
    return [...this.chats.values()].some(({ state }) => state.value?.busy);
  }

  call<Result>(method: string, params: object = {}): Promise<Result> {
    return host("agent", this.place, method, { cwd: this.place.path, ...params }) as Promise<Result>;
  }

  chat(id: string): Chat {
    const chat = this.chats.get(id) ?? new Chat(this.place, id);
    this.chats.set(id, chat);
    return chat;
  }

  /** Empties the draft and delivers it. It comes back if it is not taken. */
  async sendDraft(deliver: (written: Written) => unknown): Promise<void> {
    const { draft, unsent } = this;
    const written = draft.take();
    unsent.value = [...(unsent.value ?? []), written];
    try {
      await deliver(written);
    } catch (error) {
      draft.put(written);
      throw error;
    } finally {
      const left = unsent.value?.filter((other) => other !== written);
      unsent.value = left?.length ? left : null;
    }
  }

  /** After a drop it keeps trying, for as long as the host is merely out of reach. */
  async connect(dropped = false): Promise<void> {
    this.status.value = dropped ? "reconnecting" : "connecting";
    this.problem.value = undefined;
    const mine = ++this.attempts;
    const wanted = (): boolean => mine === this.attempts;
    for (let tries = 0; wanted(); tries++) {
      const problem: Refused | undefined = await host("connect", this.place).then(
        () => undefined,
        (error) => error,
      );
      if (!problem || !wanted()) break;
      if (!dropped || problem.why !== "unreachable") return this.giveUp(problem);
      await sleep(RETRY_MS[tries] ?? 10_000);
    }
    if (!wanted()) return;
    this.connectedAt = Date.now();
    await this.show(this.lastChat.value);
    void this.list();
    if (wanted()) this.status.value = "up";
  }

  onDrop(reason: string): void {
    for (const { id, state } of this.chats.values())
      if (state.value && !this.modes.has(id)) this.modes.set(state.value.title ? id : "", state.value.mode);
    this.chats.clear();
    this.request = undefined;
    this.attempts++;
    // A local agent that dies as soon as it starts would do so for ever.
    if (!this.place.host && Date.now() - this.connectedAt < 2000)
      this.giveUp(new Error(reason || "sui ended.") as Refused);
    else void this.connect(true);
  }

  onState(id: string, state: ChatState): void {
    const chat = this.chat(id);
    const before = chat.state.value;
    chat.state.value = state;
    if (chat === this.current.value && state.title) this.remember(id);
    if (!before || !state.title || (before.title === state.title && before.busy === state.busy)) return;
    // Asking again would have the agent read the label of every run.
    const kind = state.mission ? "mission" : "chat";
    const latest = {
      sessionId: id,
      cwd: this.place.path,
      title: state.title,
      updatedAt: new Date().toISOString(),
      _meta: { kind },
    };
    this.recent.value = [latest, ...this.recent.value.filter(({ sessionId }) => sessionId !== id)];
  }

  /** Shows the chat with this id, or a new one. */
  async show(id: string, options: OpenOptions = {}): Promise<void> {
    const request = { id };
    this.request = request;
    const before = this.current.value;
    let chat: Chat | undefined;
    let problem: Refused | undefined;
    try {
      chat = await this.open(id, options);
    } catch (error) {
      problem = error as Refused;
    }
    const wanted = (): boolean => request === this.request;
    if (wanted()) batch(() => ([this.lastChat.value, this.current.value, this.problem.value] = [id, chat, problem]));
    for (const other of [before, chat]) if (other) this.release(other);
    // The agent of a closed window holds its chats for a moment, and that of a dead link until it notices the silence.
    if (problem?.why === "locked") setTimeout(() => wanted() && this.show(id, options), LOCKED_RETRY_MS);
  }

  /** For a chat that did not open: its draft comes along. */
  showInstead(id: string): Promise<void> {
    this.draftOf(id).put(this.draft.take());
    return this.show(id);
  }

  async fork(): Promise<void> {
    const { sessionId } = await this.call<{ sessionId: string }>("_sui/fork", { sessionId: this.lastChat.value });
    await this.showInstead(sessionId);
    await this.list();
  }

  /** Goes where a command leads, unless the user has left its chat meanwhile. */
  async follow(from: string, { id, draft, said }: Next): Promise<void> {
    if (draft) this.draftOf(id).put({ text: draft, images: [] });
    if (this.current.value?.id === from) await this.show(id);
    if (said) this.chats.get(id)?.apply({ type: "notice", level: "info", text: said, at: Date.now(), agent: MAIN });
    await this.list();
  }

  async delete(sessionId: string): Promise<void> {
    await this.call("session/delete", { sessionId });
    this.chats.delete(sessionId);
    this.recent.value = this.recent.value.filter((one) => one.sessionId !== sessionId);
    if (this.lastChat.value === sessionId) await this.showInstead("");
    this.draftOf(sessionId).take();
  }

  /** Fetches the first page of its chats, or all of them. */
  async list(all = false): Promise<void> {
    const found: SessionInfo[] = [];
    let cursor: string | null | undefined;
    do {
      const page = await this.call<ListSessionsResponse>("session/list", { cursor }).catch(() => undefined);
      if (!page) return;
      found.push(...page.sessions);
      cursor = page.nextCursor;
    } while (all && cursor);
    this.recent.value = found;
  }

  close(): void {
    this.request = undefined;
    this.attempts++;
    void attempt(() => host("disconnect", this.place));
  }

  private draftOf(id: string): Draft {
    return new Draft(id || this.key);
  }

  private async open(id: string, sui: OpenOptions): Promise<Chat> {
    if (id) await this.call("session/resume", { sessionId: id, _meta: { sui } });
    const chat = this.chat(id || (await this.create()));
    const modeId = this.modes.get(id);
    if (modeId) await chat.call("session/set_mode", { modeId });
    this.modes.delete(id);
    if (!chat.loaded) await chat.loadEarlier();
    return chat;
  }

  private async create(): Promise<string> {
    const start = (choice?: ModelChoice | null): Promise<{ sessionId: string }> =>
      this.call("session/new", { mcpServers: [], _meta: { sui: { choice: choice ?? undefined } } });
    // The profile that was picked may be gone.
    return (await start(this.choice.value).catch(() => start())).sessionId;
  }

  /** A chat that is left while at rest gives up its lock and its processes. */
  private release(chat: Chat): void {
    if (chat === this.current.value || chat.id === this.request?.id) return;
    if (chat.state.value?.busy || this.chats.get(chat.id) !== chat) return;
    this.chats.delete(chat.id);
    chat.call("session/close").catch(() => {});
  }

  /** What was typed since the first message was sent moves with the chat. */
  private remember(id: string): void {
    if (this.lastChat.value === id) return;
    const { draft } = this;
    this.lastChat.value = id;
    this.draft.put(draft.take());
  }

  private giveUp(problem: Refused): void {
    this.status.value = "down";
    this.problem.value = problem;
    this.current.value = undefined;
  }
}
