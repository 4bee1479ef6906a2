import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import { byteLength, oneLine, plural } from "../../../core/util/text.ts";
import { globMatcher } from "./glob.ts";
import { languageOf } from "./languages.ts";
import { literalPattern, matches } from "./matcher.ts";
import type { Definition } from "./outline.ts";
import { WORKERS } from "./pool.ts";
import { IGNORED_HINT, isSideline, Scan, showPath } from "./scan.ts";
import { bareName } from "./terms.ts";

interface Query {
  query?: string;
  path?: string;
  limit?: number;
  offset?: number;
}

const MAX_ROWS = 200;
const ROW_BYTES = 22_000;
const NAME_BYTES = 16_000;
const FOLDERS = 30;

const limitOf = ({ limit = 50 }: Query): number => Math.min(limit, MAX_ROWS);

/** The rows of one page, and how to get the next. */
function pageOf<Row>(rows: Row[], args: Query, size: (row: Row) => number): [Row[], string] {
  const { offset = 0 } = args;
  let room = ROW_BYTES;
  const fits = (row: Row): boolean => {
    room -= size(row);
    return room >= 0;
  };
  const page = rows.slice(offset, offset + limitOf(args)).filter(fits);
  const end = offset + page.length;
  return [page, end < rows.length ? ` Go on with offset ${end}.` : ""];
}

/** Where the files of a sorted list are, by the first folder in which they differ. */
function byFolder(files: string[]): string {
  const [first = "", last = ""] = [files[0], files.at(-1)];
  let common = 0;
  while (common < first.length && first[common] === last[common]) common++;
  const from = first.slice(0, common).lastIndexOf("/") + 1;
  const groups = Map.groupBy(files, (file) => file.slice(0, file.indexOf("/", from) + 1));
  groups.delete("");
  const largest = [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, FOLDERS);
  const counts = largest.map(([folder, inside]) => `${oneLine(folder, 60)} ${inside.length}`);
  return counts.length ? ` By folder: ${counts.join(", ")}${groups.size > FOLDERS ? ", …" : ""}.` : "";
}

export function files(args: Query, context: ToolContext): Promise<ToolResult> {
  const { query = "", path } = args;
  const { root } = context.agent.workspace;
  const pattern = literalPattern(query.replace(`${root}/`, "").replace(/^\.\//, ""), { ignoreCase: true });
  const glob = /[*?]|\{.*,.*\}/.test(query) ? globMatcher(query.toLowerCase(), root.toLowerCase()) : undefined;
  const wanted = (file: string): boolean => (glob ? glob(file.toLowerCase()) : matches(file, pattern));
  return Scan.run(context, { path, wanted }, async (scan) => {
    const all = (await Array.fromAsync(scan.files())).flat().sort();
    const [page, more] = pageOf(all, args, (file) => byteLength(showPath(file)) + 1);
    const summary = plural(all.length, "file");
    const whole = `${summary}.${all.length ? "" : IGNORED_HINT}`;
    const footer = scan.footer(more ? `${page.length} of ${summary}.${more}${byFolder(all)}` : whole);
    return { text: [...page.map(showPath), footer].join("\n"), details: { summary, truncated: more !== "" } };
  });
}

interface Row {
  path: string;
  text: string;
  /** Higher first. */
  rank: number;
}

const rowOf = ({ start, end, kind, name, owner }: Definition): string =>
  `${start}-${end} ${kind} ${oneLine(owner ? `${owner}.${name}` : name, NAME_BYTES)}`;

const KEYWORD = /^(?:class|def|enum|fn|func|function|interface|struct|trait|type) +/;

/** `Owner.name`, as rows show it, or as a language writes it: `a::B::c`, `B#c`, `(*B).c`, `def c`, `c()`. */
function nameIn(query: string): { name: string; owner?: string } {
  const written = query.replace(KEYWORD, "").replace(/(?<!operator)\(\)$/, "");
  const parts = written.replace(/^\(\*?(\w+)\)/, "$1").split(/\.|::|(?<=\w)#/);
  if (!parts.every((part) => /^#?[\w$]+[?!]?$/.test(part))) return { name: bareName(query) };
  return { name: bareName(parts.at(-1) ?? ""), owner: parts.at(-2) };
}

export function symbols(args: Query, context: ToolContext): Promise<ToolResult> {
  const { path, offset = 0 } = args;
  const limit = limitOf(args);
  // Any part of a name matches as it is, so stars around it add nothing.
  const query = args.query?.trim().replace(/^\.?\*+|(?<!operator)\.?\*+$/g, "") ?? "";
  if (/\w(?:\.?\*|\|)\w/.test(query))
    throw new SuiError('query is plain text. For a pattern, use code_context with action "regex".');
  const { name, owner } = nameIn(query);
  const whole = literalPattern(query, { ignoreCase: true });
  const part = literalPattern(name, { ignoreCase: true });
  const member = literalPattern(`${owner}.${name}`, { ignoreCase: true });
  /** What no type holds goes by its module: the name of its file or of a folder. */
  const isOwned = (one: Definition, file: string): boolean =>
    !owner ||
    matches(`${one.owner}.${bareName(one.name)}`.replaceAll("::", "."), member) ||
    (!one.owner && one.name === name && file.split(/[/.]/).includes(owner));
  /** On the scale of DEFINES, so that a file's hint is the most that its rows can reach. */
  const rankOf = (one: Definition, file: string): number | undefined => {
    const named = query && matches(one.name, part) && isOwned(one, file);
    if (named) return bareName(one.name) === name ? 3 : bareName(one.name).length === name.length ? 2 : 1;
    return matches(file, whole) ? 0 : undefined;
  };

  return Scan.run(context, { path }, async (scan) => {
    const hints = new Map<string, number>();
    const choose = (batch: string[]): string[] =>
      batch.filter((file) => {
        const known = languageOf(file) !== undefined;
        if (!known) scan.note("unsupported", file);
        else if (matches(file, whole)) hints.set(file, 0);
        return known;
      });
    if (!query) for await (const batch of scan.files()) choose(batch);
    for (const { path: file, defines } of query ? await scan.sift({ patterns: [part], names: [name] }, choose) : []) {
      if (defines[0]) hints.set(file, defines[0]);
    }
    const weigh = (file: string, rank: number): number => rank * 2 + (query && isSideline(file) ? 0 : 1);
    const queue = [...hints].map(([file, hint]) => ({ path: file, rank: weigh(file, hint) })).sort(byRank);

    // Files are parsed best first, and only until none of the rest could get onto the page.
    const rows: Row[] = [];
    const isSettled = (): boolean => {
      const [last, next] = [rows.sort(byRank)[offset + limit], queue[0]];
      // Out of time, it still parses enough to fill a page.
      return (
        !next || (scan.isCut && hints.size - queue.length > limit) || (last !== undefined && byRank(last, next) < 0)
      );
    };
    const parseSome = async (): Promise<void> => {
      while (!isSettled()) {
        const file = queue.shift()?.path ?? "";
        const found = await scan.about(file, scan.pool.run("outlineOf", file));
        if (found?.problem) scan.note(found.problem, file);
        for (const one of found?.definitions ?? []) {
          const rank = rankOf(one, file);
          if (rank !== undefined) rows.push({ path: file, text: rowOf(one), rank: weigh(file, rank) });
        }
      }
    };
    await Promise.all(Array.from({ length: WORKERS }, parseSome));

    const [page, more] = pageOf(rows.sort(byRank), args, (row) => byteLength(row.path + row.text) + 4);
    const lines = page.map((row, i) => (row.path === page[i - 1]?.path ? "" : `${showPath(row.path)}\n`) + row.text);
    const summary = `${queue.length ? "at least " : ""}${plural(rows.length, "symbol")}`;
    const rest = queue.length ? ` ${plural(queue.length, "more file")} may have some.` : "";
    const hint = owner && !rows.length && !languageOf(query) ? ` Try ${name} alone.` : "";
    const footer = scan.footer(`${more ? `${page.length} of ` : ""}${summary}.${rest}${more}${hint}`);
    const details = { summary, truncated: Boolean(more || rest), unsupported_files: scan.count("unsupported") };
    return { text: [...lines, footer].join("\n"), details };
  });
}

const byRank = (a: Omit<Row, "text">, b: Omit<Row, "text">): number =>
  b.rank - a.rank || (a.path === b.path ? 0 : a.path < b.path ? -1 : 1);
