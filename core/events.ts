/** What comes out of a run. Every front end works from these events alone. */
import type { ApprovalRequest, Mode } from "./gate/access.ts";
import type { FileChange, Message, TodoItem } from "./messages.ts";
import type { RequestRecord } from "./model/usage.ts";

export interface Outcome {
  /** `unfinished`: a limit was reached. `stopped`: by the user or a signal. */
  status: "done" | "unfinished" | "failed" | "stopped";
  reason?: string;
}

/** Committed to the journal before anyone hears of them. Other layers add their own by declaration merging. */
export interface StoredEvents {
  /** The prompt's fixed part is new, for the given reasons; there are none in a chat's first epoch. */
  epoch: { epoch: number; causes: string[]; signature: string; profile: string; model: string; effort?: string };
  turn_start: object;
  message: { id: number; message: Message };
  /** One attempt at a model request, failed ones included. */
  request: RequestRecord;
  call_start: { callId: string; name: string };
  /** Messages before `upTo` are now sent as summary lines. */
  fold: { upTo: number; lines: number; excerpts: number; merged: boolean };
  todo: { items: TodoItem[] };
  goal: { text: string; until?: string; status: "active" | "met" | "halted"; reason?: string };
  /** Files were changed by something other than a file tool: a command, an undo or a redo. */
  files: { text: string; changes: FileChange[] };
  turn_end: Outcome;
}

/** Shown and forgotten. */
export interface LiveEvents {
  text_delta: { text: string };
  reasoning_delta: { text: string };
  /** The deltas since the last message are void, and the same request goes out again after `waitMs`. */
  retry: { attempt: number; waitMs: number; reason: string };
  /** The turn is about to fail for this reason. A front end may offer `continue` with `waitForPlan`, or another profile. */
  plan_limit: { profile: string; reason: string; resetsAt?: number };
  /** The latest output of a running call. It replaces the previous one. */
  call_output: { callId: string; text: string };
  approval: ApprovalRequest;
  approval_closed: { id: string };
  /** A message is waiting for the next gap between tool calls. */
  queued: { text: string };
  /** The latest such message was taken back. */
  unqueued: { text: string };
  mode: { mode: Mode };
  notice: { level: "info" | "warning" | "error"; text: string };
  /** The work that a command began is over, and the session takes a new one. */
  idle: Outcome;
}

type Tagged<Events> = { [Type in keyof Events]: { type: Type } & Events[Type] }[keyof Events];

export type StoredEvent = Tagged<StoredEvents>;
export type LiveEvent = Tagged<LiveEvents>;

export type JournalEvent = StoredEvent & { seq: number; at: number; agent: string };
export type SuiEvent = JournalEvent | (LiveEvent & { at: number; agent: string });

/** The agent that the user talks to. */
export const MAIN = "main";
