/** The second pass of a search, in a worker: what to show of one file. */
import { resolve } from "node:path";
import type { Secrets } from "../../../core/secrets.ts";
import { sha256 } from "../../../core/util/hash.ts";
import { linesOf } from "../../../core/util/text.ts";
import { countLines, lineEnd, lineStart, skipLines } from "../../../core/workspace/lines.ts";
import { decodeText, readBytes, type TextFile } from "../../../core/workspace/text.ts";
import { maskedAhead } from "../change.ts";
import { languageOf } from "./languages.ts";
import { eachMatch, matches, type Pattern } from "./matcher.ts";
import { type Definition, type Outline, outline } from "./outline.ts";
import { tally } from "./tally.ts";
import { nameScore, type Terms } from "./terms.ts";

export interface Scope {
  root: string;
  secrets: Secrets;
}

export interface Line {
  number: number;
  text: string;
  /** Which lines stay when there is no room for all: lower first. */
  priority: number;
}

export interface Region {
  path: string;
  hash: string;
  definition?: Definition;
  start: number;
  end: number;
  lines: Line[];
  problem?: Outline["problem"];
  /** For each pattern, whether it occurs in the region. */
  covers: boolean[];
}

const LINE_CHARS = 400;
const WINDOW_LINES = 12;
/** More than any result has room for. */
const REACH_LINES = 1500;
const IMPORT_LINES = 12;
const LEAD_LINES = 30;
const LEADING = /^\s*(?:\/\/|\/\*|\*|#(?!\s*(?:include|define|endif|if|else))|@|\[[A-Z]|template\b)/;

/** A long line is shown around `column`, which counts from 0. */
function shorten(line: string, column = 0): string {
  if (line.length <= LINE_CHARS) return line;
  const from = Math.max(0, column - LINE_CHARS / 4);
  const part = line.slice(from, from + LINE_CHARS).toWellFormed();
  return `${part} [from column ${from + 1} of ${line.length}; read_file with column shows more]`;
}

function read(root: string, path: string): TextFile {
  const bytes = readBytes(resolve(root, path));
  tally.bytes_read += bytes.length;
  return decodeText(bytes, path);
}

export function outlineOf({ root }: Scope, path: string): Promise<Outline | undefined> {
  return outline(path, read(root, path).text);
}

/** The first `limit` matching lines, with priority 0, and the lines around them. A match in a secret shows as its mask. */
export function matchingLines(scope: Scope, path: string, pattern: Pattern, limit: number, context: number): Line[] {
  const { secrets, root } = scope;
  const { text: raw } = read(root, path);
  const text = maskedAhead(secrets, raw);
  const shown = new Map<number, Line>();
  // The latest matching line, and where it starts in each of the two texts.
  let [number, rawAt, at, found] = [1, 0, 0, 0];
  eachMatch(raw, pattern, true, (start, end) => {
    const passed = countLines(raw.slice(rawAt, lineStart(raw, start)));
    [number, rawAt, at] = [number + passed, lineStart(raw, start), skipLines(text, at, passed)];
    const span = Math.min(raw.slice(start, end).trimEnd().split("\n").length - 1, WINDOW_LINES);
    let near = Math.max(1, number - context);
    for (let from = skipLines(text, at, near - number); near <= number + span + context && from < text.length; near++) {
      const priority = Math.abs(near - number);
      if (priority < (shown.get(near)?.priority ?? Number.POSITIVE_INFINITY)) {
        const line = secrets.mask(text.slice(from, lineEnd(text, from)).replace(/\r?\n$/, ""));
        // A mask moves what follows it.
        const column = priority ? 0 : line.includes("[masked:") ? line.search(pattern.regex) : start - rawAt;
        shown.set(near, { number: near, text: shorten(line, column), priority });
      }
      from = lineEnd(text, from);
    }
    return ++found < limit;
  });
  return [...shown.values()];
}

const holds = ({ start, end }: Definition, line: number): boolean => start <= line && line <= end;

interface Opened {
  path: string;
  hash: string;
  all: string[];
  found: Outline | undefined;
}

/** Masked before any line is cut out of it, so that no part of a secret shows without what gives it away. */
async function openLines({ root, secrets }: Scope, path: string): Promise<Opened> {
  const { text, bytes } = read(root, path);
  const all = linesOf(secrets.maskKeepingLines(text));
  return { path, hash: sha256(bytes), all, found: await outline(path, text) };
}

function leadingLine(all: string[], start: number): number {
  let first = start;
  while (first > 1 && start - first < LEAD_LINES && LEADING.test(all[first - 2] ?? "")) first--;
  return first;
}

/** The definition with its comments and the headers of what holds it, or else a window around `focus`. */
function regionOf(file: Opened, focus: number, definition: Definition | undefined, patterns: Pattern[]): Region {
  const { path, hash, all, found } = file;
  const start = definition ? leadingLine(all, definition.top) : Math.max(1, focus - WINDOW_LINES);
  const end = Math.min(all.length, definition?.end ?? focus + WINDOW_LINES);
  const lines = new Map<number, Line>();
  const add = (number: number, priority: number): void => {
    const text = all[number - 1] ?? "";
    const columns = text.length > LINE_CHARS ? patterns.map(({ regex }) => text.search(regex)) : [];
    lines.set(number, { number, priority, text: shorten(text, Math.max(0, ...columns)) });
  };
  for (let number = Math.max(start, focus - REACH_LINES); number <= Math.min(end, focus + REACH_LINES); number++) {
    add(number, number < focus ? (focus - number) * 2 : number - focus);
  }
  for (const outer of found?.definitions ?? []) if (holds(outer, definition?.line ?? focus)) add(outer.line, 1);
  const body = [definition?.owner, ...all.slice(start - 1, end)].join("\n");
  const covers = patterns.map((pattern) => matches(body, pattern));
  // An error elsewhere in the file takes nothing from a definition that was found.
  const problem = definition ? undefined : found?.problem;
  return { path, hash, definition, start, end, lines: [...lines.values()], problem, covers };
}

/** The region around a known line, with the file's imports. */
export async function regionAt(scope: Scope, path: string, line: number): Promise<Region | { total: number }> {
  const file = await openLines(scope, path);
  if (line > file.all.length) return { total: file.all.length };
  const documented = (one: Definition): boolean => line <= one.end && leadingLine(file.all, one.top) <= line;
  const region = regionOf(file, line, file.found?.definitions.findLast(documented), []);
  const pattern = languageOf(path)?.imports;
  const above = file.all.slice(0, Math.min(region.start - 1, 200));
  const imports = above.flatMap((text, i) => (pattern?.test(text) ? { number: i + 1, text: shorten(text) } : []));
  region.lines.push(...imports.slice(0, IMPORT_LINES).map((one) => ({ ...one, priority: 100 })));
  return region;
}

/** The one region of a file that best answers a query. */
export async function bestRegion(scope: Scope, path: string, terms: Terms): Promise<Region> {
  const file = await openLines(scope, path);
  const { patterns, weights } = terms;
  const definitions = file.found?.definitions ?? [];
  const innermost: (Definition | undefined)[] = new Array(file.all.length + 1);
  for (const one of definitions) innermost.fill(one, one.start, one.end + 1);

  /** By definition, or by stretch of lines outside any. */
  const groups = new Map<Definition | number, { focus: number; most: number; terms: Set<number>; lines: number }>();
  for (const [i, text] of file.all.entries()) {
    const present = patterns.flatMap((pattern, term) => (matches(text, pattern) ? term : []));
    if (!present.length) continue;
    const key = innermost[i + 1] ?? Math.floor(i / WINDOW_LINES);
    const group = groups.get(key) ?? { focus: i + 1, most: 0, terms: new Set(), lines: 0 };
    groups.set(key, group);
    if (present.length > group.most) Object.assign(group, { focus: i + 1, most: present.length });
    for (const term of present) group.terms.add(term);
    group.lines++;
  }
  let best: { score: number; focus: number; definition?: Definition } = { score: 0, focus: 1 };
  for (const [key, group] of groups) {
    const definition = typeof key === "number" ? undefined : key;
    const named = nameScore(definition, terms);
    const covered = [...group.terms].reduce((total, term) => total + (weights[term] ?? 0), 0);
    const score = covered + 2 * named + (definition ? 0.05 : 0) + Math.min(group.lines, 10) / 1000;
    if (score > best.score)
      best = { score, definition, focus: definition && named > 0.3 ? definition.line : group.focus };
  }
  return regionOf(file, best.focus, best.definition, patterns);
}
