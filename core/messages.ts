/** The chat as it is stored: the same for every provider. */

/** An image in the journal's blobs. */
export interface ImageRef {
  hash: string;
  mime: string;
}

export interface UserMessage {
  role: "user";
  text: string;
  images?: ImageRef[];
  /** Facts from the runtime, such as the date and the mode. They are sent ahead of the text. */
  context?: string;
  /** Set when sui wrote the text, so that it is never quoted as the user's words. */
  runtime?: true;
  /** Why the turn before it failed, for the record that outlives a fold. */
  afterFailure?: string;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Always the JSON text of an object, since servers refuse a history that holds anything else. */
  args: string;
  /** What the model really sent, when that was not a JSON object. */
  malformed?: string;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  /** Reasoning as shown to the user. */
  reasoning?: string;
  calls: ToolCall[];
  /** A blob of what only `source`, the model that wrote it, can take back: signed or encrypted reasoning. */
  replay?: { source: string; hash: string; bytes: number };
}

/** `unknown`: it started, and sui died before the result was saved. `not_run`: it never started. */
export type CallStatus = "ok" | "error" | "denied" | "stopped" | "unknown" | "not_run";

export interface TodoItem {
  text: string;
  status: "pending" | "in_progress" | "done";
}

export interface FileChange {
  path: string;
  /** A unified diff. A very large one ends in a note that says so. */
  diff: string;
  added: number;
  removed: number;
  /** For a file that was replaced whole: the blob of its earlier bytes, unless they hold a secret. */
  before?: string;
  created?: true;
}

/** What a call did, for front ends and for the runtime's own record. A tool adds its fields by merging. */
export interface Details {
  /** A few words for the activity line, such as "120 lines". */
  summary?: string;
  read?: string[];
  changes?: FileChange[];
  command?: { text: string; exit: number | null; sandboxed: boolean };
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  status: CallStatus;
  text: string;
  images?: ImageRef[];
  details?: Details;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

/** A message with its place in the chat. Ids count from 0. */
export interface Entry {
  id: number;
  at: number;
  message: Message;
}

/** All that a message says, as `recall` returns it. */
export function fullText(message: Message): string {
  if (message.role !== "assistant") return message.text;
  const calls = message.calls.map((call) => `${call.name} ${call.malformed ?? call.args}`);
  return (message.text ? [message.text, ...calls] : calls).join("\n");
}

export function speaker(message: Message): string {
  if (message.role === "tool") return message.status === "ok" ? message.name : `${message.name} (${message.status})`;
  if (message.role === "assistant") return "you";
  return message.runtime ? "runtime" : "user";
}
