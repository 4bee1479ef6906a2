/** Which agent wrote a history, and where the agents keep theirs. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../errors.ts";
import { codexHome, expandHome, homeDir, ompHome, otherHome } from "../paths.ts";
import { entriesOf, statOf } from "../util/files.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import type { History, Reading } from "./history.ts";
import { parseRecord, readRecords, stringOf } from "./json-lines.ts";
import { pi } from "./pi.ts";
import { dayFiles, isUniiChat, isUniiExport, readUniiChat, readUniiExport } from "./unii.ts";

/** A history that can be imported. */
export interface Source {
  path: string;
  /** Who wrote it: "Claude Code", "Codex", "pi" or "unii". */
  agent: string;
  /** Where the chat took place, if it says. */
  cwd?: string;
  modifiedAt: number;
  /** Changes when its files do. */
  stamp: string;
  open(reading: Reading): History;
}

const FORMATS = [claudeCode, codex, pi];
/** A history shows its kind this near its start, so a large file of another kind is refused quickly. */
const START = { bytes: 32 << 20, records: 500 };
const LARGEST_EXPORT = 512 << 20;
const KINDS = "a history of Claude Code, Codex or pi (.jsonl), or a unii chat (a folder with main.index, or an export)";

async function identify(path: string): Promise<Source | undefined> {
  const source = (files: string[], known: Pick<Source, "agent" | "cwd" | "open">): Source => {
    const stats = files.map((file) => statSync(file));
    const stamp = Bun.hash(stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`).join()).toString(36);
    return { path, modifiedAt: Math.max(0, ...stats.map(({ mtimeMs }) => mtimeMs)), stamp, ...known };
  };
  if (isUniiChat(path)) {
    const meta = join(path, "meta.json");
    const cwd = statOf(meta) && stringOf(parseRecord(readFileSync(meta))?.cwd);
    const files = [...dayFiles(path, "main"), ...dayFiles(path, "tree")];
    return source(files, { agent: "unii", cwd, open: (reading) => readUniiChat(path, reading) });
  }
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  let seen = 0;
  for await (const [record] of readRecords(path, { bytes: 0, skipped: 0 }, START.bytes)) {
    for (const { agent, recognize, seeks, read } of FORMATS) {
      const known = recognize(record);
      if (!known || (seeks && path.endsWith(".zst"))) continue;
      const open = (reading: Reading): History => ({ size: stats.size * 2, messages: read(path, reading) });
      return source([path], { agent, ...known, open });
    }
    if (++seen === START.records) break;
  }
  const whole = /\.json$/i.test(path) && stats.size <= LARGEST_EXPORT && parseRecord(readFileSync(path));
  if (!whole || !isUniiExport(whole)) return undefined;
  return source([path], { agent: "unii", open: (reading) => readUniiExport(whole, reading) });
}

const childrenOf = (dir: string): string[] => entriesOf(dir).map(({ name }) => join(dir, name));

const descend = (dir: string, levels: number): string[] =>
  levels === 0 ? [dir] : childrenOf(dir).flatMap((child) => descend(child, levels - 1));

/** Oldest first. */
async function identifyAll(paths: string[]): Promise<Source[]> {
  const found: Source[] = [];
  for (const path of paths) {
    const wanted = /\.jsonl(?:\.zst)?$/i.test(path) || (isUniiChat(path) && !path.endsWith(".part"));
    // One that vanished or cannot be read must not hide the others.
    const source = wanted && (await identify(path).catch(() => undefined));
    if (source) found.push(source);
  }
  return found.sort((a, b) => a.modifiedAt - b.modifiedAt);
}

/** The history at `given`, or those directly in that folder. Anything else is refused. */
export async function sourcesAt(given: string): Promise<Source[]> {
  const typed = resolve(expandHome(given));
  if (!statOf(typed)) throw new UsageError(`${given} does not exist. Give ${KINDS}.`);
  const path = realpathSync(typed.endsWith("/main.index") ? dirname(typed) : typed);
  const itself = await identify(path);
  const sources = itself ? [itself] : await identifyAll(childrenOf(path));
  if (!sources.length) throw new UsageError(`${given} is not ${KINDS}.`);
  return sources;
}

/** The chats that other agents had in `cwd`, which is a real path. Oldest first. */
export async function findSources(cwd: string): Promise<Source[]> {
  const uniiHome = otherHome("UNII_DIR", ".unii");
  const piHomes = new Set([otherHome("PI_CODING_AGENT_DIR", ".pi/agent"), join(homeDir(), ".omp/agent"), ompHome()]);
  // Folder names are lossy, and each agent mangles them its own way: what counts is the path inside a history.
  const candidates = [
    descend(join(otherHome("CLAUDE_CONFIG_DIR", ".claude"), "projects"), 2),
    descend(join(codexHome(), "sessions"), 4),
    descend(join(codexHome(), "archived_sessions"), 1),
    ...[...piHomes].map((home) => descend(join(home, "sessions"), 2)),
    descend(join(uniiHome, "sessions"), 2),
  ];
  const sources = await identifyAll(candidates.flat());
  const here = sources.filter((source) => source.cwd && statOf(source.cwd) && realpathSync(source.cwd) === cwd);
  // A UniiChat server's chat took place in no directory.
  return here.length ? here : identifyAll([join(uniiHome, "users/1")]);
}
