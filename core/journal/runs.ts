/** The runs on disk: their folders, and how to find one without opening any journal. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, ResumeRefused, SuiError, UsageError } from "../errors.ts";
import { stateDir, workspaceStateDir } from "../paths.ts";
import { makePrivateDir, statOf } from "../util/files.ts";
import { randomHex } from "../util/hash.ts";
import { JOURNAL_FILE } from "./journal.ts";
import { type Lock, tryLock } from "./lock.ts";

/** A run's label, kept in `run.json` beside its journal. */
export interface RunInfo {
  id: string;
  /** `chat` is interactive. */
  kind: "chat" | "headless" | "mission";
  cwd: string;
  title: string;
  forkOf?: string;
}

export type ListedRun = RunInfo & { activeAt: number };

/** What `--resume` and the TUI ask for in place of an id. */
export const LATEST = { run: "latest", chat: "latest-chat" } as const;

/** Each pointer of a workspace, and the kinds of run that it follows. */
const POINTERS = {
  [LATEST.run]: ["chat", "headless"],
  [LATEST.chat]: ["chat"],
  "latest-mission": ["mission"],
};

const runsDir = (): string => join(stateDir(), "runs");
export const runDir = (id: string): string => join(runsDir(), id);
const runIds = (): string[] => (statOf(runsDir()) ? readdirSync(runsDir()) : []);

/** Ids sort by creation: the UTC date and time, then milliseconds and random digits. */
export function makeRunDir(): string {
  const time = new Date().toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-");
  const id = time + randomHex(3);
  try {
    makePrivateDir(runDir(id));
  } catch (error) {
    const cure = "Make that folder writable, or set XDG_DATA_HOME to one that is.";
    throw new SuiError(`Runs cannot be saved in ${runsDir()} (${codeOf(error)}). ${cure}`);
  }
  return id;
}

export function lockRun(id: string): Lock {
  // A process that was just killed may need a moment to let go.
  const lock = tryLock(join(runDir(id), "lock"), 100);
  if (lock) return lock;
  throw new ResumeRefused("locked", `Run ${id} is open in another sui. Close that one, or add --fork for a copy.`);
}

export function readInfo(id: string): RunInfo | undefined {
  try {
    return { ...JSON.parse(readFileSync(join(runDir(id), "run.json"), "utf8")), id };
  } catch {
    // Not a run, or one that was killed before it had anything to keep.
    return undefined;
  }
}

/** Makes a run the latest of its workspace. The pointers are only shortcuts: `latestRun` checks them. */
export function markLatest({ id, kind, cwd }: RunInfo): void {
  const dir = workspaceStateDir(cwd);
  makePrivateDir(dir);
  for (const [pointer, kinds] of Object.entries(POINTERS)) {
    if (!kinds.includes(kind)) continue;
    // Ids are all of one length, so overwriting needs no truncation, which some file systems follow with a flush.
    writeFileSync(join(dir, pointer), id, { flag: statOf(join(dir, pointer)) ? "r+" : "w", mode: 0o600 });
  }
}

function lastActive(id: string): number {
  const dir = runDir(id);
  const writtenAt = (name: string): number => {
    const stats = statOf(`${dir}/${name}`);
    return stats?.size ? stats.mtimeMs : 0;
  };
  return Math.max(writtenAt(JOURNAL_FILE), writtenAt(`${JOURNAL_FILE}-wal`)) || writtenAt("run.json");
}

/** Most recently active first; those of one workspace if `cwd` is given. */
export function listRuns(cwd?: string): ListedRun[] {
  return runIds()
    .flatMap((id) => readInfo(id) ?? [])
    .filter((info) => cwd === undefined || info.cwd === cwd)
    .map((info) => ({ ...info, activeAt: lastActive(info.id) }))
    .sort((a, b) => b.activeAt - a.activeAt);
}

export function latestRun(cwd: string, which: keyof typeof POINTERS): RunInfo | undefined {
  const pointer = join(workspaceStateDir(cwd), which);
  if (!statOf(pointer)) return undefined;
  const pointed = readInfo(readFileSync(pointer, "utf8"));
  // It may have been deleted since, or moved to another workspace with -C.
  return pointed?.cwd === cwd ? pointed : listRuns(cwd).find(({ kind }) => POINTERS[which].includes(kind));
}

/** Unlike for a resume, it may be a mission. */
export function newestRun(cwd: string): RunInfo | undefined {
  const latest = [latestRun(cwd, LATEST.run), latestRun(cwd, "latest-mission")].flatMap((info) => info ?? []);
  return latest.sort((a, b) => lastActive(b.id) - lastActive(a.id))[0];
}

/** Finds a run by `latest`, its id, or a start or end of its id that no other has. */
export function findRun(name: string, cwd: string): RunInfo {
  if (name === LATEST.run || name === LATEST.chat) {
    const latest = latestRun(cwd, name);
    if (!latest) throw new UsageError(`There is no run in ${cwd} yet. \`sui sessions --all\` lists those elsewhere.`);
    return latest;
  }
  const exact = /^[\w-]+$/.test(name) && readInfo(name);
  if (exact) return exact;
  const matches = name.length < 4 ? [] : runIds().filter((id) => id.startsWith(name) || id.endsWith(name));
  if (matches.length > 1) throw new UsageError(`"${name}" matches ${matches.length} runs. Give more of the id.`);
  const info = matches[0] && readInfo(matches[0]);
  if (!info) throw new UsageError(`There is no run "${name}". \`sui sessions\` lists them.`);
  return info;
}

/** Deletes a run with its blobs and snapshots, unless it is open. */
export function removeRun(id: string): void {
  const lock = tryLock(join(runDir(id), "lock"));
  if (!lock) throw new SuiError(`Run ${id} is open in another sui, so it was kept.`);
  rmSync(runDir(id), { recursive: true, force: true });
  lock.release();
}
