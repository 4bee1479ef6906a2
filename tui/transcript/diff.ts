/** Unified diffs as painted rows, with line numbers and syntax colours. */
import type { FileChange } from "../../core/messages.ts";
import { linesOf, plural, sum } from "../../core/util/text.ts";
import { chop, fit, safe, spaces, widthOf } from "../style/text.ts";
import { fill, ink, type Paint, theme } from "../style/theme.ts";
import { highlight } from "./highlight.ts";

/** Past this many characters, syntax colours would hold up a frame. */
const MAX_COLORED = 50_000;

type Counts = Pick<FileChange, "added" | "removed">;
type Line = { sign: string; number?: number; text: string };

export function changeCounts(...changes: Counts[]): string {
  const [added, removed] = [sum(changes.map((one) => one.added)), sum(changes.map((one) => one.removed))];
  return [added && ink.good(`+${added}`), removed && ink.bad(`-${removed}`)].filter(Boolean).join(" ");
}

/** The lines of the hunk that starts at `at`: by the header's counts, since a removed line can look like a header. */
function hunkAt(lines: string[], at: number, [old = 0, oldLeft = 0, next = 0, nextLeft = 0]: number[]): Line[] {
  const body: Line[] = [];
  while (at < lines.length && (oldLeft > 0 || nextLeft > 0 || lines[at]?.startsWith("\\"))) {
    const text = lines[at++] ?? "";
    const sign = text[0] ?? " ";
    if (!" +-".includes(sign)) body.push({ sign: " ", text: text.replace(/^\\ /, "") });
    else body.push({ sign, number: sign === "-" ? old : next, text: text.slice(1) });
    if (sign === " " || sign === "-") [old, oldLeft] = [old + 1, oldLeft - 1];
    if (sign === " " || sign === "+") [next, nextLeft] = [next + 1, nextLeft - 1];
  }
  return body;
}

/** Each changed line with the one that took its place, where a run of lines is replaced by as many. */
function pairsIn(body: Line[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const signs = body.map(({ sign }) => sign).join("");
  for (const { index, 0: run } of signs.matchAll(/-+\+*/g)) {
    const count = run.indexOf("+");
    if (count * 2 !== run.length) continue;
    for (let at = index; at < index + count; at++) pairs.set(at, at + count).set(at + count, at);
  }
  return pairs;
}

/** Marks the words in which a line differs from `other`, unless the two have little in common. */
function withChange(painted: string, text: string, other: string, mark: Paint): string {
  const [own = [], its = []] = [text, other].map((line) => safe(line).match(/[\p{L}\p{M}\p{N}_]+|./gsu) ?? []);
  let [start, end] = [0, 0];
  const shorter = Math.min(own.length, its.length);
  while (start < shorter && own[start] === its[start]) start++;
  while (start + end < shorter && own.at(-1 - end) === its.at(-1 - end)) end++;
  const [before, after] = [own.slice(0, start).join(""), own.slice(own.length - end).join("")];
  if ((before + after).trim().length * 3 < Math.max(text.trim().length, other.trim().length)) return painted;
  const [from, to] = [widthOf(before), widthOf(own.slice(0, own.length - end).join(""))];
  return Bun.sliceAnsi(painted, 0, from) + mark(Bun.sliceAnsi(painted, from, to)) + Bun.sliceAnsi(painted, to);
}

/** Without a `language`, no time is spent on colouring the code or marking its words. */
function hunkRows(body: Line[], language: string | undefined, digits: number, width: number): string[] {
  const code = highlight(body.map(({ text }) => text).join("\n"), theme.filled ? language : "");
  const pairs = pairsIn(language === undefined ? [] : body);
  return body.flatMap(({ sign, number, text }, index) => {
    const [paint = String, back = String, mark = String] =
      { "+": [ink.good, fill.added, fill.addedWords], "-": [ink.bad, fill.removed, fill.removedWords] }[sign] ?? [];
    const line = number === undefined ? ink.dim(safe(text)) : (code[index] ?? "");
    const other = body[pairs.get(index) ?? -1];
    const content = other ? withChange(line, text, other.text, mark) : line;
    return chop(content, width - digits - 3).map((part, y) => {
      const gutter = `${ink.dim(String(y ? "" : (number ?? "")).padStart(digits))} ${paint(sign)} `;
      return back(fit(gutter + (theme.filled ? part : paint(part)), width));
    });
  });
}

/** Rows for one or more diffs. Any line that is not part of a hunk is shown too. */
export function diffRows(diff: string, width: number): string[] {
  const lines = linesOf(diff);
  const several = (diff.match(/^--- .*\n\+\+\+ /gm)?.length ?? 0) > 1;
  const highest = diff
    .matchAll(/^@@ -(\d+),(\d+) \+(\d+),(\d+)/gm)
    .reduce((most, [, a, b, c, d]) => Math.max(most, Number(a) + Number(b), Number(c) + Number(d)), 1);
  const digits = String(highest).length + 1;
  const colored = diff.length <= MAX_COLORED;
  const parts: string[][] = [];
  let [at, language, hunks] = [0, "", 0];
  while (at < lines.length) {
    const line = lines[at++] ?? "";
    const header = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@/.exec(line)?.slice(1).map(Number);
    if (header) {
      const body = hunkAt(lines, at, header);
      at += body.length;
      if (hunks++) parts.push([ink.faint(`${spaces(digits - 1)}⋮`)]);
      parts.push(hunkRows(body, colored ? language : undefined, digits, width));
    } else if (line.startsWith("--- ") && lines[at]?.startsWith("+++ ")) {
      const name = lines[at++]?.replace(/^\+\+\+ (b\/)?/, "") ?? "";
      [language, hunks] = [name.split(/[./]/).at(-1) ?? "", 0];
      if (several) parts.push(chop(safe(name), width).map(ink.bold));
    } else parts.push(chop(safe(line), width).map(ink.dim));
  }
  return parts.flat();
}

/** The first `limit` lines of a diff, each cut to a few rows. */
export function diffExcerpt(diff: string, width: number, limit: number): string[] {
  const lines = linesOf(diff);
  const shown = lines
    .slice(0, limit + 3)
    .map((line) => (line.length > width * 3 ? `${line.slice(0, width * 3)}…` : line));
  const more = lines.length - shown.length;
  return [...diffRows(shown.join("\n"), width), ...(more ? [ink.dim(`… ${plural(more, "more line")}`)] : [])];
}
