/** Tool calls as rows: one line each, with a diff, live output or an excerpt under it. */
import type { FileChange } from "../../core/messages.ts";
import { type CallItem, callSummary, callTitle, callVerb } from "../../core/transcript.ts";
import { plural } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import type { Clock } from "../slime/clock.ts";
import { spinner } from "../slime/effects.ts";
import { chop, cut, hang, safe, safeLine, safeOutput, widthOf } from "../style/text.ts";
import { ink } from "../style/theme.ts";
import { changeCounts, diffExcerpt, diffRows } from "./diff.ts";
import { highlight } from "./highlight.ts";

const LINES = { live: 6, excerpt: 4, diff: 16, open: 30, openDiff: 200 };

export const verbOf = ({ call }: CallItem): string => callVerb(call);

/** It stays in sight when its group folds. */
export const standsOut = ({ result }: CallItem): boolean =>
  result?.status !== "ok" || Boolean(result.details?.changes?.length);

/** The first or last `count` lines of output, and how many were left out. */
function excerpt(text: string, width: number, count: number, end: "first" | "last"): string[] {
  const lines = text.trimEnd().split("\n");
  if (!lines.some(Boolean)) return [];
  const shown = end === "first" ? lines.slice(0, count) : lines.slice(-count);
  const rows = shown.flatMap((line) => chop(cut(safeOutput(line), width * 2), width));
  const more =
    lines.length > count ? [`… ${plural(lines.length - count, end === "first" ? "more line" : "earlier line")}`] : [];
  return (end === "first" ? [...rows, ...more] : [...more, ...rows]).map((line) => ink.faint("│ ") + ink.dim(line));
}

/** Without a `limit`, the whole of each diff. */
export function changeRows(changes: FileChange[], width: number, limit?: number, named = changes.length > 1): string[] {
  return changes.flatMap((change) => [
    ...(named ? [`${ink.bold(safeLine(change.path))} ${changeCounts(change)}`] : []),
    ...(limit ? diffExcerpt(change.diff, width, limit) : diffRows(change.diff, width)),
  ]);
}

function titleRow(item: CallItem, width: number, clock: Clock): string {
  const { result, startedAt, endedAt = clock.now } = item;
  const { status = "ok", details } = result ?? {};
  const paint = status === "ok" ? ink.good : status === "error" ? ink.bad : ink.warn;
  const running = startedAt === undefined ? ink.faint("○") : result ? "" : spinner(clock);
  const mark = result ? paint(status === "ok" ? "✓" : status === "error" ? "✗" : "⊘") : running;
  const ms = endedAt - (startedAt ?? endedAt);
  const [change, ...others] = details?.changes ?? [];
  const summary = safeLine(callSummary(item));
  const notes = [
    change && !others.length ? changeCounts(change) : (status === "ok" ? ink.dim : paint)(cut(summary, width >> 1)),
    ms >= 1000 && ink.dim(duration(result ? ms : ms - (ms % 1000))),
  ]
    .filter(Boolean)
    .join(ink.faint(" · "));
  const title =
    `${mark} ${ink.bold(safeLine(item.byUser ? "You ran" : verbOf(item)))} ${safeLine(callTitle(item.call))}`.trimEnd();
  return notes ? `${cut(title, width - widthOf(notes) - 2)}  ${notes}` : cut(title, width);
}

export function callRows(item: CallItem, width: number, open: boolean, clock: Clock): string[] {
  const { result, output, byUser } = item;
  const { changes = [], command } = result?.details ?? {};
  // What follows the exit status is advice for the model.
  const text = (command ? result?.text.replace(/\n?\[exit \d+\](?:\n\[.*\])*$/, "") : result?.text) ?? "";
  const end = command || byUser ? "last" : "first";
  const inner = width - 4;
  let body: string[] = [];
  if (!result) body = excerpt(output, inner, LINES.live, "last");
  else if (changes.length) body = changeRows(changes, width - 2, open ? LINES.openDiff : LINES.diff);
  else if (open || byUser) body = excerpt(text, inner, LINES.open, end);
  else if (result.status === "error" || result.status === "denied") body = excerpt(text, inner, LINES.excerpt, end);
  return [titleRow(item, width, clock), ...hang(body, "  ")];
}

/** All that a call was given and gave back. */
export function callDetails({ call, result, output }: CallItem, width: number): string[] {
  const given = Object.entries(JSON.parse(call.args)).flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return hang(
      highlight(text, name === "command" ? "bash" : "").flatMap((line) => chop(line, width - name.length - 2)),
      ink.dim(`${safeLine(name)}: `),
    );
  });
  const changes = changeRows(result?.details?.changes ?? [], width, undefined, true);
  return [...given, "", ...chop(safe(result?.text ?? output), width), ...changes];
}
