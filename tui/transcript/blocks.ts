/** The transcript as blocks: one for each message, and one for each run of tool calls. */
import type { CallItem, Item, ReplyItem } from "../../core/transcript.ts";
import { oneLine, plural } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import type { Clock } from "../slime/clock.ts";
import { cut, fit, hang, linked, safe, safeLine, wrap } from "../style/text.ts";
import { fill, ink, inkFor, theme } from "../style/theme.ts";
import { callRows, changeRows, standsOut, verbOf } from "./calls.ts";
import { markdown, StreamedMarkdown } from "./markdown.ts";

/** Its first item names it. */
export type Block = [Item, ...Item[]];

export interface Look {
  width: number;
  open: boolean;
  reasoning: boolean;
  /** Its work is still going on. */
  live: boolean;
  clock: Clock;
}

const LIVE_CALLS = 6;
const USER_LINES = 16;
/** A skill that was called as a command. Its text would push the user's own words out of sight. */
const SKILL = /^<skill name="([^"\n]+)">\n[\s\S]*?\n<\/skill>(?:\nIts files are in .*)?/;
const MAX_MARKDOWN = 300_000;

const isSilent = (item: Item): item is ReplyItem => item.kind === "reply" && !item.text.trim();
const isActivity = (item: Item): boolean => isSilent(item) || (item.kind === "call" && !item.byUser);

export function blocksOf(items: Item[]): Block[] {
  const blocks: Block[] = [];
  for (const item of items) {
    const last = blocks.at(-1);
    if (last && isActivity(last[0]) && isActivity(item)) last.push(item);
    else blocks.push([item]);
  }
  return blocks;
}

const painted = new WeakMap<Item, { stamp: string; rows: string[] }>();
const streams = new WeakMap<Item, { stamp: string; text: StreamedMarkdown }>();

function streamed(item: ReplyItem, width: number): string[] {
  const stamp = `${width} ${theme.id}`;
  if (streams.get(item)?.stamp !== stamp) streams.set(item, { stamp, text: new StreamedMarkdown(width) });
  return streams.get(item)?.text.render(item.text) ?? [];
}

function replyRows(item: ReplyItem, { width, reasoning }: Look): string[] {
  const { text, streaming } = item;
  // While it streams, the end of the reasoning is what is being read.
  const thought = reasoning ? item.reasoning.slice(streaming ? -4000 : 0).trim() : "";
  const thoughts = thought
    ? wrap(safe(thought), width - 2).map((line) => ink.violet("┊ ") + ink.dim(ink.italic(line)))
    : [];
  if (!text.trim()) return thoughts;
  const said = streaming
    ? streamed(item, width - 2)
    : text.length > MAX_MARKDOWN
      ? wrap(safe(text), width - 2)
      : markdown(text, width - 2);
  if (!streaming) streams.delete(item);
  return [...thoughts, ...(thought ? [""] : []), ...hang(said, ink.accent("● "))];
}

function userRows({ text, images, runtime }: Item & { kind: "user" }, { width, open }: Look): string[] {
  if (runtime && !open) return [ink.dim(cut(`↻ ${safeLine(oneLine(text, 400))}`, width))];
  const shown = open ? text : text.replace(SKILL, "/$1").slice(0, USER_LINES * 2 * width);
  const lines = wrap(safe(shown).trim(), width - 3);
  const more = !open && lines.length > USER_LINES + 1 && ink.dim(`… ${plural(text.length, "character")} in all`);
  const all = [
    ...(more ? [...lines.slice(0, USER_LINES), more] : lines),
    ...(images ? [ink.violet(`▣ ${plural(images.length, "image")}`)] : []),
  ];
  return hang(all, ink.accent(runtime ? "↻ " : "❯ ")).map((line) =>
    fill.panel(fit(theme.filled ? line : ink.bold(line), width)),
  );
}

function outcomeRows({ status, reason, ms, requests, calls }: Item & { kind: "outcome" }, width: number): string[] {
  const counts = [requests && plural(requests, "request"), calls && plural(calls, "tool"), ms && duration(ms)].filter(
    Boolean,
  );
  // "Finished" says that the model stopped, not that its work is right.
  const [paint, word] = (
    {
      done: [ink.dim, "Finished"],
      stopped: [ink.warn, "Stopped"],
      unfinished: [ink.warn, "Unfinished"],
      failed: [ink.bad, "Failed"],
    } as const
  )[status];
  const why = reason && reason !== "Stopped by the user." ? wrap(linked(reason), width - 2).map(paint) : [];
  return hang(
    [cut(paint(word) + ink.dim(counts.map((part) => ` · ${part}`).join("")), width - 2), ...why],
    status === "done" ? ink.faint("◆ ") : paint("◆ "),
  );
}

function paintItem(item: Item, look: Look): string[] {
  const { width, open, clock } = look;
  switch (item.kind) {
    case "user":
      return userRows(item, look);
    case "reply":
      return replyRows(item, look);
    case "call":
      return callRows(item, width, open, clock);
    case "outcome":
      return outcomeRows(item, width);
    case "notice": {
      const paint = inkFor(item.level);
      const diffs = open ? changeRows(item.changes ?? [], width - 2, 200, true) : [];
      return hang(
        [...wrap(linked(item.text), width - 2).map(paint), ...diffs],
        paint(item.level === "info" ? "· " : "! "),
      );
    }
  }
}

/** An item that has stopped changing is painted once for each look. */
function itemRows(item: Item, look: Look): string[] {
  if ((item.kind === "call" && !item.result) || (item.kind === "reply" && item.streaming)) return paintItem(item, look);
  const stamp = `${look.width} ${look.open} ${look.reasoning} ${theme.id}`;
  if (painted.get(item)?.stamp !== stamp) painted.set(item, { stamp, rows: paintItem(item, look) });
  return painted.get(item)?.rows ?? [];
}

function summaryRow(calls: CallItem[], { width, open }: Look): string {
  const ms = (calls.at(-1)?.endedAt ?? 0) - (calls[0]?.startedAt ?? Number.POSITIVE_INFINITY);
  const kinds = [...Map.groupBy(calls, verbOf)].map(
    ([verb, { length }]) => safeLine(verb) + (length > 1 ? ` ×${length}` : ""),
  );
  const parts = [plural(calls.length, "tool"), kinds.join(", "), ms >= 1000 && duration(ms)].filter(Boolean);
  return cut(`${ink.accent(open ? "▾" : "▸")} ${ink.dim(parts.join(" · "))}`, width);
}

/** Finished activity folds to one line. Edits and failures stay in sight. */
export function blockRows(block: Block, look: Look): string[] {
  const calls = block.filter((item) => item.kind === "call");
  const recent = new Set(calls.filter(({ result }) => result).slice(look.live ? -LIVE_CALLS : calls.length));
  // A failure that was mended must not be the last word on screen.
  const commands = calls.filter(({ result }) => result?.details?.command);
  if (commands.some(standsOut)) recent.add(commands.at(-1) as CallItem);
  const folds = (item: Item): boolean => item.kind === "call" && !standsOut(item) && !recent.has(item);
  if (calls.length < 2 || !calls.some(folds))
    return block.length === 1 ? itemRows(block[0], look) : block.flatMap((item) => itemRows(item, look));
  return [summaryRow(calls, look), ...block.flatMap((item) => (look.open || !folds(item) ? itemRows(item, look) : []))];
}
