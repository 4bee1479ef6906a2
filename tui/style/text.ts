/** Measuring and shaping painted text. Widths are in terminal cells. */
import { homeDir } from "../../core/paths.ts";
import { printable } from "../../core/util/text.ts";
import { BREAK, joint, link } from "./marks.ts";
import { ink } from "./theme.ts";

export const widthOf = (text: string): number => Bun.stringWidth(text);

export const spaces = (count: number): string => " ".repeat(Math.max(0, count));

export const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

export const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** Outside text, made safe to paint. All text from users, models, tools and files goes through this or `safeLine`. */
export const safe = (text: string): string => printable(text).replaceAll("\t", "    ");

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are colours; 8 would hide text, and is shown
const COLOR = /\x1b\[(?!8m)[\d;]*m/g;

/** A program's output, less its colours. A progress bar rewrites its line, of which only the last state says anything. */
export const safeOutput = (text: string): string =>
  text
    .split("\n")
    .map((line) => safe((line.trimEnd().split("\r").at(-1) ?? "").replace(COLOR, "")))
    .join("\n");

export const safeLine = (text: string): string => safe(text).replaceAll("\n", "␊");

export function cut(text: string, width: number, ellipsis = "…"): string {
  if (widthOf(text) <= width) return text;
  if (width < 1) return "";
  const part = Bun.sliceAnsi(text, 0, width, ellipsis);
  // A wide character that starts in the last cell is kept whole.
  return widthOf(part) <= width ? part : Bun.sliceAnsi(text, 0, width - 1, ellipsis);
}

/** Exactly `width` cells. */
export function fit(text: string, width: number): string {
  const part = cut(text, width);
  return part + spaces(width - widthOf(part));
}

export const center = (text: string, width: number): string => spaces((width - widthOf(text)) >> 1) + cut(text, width);

/** `left` and `right` at the two ends of a line. `left` gives way first. */
export const spread = (left: string, right: string, width: number): string =>
  right ? cut(`${fit(left, width - widthOf(right) - 1)} ${right}`, width) : fit(left, width);

/** Parts of a grapheme, which Bun's wrapping would cut off it, or count a cell short. */
const JOINING = /[\p{M}\p{RI}\p{Emoji_Modifier}\u200d]/u;
/** Slicing row by row takes quadratic time, so a longer stretch is first cut into pieces of this many cells. */
const PIECE = 4000;

function sliced(text: string, width: number): string[] {
  const rows: string[] = [];
  for (let rest = text; ; ) {
    const head = cut(rest, width, "");
    if (head === rest || !widthOf(head)) return [...rows, rest];
    rows.push(head);
    rest = Bun.sliceAnsi(rest, widthOf(head));
  }
}

function rowsOf(line: string, width: number, words: boolean): string[] {
  const split = (text: string, cells: number, hard: boolean): string[] =>
    Bun.wrapAnsi(text, cells, { hard, wordWrap: words, trim: words }).split("\n");
  if (!JOINING.test(line)) return split(line, width, true);
  const long = words ? split(line, width, false) : [line];
  return long
    .flatMap((row) => (widthOf(row) > PIECE ? split(row, PIECE, true) : row))
    .flatMap((row) => sliced(row, width));
}

/** One line as several rows, marked so that a selection can join them again. */
function broken(line: string, width: number, words: boolean): string[] {
  const rows = rowsOf(line, width, words);
  const plain = Bun.stripANSI(line);
  let at = 0;
  return rows.map((row, y) => {
    const from = at;
    while (words && plain[at] === " ") at++;
    const start = y ? joint(spaces(at - from)) : "";
    at += Bun.stripANSI(row).length;
    return start + row + (y < rows.length - 1 ? BREAK : "");
  });
}

/** Prose, broken between words. Each line keeps its indentation. */
export const wrap = (text: string, width: number): string[] =>
  text.split("\n").flatMap((line) => {
    if (widthOf(line) <= width) return line;
    const indent = spaces(Math.min(line.length - line.trimStart().length, width >> 1));
    return broken(line, Math.max(2, width - indent.length), true).map((row) => indent + row);
  });

/** Code, broken at the edge with every space kept. */
export const chop = (text: string, width: number): string[] =>
  text.split("\n").flatMap((line) => (widthOf(line) <= width ? line : broken(line, Math.max(2, width), false)));

/** Outside text, made safe, with its web addresses as links. */
export const linked = (text: string): string =>
  safe(text).replace(/https?:\/\/[!#-&(-;=?-_a-~]*[\w/=#&%+-]/g, (url) => link(ink.underline(url), url));

/** Puts `first` before the first line, and `rest` before the others. */
export const hang = (lines: string[], first: string, rest = spaces(widthOf(first))): string[] =>
  lines.map((line, index) => (index ? rest : first) + line);

/** Keys and what they do, such as "enter pick · esc close". */
export const hints = (...pairs: [key: string, what: string][]): string =>
  pairs.map(([key, what]) => `${ink.text(key)} ${ink.dim(what)}`).join(ink.faint(" · "));

export const shortPath = (path: string): string =>
  safeLine(`${path}/`.startsWith(`${homeDir()}/`) ? `~${path.slice(homeDir().length)}` : path);
