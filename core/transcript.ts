/** The one reducer from events to what a front end shows. */
import { MAIN, type Outcome, type StoredEvents, type SuiEvent } from "./events.ts";
import type { ApprovalRequest } from "./gate/access.ts";
import type { Journal } from "./journal/journal.ts";
import type { FileChange, ImageRef, TodoItem, ToolCall, ToolMessage } from "./messages.ts";
import { addRequest, emptyTotals, type Totals } from "./model/usage.ts";
import { table } from "./util/table.ts";
import { oneLine, plural } from "./util/text.ts";
import { duration } from "./util/time.ts";

export interface ReplyItem {
  kind: "reply";
  text: string;
  reasoning: string;
  streaming: boolean;
  /** It has no calls, so it is the answer. */
  final: boolean;
}

export interface CallItem {
  kind: "call";
  call: ToolCall;
  startedAt?: number;
  endedAt?: number;
  /** The latest output, while it runs. */
  output: string;
  result?: ToolMessage;
  /** The user ran it, not the model. */
  byUser?: true;
}

export type Item =
  | { kind: "user"; id: number; text: string; images?: ImageRef[]; runtime: boolean }
  | ReplyItem
  | CallItem
  | { kind: "notice"; level: "info" | "warning" | "error"; text: string; changes?: FileChange[] }
  | ({ kind: "outcome"; ms: number; requests: number; calls: number } & Outcome);

/** The argument that says most about a call, on one line. */
export function callTitle({ args }: ToolCall): string {
  const given = JSON.parse(args);
  const keys = [
    "action",
    "server",
    "command",
    "query",
    "question",
    "url",
    "path",
    "name",
    "id",
    "symbol",
    "selector",
    "keys",
    "text",
  ];
  const parts = keys.map((key) => given[key]).filter((value) => typeof value === "string" || typeof value === "number");
  return oneLine(parts.join(" "), 200);
}

const VERBS = table<string>({
  bash: "Run",
  read_file: "Read",
  edit_file: "Edit",
  write_file: "Write",
  patch_files: "Patch",
  mcp: "MCP",
});
const ENDINGS = {
  ok: "",
  error: "failed",
  denied: "denied",
  stopped: "stopped",
  unknown: "outcome unknown",
  not_run: "not run",
};

export const callVerb = ({ name }: ToolCall): string =>
  VERBS[name] ?? name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** How a call went, in a few words; none for a plain success. */
export const callSummary = ({ result }: CallItem): string =>
  result?.details?.summary?.replace(/^exit 0$/, "") ?? ENDINGS[result?.status ?? "ok"];

/** One agent's side of a run. */
export class Transcript {
  readonly items: Item[] = [];
  /** Every agent's requests that this transcript has been shown. */
  readonly usage: Totals = emptyTotals();
  /** Every agent's open questions, oldest first. */
  approvals: (ApprovalRequest & { agent: string })[] = [];
  todo: TodoItem[] = [];
  goal: StoredEvents["goal"] | undefined;
  queued: string[] = [];
  retry: { attempt: number; until: number; reason: string } | undefined;
  /** Set while a turn runs. */
  turn: { startedAt: number; requests: number; calls: number } | undefined;
  /** Prompt and reply of the latest request, if the provider reported them. */
  contextTokens: number | undefined;
  /** How many events have changed files. */
  changeCount = 0;
  private draft: ReplyItem | undefined;
  private readonly calls = new Map<string, CallItem>();

  constructor(readonly agent = MAIN) {}

  /** Returns the item that the event added or changed, if any. Items are changed in place. */
  apply(event: SuiEvent): Item | undefined {
    if (event.type === "request") addRequest(this.usage, event);
    if (event.type === "approval") this.approvals.push(event);
    if (event.type === "approval_closed") this.approvals = this.approvals.filter(({ id }) => id !== event.id);
    if (event.agent !== this.agent) return undefined;
    switch (event.type) {
      case "turn_start":
        this.turn = { startedAt: event.at, requests: 0, calls: 0 };
        return undefined;
      case "text_delta":
      case "reasoning_delta":
        this.retry = undefined;
        this.draft ??= this.add<ReplyItem>({ kind: "reply", text: "", reasoning: "", streaming: true, final: false });
        this.draft[event.type === "text_delta" ? "text" : "reasoning"] += event.text;
        return this.draft;
      case "retry":
        this.dropDraft();
        this.retry = { attempt: event.attempt, until: event.at + event.waitMs, reason: event.reason };
        return undefined;
      case "request":
        if (event.purpose !== "chat" || event.error) return undefined;
        this.retry = undefined;
        if (this.turn) this.turn.requests++;
        this.contextTokens = event.usage.prompt && event.usage.prompt + (event.usage.output ?? 0);
        return undefined;
      case "message":
        return this.message(event);
      case "call_start":
        return this.changeCall(event.callId, { startedAt: event.at });
      case "call_output":
        return this.changeCall(event.callId, { output: event.text });
      case "queued":
        this.queued.push(event.text);
        return undefined;
      case "unqueued":
        this.queued.pop();
        return undefined;
      case "todo":
        this.todo = event.items;
        return undefined;
      case "goal":
        this.goal = event.status === "active" ? event : undefined;
        return this.info(`Goal ${event.status}: ${oneLine(event.reason ?? event.text, 200)}`);
      case "epoch":
        return event.causes.length
          ? this.info(`New epoch, so the cache starts cold. Changed: ${event.causes.join("; ")}`)
          : undefined;
      case "fold":
        return this.info(`Folded ${plural(event.upTo, "message")} into ${plural(event.lines, "summary line")}`);
      case "notice":
        return this.add({ kind: "notice", level: event.level, text: event.text });
      case "files":
        this.changeCount++;
        return this.add({ kind: "notice", level: "info", text: event.text, changes: event.changes });
      case "turn_end":
        return this.end(event);
      case "idle": {
        // Work can end with no `turn_end`: when the journal fails, or between the turns of a goal.
        const last = this.items.findLast((item) => item.kind !== "notice");
        const shown = last?.kind === "outcome" && last.status === event.status && last.reason === event.reason;
        return shown ? undefined : this.end(event);
      }
      default:
        return undefined;
    }
  }

  private message({ id, message, at }: SuiEvent & { type: "message" }): Item | undefined {
    if (message.role === "user") {
      if (!message.runtime) this.queued.shift();
      return this.add({
        kind: "user",
        id,
        text: message.text,
        images: message.images,
        runtime: message.runtime === true,
      });
    }
    if (message.role === "tool") {
      const item = this.changeCall(message.callId, { result: message, endedAt: at, output: "" });
      this.calls.delete(message.callId);
      if (this.turn) this.turn.calls++;
      if (message.details?.changes) this.changeCount++;
      return item;
    }
    const { text, reasoning = "", calls } = message;
    const whole: ReplyItem = { kind: "reply", text, reasoning, streaming: false, final: calls.length === 0 };
    const reply = this.draft ? Object.assign(this.draft, whole) : text || reasoning ? this.add(whole) : undefined;
    this.draft = undefined;
    for (const call of calls) this.calls.set(call.id, this.add<CallItem>({ kind: "call", call, output: "" }));
    return reply;
  }

  private end({ status, reason, at }: Outcome & { at: number }): Item {
    const { startedAt = at, requests = 0, calls = 0 } = this.turn ?? {};
    this.dropDraft();
    this.turn = undefined;
    this.retry = undefined;
    return this.add({ kind: "outcome", status, reason, ms: at - startedAt, requests, calls });
  }

  private changeCall(callId: string, change: Partial<CallItem>): Item | undefined {
    const item = this.calls.get(callId);
    return item && Object.assign(item, change);
  }

  private dropDraft(): void {
    const at = this.draft ? this.items.lastIndexOf(this.draft) : -1;
    if (at >= 0) this.items.splice(at, 1);
    this.draft = undefined;
  }

  private info(text: string): Item {
    return this.add({ kind: "notice", level: "info", text });
  }

  private add<T extends Item>(item: T): T {
    this.items.push(item);
    return item;
  }
}

const PAGE_MESSAGES = 100;

/** Puts the page of messages that precedes id `before` in front of a transcript. Returns the page's first id. */
export function loadEarlier(transcript: Transcript, journal: Journal, before: number): number {
  const { agent } = transcript;
  if (before === 0) return 0;
  // A page starts with a turn if one is near, and never parts a call from its result.
  const near = journal.messages(agent, before - PAGE_MESSAGES, before);
  const roles = (role: string): number | undefined =>
    near.find(({ id, message }) => message.role === role && id < before - PAGE_MESSAGES / 2)?.id;
  let first = before <= PAGE_MESSAGES ? 0 : (roles("user") ?? roles("assistant") ?? before - PAGE_MESSAGES);
  while (first > 0 && journal.message(agent, first)?.message.role === "tool") first--;
  const startOf = (id: number): number | undefined => {
    const seq = journal.seqOf(agent, id);
    const [previous] = seq ? journal.events({ agent, before: seq, last: 1 }) : [];
    return previous?.type === "turn_start" ? previous.seq : seq;
  };
  const page = new Transcript(agent);
  const after = first ? (startOf(first) ?? 1) - 1 : 0;
  for (const event of journal.events({ agent, after, before: startOf(before) })) page.apply(event);
  transcript.items.unshift(...page.items);
  transcript.contextTokens ??= page.contextTokens;
  return first;
}

export const retryText = ({ attempt, waitMs, reason }: { attempt: number; waitMs: number; reason: string }): string =>
  `${reason}. Retry ${attempt}${waitMs ? ` in ${duration(waitMs)}` : ""}`;
