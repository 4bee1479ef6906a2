import type { Agent } from "../agent/agent.ts";
import { systemText } from "../agent/prompt.ts";
import { Unfinished } from "../errors.ts";
import type { Journal } from "../journal/journal.ts";
import { Saved } from "../journal/saved.ts";
import type { AssistantMessage, Entry, Message, TodoItem } from "../messages.ts";
import type { Profile } from "../model/profile.ts";
import type { HeadBlock, Prompt } from "../model/provider.ts";
import type { MissCause, Usage } from "../model/usage.ts";
import { toolSpecs } from "../registry.ts";
import { agentSettings } from "../settings/agent.ts";
import { memorySettings } from "../settings/memory.ts";
import { byteLength, sum } from "../util/text.ts";
import { MAX_IMAGES } from "../workspace/image.ts";
import { type Budget, budgetFor, MIN_ROOM } from "./budget.ts";
import { Compactor } from "./compactor.ts";
import { chooseCut, type Folded, fold, unfolded } from "./fold.ts";
import { renderEntry, renderHead, type Slot } from "./render.ts";
import { indexForSearch } from "./search.ts";
import { Tree } from "./tree.ts";

/** What the last answered request taught. */
interface Meter {
  at?: number;
  bytesPerToken: number;
  /** Its prompt's size by the provider's count, until a fold makes the next one smaller. */
  reported?: number;
  /** What has changed the prompt since. */
  miss?: MissCause;
}

/** The prompt's varying part, rendered for one state of the fold. */
interface Rendered {
  folded: Folded;
  profile: Profile;
  guidance: string;
  head: HeadBlock[];
  /** Tools, system text and guidance. */
  fixedBytes: number;
  /** View and brief. */
  headBytes: number;
  slots: Slot[];
}

const SMALLEST_CLIP = 200;
const weightOf = (slots: Slot[]): number => sum(slots.map(({ weight }) => weight));
const sizeOf = ({ headBytes, slots }: Rendered): number => headBytes + weightOf(slots);

let toolAndSystemBytes: number | undefined;

/** One agent's chat: the tail in memory, the rest in the journal, and the prompt that is made of them. */
export class Memory {
  readonly tree: Tree;
  readonly compactor: Compactor;
  tail: Entry[];
  private readonly foldState: Saved<Folded>;
  private readonly meter: Saved<Meter>;
  private rendered: Rendered | undefined;
  /** Set when the provider refused a prompt that the configured window should have held. */
  private refused: { profile: Profile; room: number; pending: boolean } | undefined;
  private chores: Timer | undefined;
  private warnedOfDamage = false;
  private readonly journal: Journal;

  constructor(private readonly agent: Agent) {
    this.journal = agent.run.journal;
    this.tree = new Tree(this.journal, agent.id);
    this.foldState = new Saved(this.journal, agent.id, "folded", unfolded());
    this.meter = new Saved<Meter>(this.journal, agent.id, "meter", { bytesPerToken: 4 });
    this.tail = this.journal.messages(agent.id, this.folded.upTo);
    this.compactor = new Compactor(agent);
  }

  get folded(): Folded {
    return this.foldState.value;
  }

  get nextId(): number {
    return this.folded.upTo + this.tail.length;
  }

  /** An estimate of the next prompt. */
  get tokens(): number {
    const now = this.current();
    return Math.ceil((now.fixedBytes + sizeOf(now)) / this.meter.value.bytesPerToken);
  }

  get reportedTokens(): number | undefined {
    return this.meter.value.reported;
  }

  get tailBytes(): number {
    return weightOf(this.current().slots);
  }

  callIds(): Set<string> {
    return new Set(this.tail.flatMap(({ message }) => (message.role === "tool" ? message.callId : [])));
  }

  add(message: Message): void {
    this.journal.atomically(() => {
      const id = this.nextId;
      const { at } = this.journal.append(this.agent.id, { type: "message", id, message });
      this.tail.push({ id, at, message });
      this.journal.onRollback(() => this.tail.pop());
    });
  }

  /** Adds the answer to the last prompt, whose reported size corrects the estimates to come. */
  addReply({ prompt }: Usage, message: AssistantMessage): void {
    const now = this.current();
    const measured = prompt ? (now.fixedBytes + sizeOf(now)) / prompt : this.meter.value.bytesPerToken;
    this.journal.atomically(() => {
      this.meter.set({ at: Date.now(), bytesPerToken: Math.min(4, Math.max(1.5, measured)), reported: prompt });
      this.add(message);
    });
    // After an answer sui may exit, and a call that is cut off is paid for twice.
    if (this.compacts && message.calls.length) this.compactor.keepAhead();
  }

  prompt(): Prompt {
    const { head, slots } = this.current();
    if (!this.warnedOfDamage && slots.some(({ damaged }) => damaged)) {
      this.warnedOfDamage = true;
      const text =
        "Some stored reasoning is missing or was changed. The chat goes on without it, and the cache may miss.";
      this.agent.run.notice("warning", text, this.agent.id);
    }
    return { tools: toolSpecs(), system: systemText(), head, messages: slots.map(({ sent }) => sent) };
  }

  /** Why the next request may not be read from the cache, as far as sui can know. */
  expectedMiss(): MissCause | undefined {
    const { at, miss } = this.meter.value;
    const { cache_ttl, facts } = this.agent.profile;
    const minutes = cache_ttl === "1h" ? 60 : facts?.cache_marks ? 30 : 5;
    return miss ?? (at !== undefined && Date.now() - at > minutes * 60_000 ? "expiry" : undefined);
  }

  /** What precedes the tail is no longer what its messages were written after. */
  noteRewrite(cause: MissCause, folded = this.folded): void {
    const before = this.folded;
    const textBefore = cause === "tools" ? this.nextId : folded.textBefore;
    const next = { ...folded, rewrittenBefore: this.nextId, textBefore };
    const tail = this.tail;
    const meter = this.meter.value;
    const changed = cause === "fold" ? { miss: meter.miss ?? cause, reported: undefined } : { miss: cause };
    this.journal.atomically(() => {
      this.foldState.set(next);
      this.meter.set({ ...meter, ...changed });
      this.journal.onRollback(() => Object.assign(this, { tail }));
      this.tail = tail.slice(next.upTo - before.upTo);
    });
  }

  /** The provider says that the prompt is too long, so the window is smaller than the profile says. */
  noteOverflow(): void {
    const room = Math.max(MIN_ROOM, Math.floor(sizeOf(this.current()) * 0.7));
    this.refused = { profile: this.agent.profile, room, pending: true };
  }

  budget(): Budget {
    const { profile, run } = this.agent;
    return budgetFor({
      profile,
      settings: run.config.get(memorySettings),
      fixedBytes: this.current().fixedBytes,
      bytesPerToken: this.meter.value.bytesPerToken,
      provenRoom: this.refused?.profile === profile ? this.refused.room : undefined,
    });
  }

  /** Folds if a fold is due, so that the next prompt fits its budget. */
  async fit(signal: AbortSignal): Promise<void> {
    this.limitImages();
    if (this.tail.at(-1)?.message.role === "user") this.whileModelThinks();
    const budget = this.budget();
    const now = this.current();
    const mustShrink = sizeOf(now) > budget.room || this.refused?.pending === true;
    if (this.refused) this.refused.pending = false;
    if (!mustShrink && (weightOf(now.slots) <= budget.tail || !this.compacts)) return;
    if (!this.compacts) {
      throw new Unfinished("Out of context, and context_compaction is off. Turn it on in [agent], or start a new run.");
    }
    const weights = now.slots.map(({ weight }) => weight);
    const cut = chooseCut(this.tail, weights, budget.tail / 3);
    // A fold costs a cache write, which is not worth a sliver: most of this tail has yet to be seen.
    if (!mustShrink && sum(weights.slice(0, cut)) < budget.tail / 3) return;

    await this.compactor.fill(this.foldAt(cut, budget).view.flat(), signal);
    signal.throwIfAborted();
    // As a last resort everything is folded, unseen results too: the chat goes on, and recall can open them.
    const next = this.clipped(this.foldAt(cut, budget), budget) ?? this.foldAt(this.tail.length, budget);
    this.warnOfCuts(next);
    const { upTo, view } = next;
    const lines = view.flat();
    const merged = lines.length < this.folded.view.flat().length + upTo - this.folded.upTo;
    const event = { upTo, lines: lines.length, excerpts: lines.filter(({ excerpt }) => excerpt).length, merged };
    const folds = upTo > this.folded.upTo || merged;
    this.journal.atomically(() => {
      this.noteRewrite("fold", next);
      if (folds) this.journal.append(this.agent.id, { type: "fold", ...event });
    });
    this.whileModelThinks();
  }

  /** Puts the summaries of imported history in the view now, without waiting for a fold. */
  takeImportedLines(): void {
    const next = this.foldAt(0, this.budget());
    if (!Bun.deepEquals(next.view, this.folded.view)) this.noteRewrite("fold", next);
  }

  close(): void {
    clearTimeout(this.chores);
    this.compactor.close();
  }

  /** Background work that must not delay the request. Search and folds catch up by themselves if it never runs. */
  private whileModelThinks(): void {
    this.chores ??= setTimeout(() => {
      this.chores = undefined;
      if (this.compacts) this.compactor.keepAhead();
      if (this.folded.upTo) this.agent.run.unlessJournalFails(() => indexForSearch(this.journal));
    }, 20);
  }

  private get compacts(): boolean {
    return this.agent.run.config.get(agentSettings).context_compaction;
  }

  /** Past the limit, old images are dropped down to half of it, so that the cache is lost once in many. */
  private limitImages(): void {
    const counts = this.current().slots.map(({ sent }) => (sent.role === "assistant" ? 0 : sent.images.length));
    let left = sum(counts);
    if (left <= MAX_IMAGES) return;
    const seen = this.tail.findLastIndex(({ message }) => message.role === "assistant");
    let cut = 0;
    while (left > (cut < seen ? MAX_IMAGES / 2 : MAX_IMAGES)) left -= counts[cut++] ?? 0;
    this.noteRewrite("fold", { ...this.folded, imagesFrom: this.folded.upTo + cut });
  }

  /** Whoever pipes in a long file expects all of it to be read. */
  private warnOfCuts({ clips, upTo }: Folded): void {
    const { id = -1, message } = this.tail.findLast((entry) => entry.message.role === "user") ?? {};
    const unseen = !this.tail.some((entry) => entry.id > id && entry.message.role === "assistant");
    if (!message || !unseen || (id >= upTo && clips[id] === undefined)) return;
    const text = "The message is too long for the model's window. It sees a part, and can read the rest with recall.";
    this.agent.run.notice("warning", text, this.agent.id);
  }

  private foldAt(cut: number, budget: Budget): Folded {
    const { id, lastTurn } = this.agent;
    return fold(this.folded, this.tail.slice(0, cut), {
      tree: this.tree,
      budget,
      taskStart: lastTurn?.start ?? 0,
      situation: lastTurn?.situation,
      todo: this.journal.get<TodoItem[]>(id, "todo") ?? [],
      goal: this.journal.get<{ text: string }>(id, "goal")?.text,
      message: (at) => this.journal.message(id, at)?.message,
    });
  }

  /** `folded` with its largest messages cut until the prompt fits; undefined if no cut is enough. */
  private clipped(folded: Folded, { room }: Budget): Folded | undefined {
    const whole = this.render(folded);
    if (sizeOf(whole) <= room) return folded;
    for (let cap = Math.floor((room - whole.headBytes) * 0.8); cap >= SMALLEST_CLIP; cap = Math.floor(cap * 0.8)) {
      const large = whole.slots.flatMap(({ weight }, i) => (weight > cap ? [[folded.upTo + i, cap]] : []));
      const next = { ...folded, clips: { ...folded.clips, ...Object.fromEntries(large) } };
      if (sizeOf(this.render(next)) <= room) return next;
    }
    return undefined;
  }

  private render(folded: Folded): Rendered {
    const { profile } = this.agent;
    const guidance = this.agent.guidance.text;
    const head = renderHead(guidance, folded);
    toolAndSystemBytes ??= byteLength(JSON.stringify(toolSpecs())) + byteLength(systemText());
    const guidanceBytes = byteLength(guidance);
    const headBytes = sum(head.map(({ text }) => byteLength(text))) - guidanceBytes;
    const entries = this.tail.slice(folded.upTo - this.folded.upTo);
    const slots = entries.map((entry) => renderEntry(entry, folded, profile, this.journal));
    return { folded, profile, guidance, head, fixedBytes: toolAndSystemBytes + guidanceBytes, headBytes, slots };
  }

  /** Between folds only new messages are rendered. */
  private current(): Rendered {
    const { folded, agent, journal } = this;
    let now = this.rendered;
    if (now?.folded !== folded || now.profile !== agent.profile || now.guidance !== agent.guidance.text) {
      now = this.render(folded);
      this.rendered = now;
    }
    for (const entry of this.tail.slice(now.slots.length))
      now.slots.push(renderEntry(entry, folded, now.profile, journal));
    return now;
  }
}
