/** What was at a path at some moment. Bytes are kept in the run's folder and not its journal, as they may hold secrets. */
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Agent } from "../agent/agent.ts";
import { SuiError } from "../errors.ts";
import { snapshotDir } from "../journal/snapshots.ts";
import { makePrivateDir, statOf } from "../util/files.ts";
import { randomHex, sha256 } from "../util/hash.ts";
import { git, withoutFilters } from "../workspace/git.ts";
import { realPath } from "../workspace/real-path.ts";
import { writeBytes } from "../workspace/text.ts";
import { isRepository } from "./ignored.ts";

export type Version =
  | { kind: "absent" }
  | { kind: "file"; hash: string; mode: number }
  | { kind: "link"; target: string }
  /** As a checkout would write it. The repository holds it, so nothing is copied until it is needed. */
  | { kind: "committed"; top: string; name: string; blob: string; gitMode: string }
  /** Too large to keep, or a repository. */
  | { kind: "unkept"; stamp: string };

export interface ChangedFile {
  path: string;
  before: Version;
  after: Version;
  /** File tools alone changed it, so nobody else's work is in it. */
  own: boolean;
  /** Git ignores it, so it may hold secrets, and no diff of it is journaled. */
  ignored?: boolean;
}

export const ABSENT: Version = { kind: "absent" };

/** As large as a file tool edits. */
const MAX_KEPT_BYTES = 64 << 20;
/** A file that is newer than this could change again within one tick of its timestamp. */
const SETTLED_MS = 2000;
/** So much is in memory at once. */
const BATCH = { files: 64, bytes: 8 << 20 };

export const same = (a: Version, b: Version): boolean => Bun.deepEquals(a, b);

function lstat(path: string): Stats | undefined {
  // Nothing is at a path that now leads through a file or a link.
  const folder = dirname(path);
  return statOf(folder)?.isDirectory() && realPath(folder) === folder
    ? lstatSync(path, { throwIfNoEntry: false })
    : undefined;
}

class Versions {
  private readonly known = new Map<string, { stamp: string; version: Version }>();

  constructor(private readonly agent: Agent) {}

  private fileOf(hash: string): string {
    return join(snapshotDir(this.agent.run.dir), hash);
  }

  /** Not `writePrivate`, which blocks: copies that are made side by side share the wait for the disk. */
  private async store(bytes: Uint8Array, mode: number, keep: boolean): Promise<Version> {
    const hash = sha256(bytes);
    const file = this.fileOf(hash);
    if (keep && !statOf(file)) {
      const staged = this.fileOf(`.${randomHex(8)}.tmp`);
      makePrivateDir(dirname(file));
      await writeFile(staged, bytes, { mode: 0o600, flush: true });
      renameSync(staged, file);
    }
    return { kind: "file", hash, mode };
  }

  /** As `read`, for many files, and leaving the screen time to draw. */
  async readAll(files: [path: string, maxBytes?: number][], keep: boolean): Promise<Record<string, Version>> {
    const found: Record<string, Version> = {};
    const reads: Promise<unknown>[] = [];
    let bytes = 0;
    for (const [path, maxBytes] of files) {
      reads.push(this.read(path, keep, maxBytes).then((version) => Object.assign(found, { [path]: version })));
      bytes += Math.max(0, maxBytes ?? statOf(path)?.size ?? 0);
      if (reads.length < BATCH.files && bytes < BATCH.bytes) continue;
      await Promise.all([...reads.splice(0), setImmediate()]);
      bytes = 0;
    }
    await Promise.all(reads);
    return found;
  }

  /** What is at `path` now. With `keep`, it can be brought back. A larger file than `maxBytes` is not read. */
  async read(path: string, keep: boolean, maxBytes = MAX_KEPT_BYTES): Promise<Version> {
    const stats = lstat(path);
    if (stats?.isSymbolicLink()) return { kind: "link", target: readlinkSync(path) };
    if (stats?.isDirectory() && isRepository(path)) return { kind: "unkept", stamp: "repository" };
    if (!stats?.isFile()) return ABSENT;
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const cached = this.known.get(path);
    if (cached?.stamp === stamp && (!keep || this.has(cached.version))) return cached.version;
    const bytes =
      stats.size > maxBytes
        ? undefined
        : await Bun.file(path)
            .bytes()
            .catch(() => undefined);
    if (!bytes) return { kind: "unkept", stamp };
    const version = await this.store(bytes, stats.mode & 0o7777, keep);
    if (Date.now() - stats.ctimeMs > SETTLED_MS) this.known.set(path, { stamp, version });
    return version;
  }

  /** Whether it can be brought back. */
  has(version: Version): boolean {
    return version.kind === "file" ? statOf(this.fileOf(version.hash)) !== undefined : version.kind !== "unkept";
  }

  /** Copies a committed version out of its repository. Git keeps only whether it runs, so the rest is `like`'s mode. */
  async resolve(version: Version, like: Version): Promise<Version> {
    if (version.kind !== "committed") return version;
    const { top, name, blob, gitMode } = version;
    const bytes = await git(
      this.agent,
      top,
      ["cat-file", "--filters", `--path=${name}`, blob],
      await withoutFilters(this.agent, top, true),
    );
    if (!bytes)
      throw new SuiError("git no longer has its earlier version, or needs one of the repository's own filters for it");
    if (gitMode === "120000") return { kind: "link", target: bytes.toString() };
    const mode = (like.kind === "file" ? like.mode : ~process.umask()) & 0o666;
    return this.store(bytes, gitMode === "100755" ? mode | ((mode & 0o444) >> 2) : mode, true);
  }

  bytes({ hash }: Version & { kind: "file" }): Buffer {
    const bytes = readFileSync(this.fileOf(hash));
    if (sha256(bytes) !== hash) throw new SuiError("its snapshot is damaged");
    return bytes;
  }

  /** Puts a resolved version at `path`. */
  restore(path: string, version: Version): void {
    if (realPath(dirname(path)) !== dirname(path)) throw new SuiError("its folder is now a link");
    const bytes = version.kind === "file" ? this.bytes(version) : undefined;
    const now = lstat(path);
    if (now && !(bytes && now.isFile())) rmSync(path);
    if (version.kind === "link") {
      mkdirSync(dirname(path), { recursive: true });
      symlinkSync(version.target, path);
    } else if (bytes && version.kind === "file") {
      if (now?.isFile() && !(now.mode & 0o200)) chmodSync(path, now.mode | 0o200);
      writeBytes(path, bytes);
      if (((statOf(path)?.mode ?? 0) & 0o7777) !== version.mode) chmodSync(path, version.mode);
    }
  }
}

const byAgent = new WeakMap<Agent, Versions>();

export const versionsOf = (agent: Agent): Versions => byAgent.getOrInsertComputed(agent, () => new Versions(agent));
