/** The brief: what must survive a fold word for word. It is written with no model call. */
import type { Message, TodoItem } from "../messages.ts";
import { byteLength, clip } from "../util/text.ts";
import type { ChatRecord, Recent } from "./record.ts";
import type { View } from "./view.ts";

export interface BriefInput {
  record: ChatRecord;
  /** Messages before this id are folded. */
  upTo: number;
  /** The id of the message that began the open task. */
  taskStart: number;
  /** The view that the brief follows. */
  view: View;
  situation?: string;
  todo: TodoItem[];
  goal?: string;
  message(id: number): Message | undefined;
}

const USER_BYTES = 16 << 10;
const REPLY_BYTES = 16 << 10;

/** Head and tail of message `id`, with the way to the rest. */
export const clipMessage = (text: string, id: number, max: number): string =>
  clip(text, max, (bytes) => `\n[${bytes} bytes left out; recall {"action":"open","id":${id},"n":1}]\n`);

export function todoText(items: TodoItem[]): string {
  return items
    .map(({ text, status }) => `[${{ pending: " ", in_progress: ">", done: "x" }[status]}] ${text}`)
    .join("\n");
}

/** At most `max` bytes. The open task has the first claim on them. */
export function writeBrief(input: BriefInput, max: number): string {
  const { record, upTo, taskStart } = input;
  const intro = `<brief>\nAs of message ${upTo - 1}. The messages that follow are newer.\n`;
  let left = max - byteLength(`${intro}</brief>`);
  const take = (text: string, share = 1): string => {
    const fitted = left * share < 40 || !text ? "" : `${clip(text, Math.floor(left * share) - 1)}\n`;
    left -= byteLength(fitted);
    return fitted;
  };
  const quote = (tag: string, id: number, status: string, limit: number): string => {
    const [open, close] = [`<${tag} id="${id}"${status && ` status="${status}"`}>`, `</${tag}>`];
    const room = Math.floor(limit) - open.length - close.length - 1;
    return take(open + clipMessage(input.message(id)?.text ?? "", id, room) + close);
  };
  const list = (title: string, { items, dropped }: Recent, separator: string): string =>
    take(
      items.length
        ? `${title}${dropped ? ` (${dropped} older left out)` : ""}:${separator}${items.join(separator)}`
        : "",
      0.3,
    );

  const context = take(input.situation ?? "", 0.25);
  const open = record.requests.filter(({ id }) => id >= taskStart);
  const before = left;
  const task = open.map(({ id }, i) => quote("user", id, "open task", left * (i === open.length - 1 ? 0.8 : 0.5)));
  const taskBytes = before - left;
  const goal = take(input.goal ? `Goal: ${input.goal}` : "", 0.3);
  const todo = take(input.todo.length ? `Todo list:\n${todoText(input.todo)}` : "", 0.3);
  const facts = [
    list("Files changed with the edit tools", record.changed, " "),
    list("Files you had read. Their text is gone from this prompt: read them again before you edit", record.read, " "),
    list("Latest commands and failures, by message id", record.commands, "\n"),
  ];
  // If the task is still in the tail, the reply before it is the last folded one, unless that is in the tail too.
  const answers = open.length ? open[0]?.after : taskStart === upTo ? record.lastReply : undefined;
  const reply =
    answers === undefined
      ? ""
      : quote("you", answers, "your reply before the open task", Math.min(REPLY_BYTES, left / 2));

  // A short message that is still a line of its own is in the view word for word, and is not sent twice.
  const leaves = new Map(input.view.flat().flatMap(({ id, n, text }) => (n === 1 ? [[id, text]] : [])));
  const inView = (id: number): boolean => leaves.has(id) && leaves.get(id) === `user: ${input.message(id)?.text}`;
  const past = record.requests.filter(({ id }) => id < taskStart);
  const finished = past.findLast((request) => request.finished);
  const closing = finished ? take(`The user's requests up to message ${finished.id} are finished.`) : "";
  const earlier: string[] = [];
  const floor = left - Math.min(left, USER_BYTES - Math.min(taskBytes, USER_BYTES / 2));
  for (const { id, finished } of past.reverse()) {
    if (left - floor < 200) break;
    if (finished && inView(id)) continue;
    earlier.unshift(quote("user", id, finished ? "" : "earlier", Math.min(left - floor, USER_BYTES / 2)));
  }
  return [intro, context, ...facts, closing, ...earlier, reply, ...task, goal, todo, "</brief>"].join("");
}
