/** What sui adds to the Agent Client Protocol. Desktop may import this file, and nothing else of acp/. */
import type { AvailableCommand, ContentBlock } from "@agentclientprotocol/sdk";
import type { Option } from "../core/accounts/dialog.ts";
import type { ResumeRefused } from "../core/errors.ts";
import type { SuiEvent } from "../core/events.ts";
import type { ApprovalAnswer, Mode } from "../core/gate/access.ts";
import type { TodoItem } from "../core/messages.ts";
import type { ModelChoice } from "../core/model/profile.ts";
import type { Item } from "../core/transcript.ts";

/** Both sides send it as `_meta.sui` of `initialize`. It changes when an older peer would misread a message. */
export const EXTENSION_VERSION = 1;

/** After the first `_sui/alive`, this much silence means that the link is dead, and sui lets go of its chats. */
export const SILENCE_MS = 30_000;

/** Far above what a message may hold, so that one too large is refused with a reason, and the connection goes on. */
export const MAX_LINE_BYTES = 256 << 20;

export interface MissionView {
  task: string;
  phase: string;
  ended?: "done" | "unfinished" | "failed" | "stopped";
  tasks: { id: string; objective: string; status: string; statusText: string; gates: string[] }[];
  /** The checks of the merged result. */
  gates: string[];
  summary?: string;
}

export interface ChatState {
  title: string;
  mode: Mode;
  busy: boolean;
  /** `/continue` has something to take up. */
  unfinished: boolean;
  /** `otherEfforts` are in the provider's catalogue, but cannot be used. */
  model?: {
    profile: string;
    model: string;
    effort?: string;
    efforts: string[];
    otherEfforts?: string[];
    images: boolean;
  };
  usage: string;
  todo: TodoItem[];
  goal?: string;
  /** Whether `/undo` and `/redo` have something to do. */
  steps?: { undo: boolean; redo: boolean };
  /** The project brings something that waits for `/trust`. */
  untrusted?: boolean;
  mission?: MissionView;
}

export interface ModelGroup {
  profile: string;
  warning?: string;
  models: { model: string; label?: string; window: string; price: string; images: boolean }[];
}

/** The chat that a command leads to. An empty `id` stands for a new one. */
export interface Next {
  id: string;
  draft?: string;
  /** What was said in the chat that is left, and is still to be read. */
  said?: string;
}

export interface Question {
  /** Only a slash command's question has one. Its message is then a text to read, or empty. */
  title?: string;
  message: string;
  secret?: boolean;
  initial?: string;
  options?: Option[];
}

/** `data` of an error. */
export interface Refusal {
  why?: ResumeRefused["why"] | "no provider";
}

/** `_meta.sui` of `session/new` and `session/resume`. */
export interface OpenOptions {
  carry?: boolean;
  choice?: ModelChoice;
}

type InChat<More = object> = { sessionId: string } & More;

/** Client to agent: `[params, result]`. */
export interface Requests {
  /** As `session/prompt`, but it answers as soon as the message is taken or the command has run. */
  "_sui/send": [InChat<{ prompt: ContentBlock[] }>, object];
  "_sui/commands": [{ cwd: string }, { commands: AvailableCommand[] }];
  "_sui/approve": [InChat<{ id: string; answer: ApprovalAnswer }>, object];
  "_sui/model": [InChat<{ choice: ModelChoice }>, object];
  /** The page of the transcript before message `before`, or the latest page. */
  "_sui/history": [InChat<{ before?: number }>, { items: Item[]; first: number }];
  "_sui/image": [InChat<{ hash: string }>, { data: string }];
  "_sui/fork": [InChat<{ cwd: string }>, InChat];
  "_sui/models": [{ cwd: string; refresh?: boolean }, { groups: ModelGroup[] }];
  "_sui/sign_in": [{ cwd: string }, { profile: string }];
  "_sui/folders": [{ path: string }, { path: string; parent?: string; folders: string[] }];
}

/** Agent to client. A client that gets these gets no `session/update` and no permission requests. */
export interface Notifications {
  "_sui/event": InChat<{ event: SuiEvent }>;
  "_sui/state": InChat<{ state: ChatState }>;
  "_sui/next": InChat<{ next: Next }>;
  /** During a sign-in. Like a command, it sends each `Question` as the request `_sui/ask`. */
  "_sui/tell": { text: string; url?: string; code?: string };
}
