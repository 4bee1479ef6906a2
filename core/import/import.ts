/** Makes a new chat of another agent's history. The source is only read, and no model is asked. */
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { TurnState } from "../agent/agent.ts";
import { Config } from "../config/config.ts";
import { SuiError } from "../errors.ts";
import { MAIN } from "../events.ts";
import { Journal } from "../journal/journal.ts";
import { tryLock } from "../journal/lock.ts";
import { listRuns, makeRunDir, markLatest, type RunInfo, removeRun, runDir } from "../journal/runs.ts";
import { FirstFold } from "../memory/first-fold.ts";
import { indexForSearch } from "../memory/search.ts";
import { isNode } from "../memory/tree.ts";
import { fullText } from "../messages.ts";
import { stateDir } from "../paths.ts";
import { secretsOf } from "../run.ts";
import { memorySettings } from "../settings/memory.ts";
import { makePrivateDir, writePrivate } from "../util/files.ts";
import { oneLine } from "../util/text.ts";
import type { Reading } from "./history.ts";
import { entriesOf } from "./messages.ts";
import type { Source } from "./sources.ts";
import { holdLargeSummaries } from "./summaries.ts";

/** What a chat was made from. */
export interface Origin {
  path: string;
  stamp: string;
  messages: number;
  /** Records that were torn or unknown, and images that could not be read. */
  skipped: number;
  /** Of the messages, so that a moved or touched source is still known. */
  digest: string;
}

declare module "../journal/runs.ts" {
  interface RunInfo {
    importOf?: Origin;
  }
}

export interface ImportOptions {
  /** The workspace of the new chat, as a real path. */
  cwd: string;
  signal?: AbortSignal;
  /** `fraction` runs from 0 to 1. */
  onProgress?(progress: { fraction: number; messages: number }): void;
}

export type Imported =
  | { status: "empty"; skipped: number }
  /** `known`: it was imported before. `updated`: it has grown, and replaces an import that was never used. */
  | { status: "new" | "known" | "updated"; run: RunInfo; messages: number; skipped: number };

const PROGRESS_EVERY_MS = 50;
/** Longer than any line that unii aims at. */
const LONGEST_LINE = 1024;

export const importedRuns = (): RunInfo[] => listRuns().filter(({ importOf }) => importOf);

/** The chat that `source`, as it is now, was imported as. */
export const importedAs = ({ path, stamp }: Source, runs: RunInfo[]): RunInfo | undefined =>
  runs.find(({ importOf }) => importOf?.path === path && importOf.stamp === stamp);

/** Keeps other imports out, so that the runs are listed once for any number of chats. */
export interface ImportBatch extends Disposable {
  /** The imported ones, newest first. */
  runs: RunInfo[];
}

export function beginImport(): ImportBatch {
  makePrivateDir(stateDir());
  const lock = tryLock(join(stateDir(), "import.lock"), 100);
  if (!lock) throw new SuiError("Another import is running. Try again when it has ended.");
  return { runs: importedRuns(), [Symbol.dispose]: () => lock.release() };
}

/** Nothing appears unless all of it succeeds. */
export async function importChat({ runs }: ImportBatch, source: Source, options: ImportOptions): Promise<Imported> {
  const staging = join(stateDir(), "importing");
  const clear = (): void => rmSync(staging, { recursive: true, force: true });
  const known = (run: RunInfo): Imported => ({ messages: 0, skipped: 0, ...run.importOf, status: "known", run });
  try {
    const same = importedAs(source, runs);
    if (same) return known(same);
    const earlier = runs.find(({ importOf }) => importOf?.path === source.path);
    // A killed import leaves its folder behind.
    clear();
    makePrivateDir(staging);
    const { origin, title, extendsEarlier } = await write(source, staging, earlier?.importOf, options);
    const { messages, skipped } = origin;
    if (messages === 0) return { status: "empty", skipped };
    const copy = runs.find(({ importOf }) => importOf?.digest === origin.digest);
    if (copy) return known(copy);

    const label = { kind: "chat" as const, cwd: options.cwd, title, importOf: origin };
    writePrivate(join(staging, "run.json"), JSON.stringify(label));
    const run = { ...label, id: makeRunDir() };
    renameSync(staging, runDir(run.id));
    markLatest(run);
    const replaced = earlier && extendsEarlier && removeIfUnused(earlier);
    if (replaced) runs.splice(runs.indexOf(earlier), 1);
    runs.unshift(run);
    return { status: replaced ? "updated" : "new", run, messages, skipped };
  } finally {
    clear();
  }
}

function removeIfUnused({ id, importOf }: RunInfo): boolean {
  try {
    const journal = Journal.read(runDir(id));
    const used = journal.get("", "usage") ?? journal.message(MAIN, importOf?.messages ?? 0);
    journal.close();
    if (!used) removeRun(id);
    return !used;
  } catch (error) {
    // It is open or damaged, so it stays.
    if (error instanceof SuiError) return false;
    throw error;
  }
}

async function write(
  source: Source,
  dir: string,
  earlier: Origin | undefined,
  { cwd, signal, onProgress }: ImportOptions,
): Promise<{ origin: Origin; title: string; extendsEarlier: boolean }> {
  const config = new Config(cwd);
  const secrets = secretsOf(config);
  const reading: Reading = { bytes: 0, skipped: 0 };
  const history = source.open(reading);
  const firstFold = new FirstFold(config.get(memorySettings));
  const hash = new Bun.CryptoHasher("sha256");
  const journal = Journal.write(dir, { create: true });
  let messages = 0;
  let firstWords = "";
  let extendsEarlier = false;
  let reportedAt = performance.now();
  const isDue = (): boolean => performance.now() - reportedAt > PROGRESS_EVERY_MS;
  /** Commits, and lets a front end draw. */
  const checkpoint = async (): Promise<void> => {
    journal.run("COMMIT");
    indexForSearch(journal);
    onProgress?.({ fraction: Math.min(1, reading.bytes / (history.size || 1)), messages });
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    journal.run("BEGIN");
    reportedAt = performance.now();
  };
  try {
    journal.run("BEGIN");
    for await (const entry of entriesOf(history, { journal, secrets, tally: reading })) {
      const { id, at, message } = entry;
      journal.append(MAIN, { type: "message", id, message }, at);
      firstFold.add(entry);
      if (message.role === "user" && !message.runtime) firstWords ||= message.text;
      const images = message.role === "assistant" ? [] : (message.images ?? []).map((image) => image.hash);
      hash.update(`${message.role} ${images} ${fullText(message)}\0`);
      if (++messages === earlier?.messages) extendsEarlier = hash.copy().digest("hex") === earlier.digest;
      if (isDue()) await checkpoint();
    }
    for await (const { id, n, text } of history.lines ?? []) {
      // A line past the end would be taken for the summary of messages yet to come.
      if (!isNode({ id, n }, messages) || !text.trim()) reading.skipped++;
      else {
        const line = oneLine(secrets.mask(text.toWellFormed()), LONGEST_LINE);
        journal.run("INSERT OR REPLACE INTO lines VALUES (?, ?, ?, ?)", MAIN, id, n, line);
      }
      if (isDue()) await checkpoint();
    }
    await checkpoint();
    const folded = firstFold.finish(journal);
    journal.set(MAIN, "folded", folded);
    // No task is open: the next message starts one.
    journal.set(MAIN, "turn", { start: messages, outcome: { status: "done" } } satisfies TurnState);
    holdLargeSummaries(journal, folded.upTo);
    journal.run("COMMIT");
  } finally {
    journal.close();
  }
  const { path, stamp, agent } = source;
  return {
    origin: { path, stamp, messages, skipped: reading.skipped, digest: hash.digest("hex") },
    title: oneLine(secrets.mask(`${agent}: ${reading.title || firstWords}`), 100),
    extendsEarlier,
  };
}
