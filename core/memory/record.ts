/** What the runtime itself saw in the folded messages. No model writes it, so no summary can override it. */
import type { Entry } from "../messages.ts";
import { oneLine } from "../util/text.ts";

/** The newest items of a list, and how many older ones were let go. */
export interface Recent {
  items: string[];
  dropped: number;
}

export interface Request {
  id: number;
  /** The reply just before it, which it may be answering. */
  after?: number;
  finished?: true;
}

export interface ChatRecord {
  /** The user's latest messages. */
  requests: Request[];
  lastReply?: number;
  changed: Recent;
  read: Recent;
  commands: Recent;
}

const KEPT = { requests: 200, changed: 60, read: 30, commands: 12 };

export const emptyRecord = (): ChatRecord => ({
  requests: [],
  changed: { items: [], dropped: 0 },
  read: { items: [], dropped: 0 },
  commands: { items: [], dropped: 0 },
});

/** `taskStart` is the open task's message, which is never let go. */
export function extendRecord(before: ChatRecord, entries: Entry[], taskStart: number): ChatRecord {
  const record = structuredClone(before);
  const note = (list: "changed" | "read" | "commands", item: string): void => {
    const items = [...record[list].items.filter((other) => other !== item), item];
    record[list] = {
      items: items.slice(-KEPT[list]),
      dropped: record[list].dropped + Math.max(0, items.length - KEPT[list]),
    };
  };
  for (const { id, message } of entries) {
    if (message.role === "user" && !message.runtime) record.requests.push({ id, after: record.lastReply });
    if (message.role === "user" && message.afterFailure)
      note("commands", `${id}: the turn before failed: ${oneLine(message.afterFailure, 100)}`);
    if (message.role === "assistant" && message.calls.length === 0) {
      record.lastReply = id;
      for (const request of record.requests) request.finished = true;
    }
    if (message.role !== "tool") continue;
    const { changes = [], read = [], command } = message.details ?? {};
    for (const { path } of changes) note("changed", path);
    for (const path of read) note("read", path);
    if (command)
      note(
        "commands",
        `${id}: ${command.exit === null ? "no exit" : `exit ${command.exit}`}: ${oneLine(command.text, 100)}`,
      );
    else if (message.status === "unknown" || message.status === "denied")
      note("commands", `${id}: ${message.name} ${message.status}`);
  }
  record.requests = record.requests.filter(({ id }, i, all) => id === taskStart || i >= all.length - KEPT.requests);
  return record;
}
