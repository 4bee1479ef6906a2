import { maskStoredTokens } from "../accounts/mask.ts";
import { messageOf, SuiError, Unfinished } from "../errors.ts";
import { MAIN, type Outcome } from "../events.ts";
import type { Mode } from "../gate/access.ts";
import { Gate } from "../gate/gate.ts";
import { Saved } from "../journal/saved.ts";
import { Memory } from "../memory/memory.ts";
import type { UserMessage } from "../messages.ts";
import type { Profile } from "../model/profile.ts";
import { Commands } from "../process/commands.ts";
import type { Run } from "../run.ts";
import type { Sandbox, SandboxOptions } from "../sandbox/sandbox.ts";
import type { Secrets } from "../secrets.ts";
import { agentSettings } from "../settings/agent.ts";
import { approvalSettings } from "../settings/approval.ts";
import { sha256 } from "../util/hash.ts";
import { readGuidance } from "../workspace/guidance.ts";
import { type Image, storeImages } from "../workspace/image.ts";
import { maskProjectSecrets } from "../workspace/project-secrets.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { settleOpenCalls } from "./calls.ts";
import type { Epoch } from "./epoch.ts";
import { hooks } from "./hooks.ts";
import { type Allowance, loop } from "./loop.ts";
import { situation } from "./prompt.ts";

export interface AgentOptions {
  /** Unique in the run. An agent with the id of an earlier one goes on with that one's chat. */
  id: string;
  workspace: Workspace;
  profile: Profile;
  mode: Mode;
  /** For a role with its own policy. */
  gate?(agent: Agent): Gate;
  sandbox?: SandboxOptions;
  /** For a workspace that is only a copy: where guidance is read, where its state goes, and its commands' variables. */
  copy?: { guidedFrom: Workspace; stateDir: string; env: Record<string, string> };
  /** For one that only reads: the mode in which other models write to its workspace. */
  writersMode?: Mode;
  /** Gives the workspace its packages, for one that gets them only when a language server needs them. */
  install?(): Promise<void>;
}

export interface Input {
  text: string;
  images?: Image[];
  /** sui wrote it, not the user. */
  runtime?: true;
}

/** The latest turn. It has no outcome while it runs, or if a crash cut it. */
export interface TurnState {
  /** The id of the message that began the task. */
  start: number;
  /** The facts that the model was last told. */
  situation?: string;
  outcome?: Outcome;
}

export interface Resource {
  close(): void | Promise<void>;
}

const GO_ON: UserMessage = { role: "user", text: "Go on.", runtime: true };

/** One chat with one model in one workspace. */
export class Agent {
  readonly id: string;
  readonly workspace: Workspace;
  readonly gate: Gate;
  readonly memory: Memory;
  readonly commands = new Commands(this);
  readonly epoch: Saved<Epoch | undefined>;
  profile: Profile;
  guidance = { text: "", hash: "" };
  private switching = new AbortController();
  private readonly turnState: Saved<TurnState | undefined>;
  private readonly queued: Saved<UserMessage[]>;
  private readonly resources = new Map<unknown, Resource | Promise<Resource>>();

  constructor(
    readonly run: Run,
    readonly options: AgentOptions,
  ) {
    this.id = options.id;
    this.workspace = options.workspace;
    this.profile = options.profile;
    this.gate = options.gate?.(this) ?? new Gate(this, options.mode);
    this.epoch = new Saved<Epoch | undefined>(run.journal, this.id, "epoch", undefined);
    this.turnState = new Saved<TurnState | undefined>(run.journal, this.id, "turn", undefined);
    this.queued = new Saved<UserMessage[]>(run.journal, this.id, "queued", []);
    this.memory = new Memory(this);
    settleOpenCalls(this);
    // What was typed before a crash comes before whatever is typed now.
    if (this.hasQueued) this.deliverQueued();
  }

  /** With the keys that have been saved since the last look. For any text that has just come from outside. */
  freshSecrets(): Secrets {
    const { secrets } = this.run;
    maskStoredTokens(secrets);
    for (const folder of new Set([this.workspace.root, this.run.info.cwd])) maskProjectSecrets(folder, secrets);
    return secrets;
  }

  /** A fork keeps its parent's, since it shares that prefix. */
  get cacheKey(): string {
    return `sui-${sha256(this.run.info.forkOf ?? this.run.info.id).slice(0, 24)}`;
  }

  get lastTurn(): TurnState | undefined {
    return this.turnState.value;
  }

  get hasQueued(): boolean {
    return this.queued.value.length > 0;
  }

  /** Aborts at the next `switchTo`. */
  get switched(): AbortSignal {
    return this.switching.signal;
  }

  /** Takes effect at the next request, also if that is a retry. */
  switchTo(profile: Profile): void {
    this.profile = profile;
    this.switching.abort();
    this.switching = new AbortController();
  }

  /** How work ended that threw `error`. */
  outcomeOf(error: unknown, signal: AbortSignal): Outcome {
    const status = signal.aborted ? "stopped" : error instanceof Unfinished ? "unfinished" : "failed";
    return { status, reason: this.run.secrets.mask(messageOf(signal.aborted ? signal.reason : error)) };
  }

  allowance(): Allowance {
    return { limit: this.run.config.get(agentSettings).max_turns, used: 0 };
  }

  /** Runs one turn and never throws. Without `input` it goes on with the last one. */
  async turn(input: Input | undefined, signal: AbortSignal, allowance = this.allowance()): Promise<Outcome> {
    const { run } = this;
    let outcome: Outcome = { status: "done" };
    let begun = false;
    try {
      const answered = await this.begin(input);
      begun = true;
      if (!answered) await loop(this, allowance, signal);
    } catch (error) {
      outcome = this.outcomeOf(error, signal);
    }
    if (!begun) return outcome;
    try {
      for (const hook of hooks) await hook.afterTurn?.(this, outcome);
      settleOpenCalls(this);
      // What the user typed during a turn that ended early is kept for the next one.
      if (outcome.status !== "done") this.deliverQueued();
      run.journal.atomically(() => {
        this.saveTurn({ outcome });
        run.journal.append(this.id, { type: "turn_end", ...outcome });
      });
    } catch (error) {
      if (outcome.status === "done") outcome = { status: "failed", reason: run.secrets.mask(messageOf(error)) };
    }
    return outcome;
  }

  /** Returns true if a crash came after the answer, so that only the turn's end is missing. */
  private async begin(input: Input | undefined): Promise<boolean> {
    settleOpenCalls(this);
    const extra: (string | undefined)[] = [
      readGuidance(this.options.copy?.guidedFrom ?? this.workspace, this.run.config),
    ];
    const notes: (string | undefined)[] = [];
    for (const hook of hooks) {
      extra.push(await hook.guidance?.(this));
      notes.push(await hook.beforeTurn?.(this, input?.text));
    }
    const text = this.freshSecrets().mask(extra.filter(Boolean).join("\n\n"));
    this.guidance = { text, hash: sha256(text) };

    const before = this.lastTurn;
    const last = this.memory.tail.at(-1)?.message;
    const answered = !input && !this.hasQueued && last?.role === "assistant" && !before?.outcome;
    if (before && before.outcome?.status !== "done")
      notes.push(
        `The last turn ended early. ${before.outcome ? (before.outcome.reason ?? "") : "sui crashed."}`.trim(),
      );
    const goOn = last?.role === "assistant" && !answered ? GO_ON : undefined;
    this.run.journal.atomically(() => {
      const first = input ? this.toMessage(input) : this.hasQueued ? this.dequeue() : goOn;
      this.run.journal.append(this.id, { type: "turn_start" });
      this.saveTurn({ outcome: undefined, ...(first && !first.runtime ? { start: this.memory.nextId } : {}) });
      const afterFailure = before?.outcome?.status === "failed" ? before.outcome.reason : undefined;
      if (first) this.add({ ...first, afterFailure }, notes);
    });
    return answered;
  }

  /** Holds a message for the next gap between tool calls. */
  queue(input: Input): void {
    this.queued.set([...this.queued.value, this.toMessage(input)]);
  }

  unqueue(): void {
    const last = this.queued.value.findLast(({ runtime }) => !runtime);
    if (!last) return;
    this.queued.set(this.queued.value.filter((message) => message !== last));
    this.run.emit(this.id, { type: "unqueued", text: last.text });
  }

  deliverQueued(): void {
    while (this.hasQueued) this.run.journal.atomically(() => this.add(this.dequeue()));
    // The mode can change in mid-turn, and the model must learn of it before it acts.
    const changed = this.lastTurn?.situation !== this.situation();
    if (changed && this.memory.nextId > 0) this.add({ role: "user", text: "The context has changed.", runtime: true });
  }

  private toMessage({ text, images, runtime }: Input): UserMessage {
    const masked = this.freshSecrets().maskKnown(text);
    return { role: "user", text: masked, images: storeImages(this.run.journal, images), runtime };
  }

  private add(message: UserMessage, notes: (string | undefined)[] = []): void {
    const now = this.situation();
    const facts = [now !== this.lastTurn?.situation && now, ...notes].filter(Boolean).join("\n");
    this.run.journal.atomically(() => {
      this.saveTurn({ situation: now });
      this.memory.add({ ...message, context: this.run.secrets.mask(facts) || undefined });
    });
  }

  private dequeue(): UserMessage {
    const [next, ...rest] = this.queued.value;
    this.queued.set(rest);
    return next as UserMessage;
  }

  private situation(): string {
    // From SQLite, because the first local time from `Date` loads a time zone database: a tenth of start-up.
    const [today] = this.run.journal.rows<{ date: string }>("SELECT date('now', 'localtime') AS date");
    return situation(this.workspace.root, this.gate.mode, today?.date ?? "", this.id === MAIN);
  }

  private saveTurn(change: Partial<TurnState>): void {
    this.turnState.set({ start: 0, ...this.lastTurn, ...change });
  }

  /** Something that this agent owns, such as a browser: made on first use, and closed with the agent. */
  resource<T extends Resource | Promise<Resource>>(key: unknown, create: () => T): T {
    return this.resources.getOrInsertComputed(key, create) as T;
  }

  owns(key: unknown): boolean {
    return this.resources.has(key);
  }

  /** Closes a resource now. The next use makes a new one. */
  async release(key: unknown): Promise<void> {
    const pending = this.resources.get(key);
    this.resources.delete(key);
    const resource = await Promise.resolve(pending).catch(() => undefined);
    await resource?.close();
  }

  /** Rejects with the reason where there is none. */
  sandbox(): Promise<Sandbox> {
    return this.resource("sandbox", async () => {
      if (!this.run.config.get(approvalSettings).sandbox) throw new SuiError("it is turned off in [approval]");
      const { Sandbox } = await import("../sandbox/sandbox.ts");
      return Sandbox.open(this.workspace.root, this.options.sandbox);
    });
  }

  async close(): Promise<void> {
    this.memory.close();
    await this.commands.close();
    await Promise.allSettled([...this.resources.keys()].map((key) => this.release(key)));
  }
}
