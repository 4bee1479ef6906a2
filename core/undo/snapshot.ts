/**
 * A snapshot of the workspace: each repository's commit, and a copy of what differs from it.
 * So it costs one `git status` however large the workspace is, and the repository is only read.
 * Outside a repository there is no commit, so every file differs.
 */
import { dirname, join, relative } from "node:path";
import type { Agent } from "../agent/agent.ts";
import { statOf } from "../util/files.ts";
import { git, records } from "../workspace/git.ts";
import { type Ignored, isRepository, sortIgnored } from "./ignored.ts";
import { gitlinks, hides, type Listing, plainListing, statusOf } from "./listing.ts";
import { ABSENT, same, type Version, versionsOf } from "./versions.ts";

interface Repository extends Omit<Listing, "dirty">, Ignored {
  /** It is a workspace that git does not cover. */
  plain?: boolean;
  top: string;
  /** The part of it that is in the workspace. */
  folder: string;
  dirty: Record<string, Version>;
}

export type Snapshot = Repository[];

/** What one snapshot copies at most. Past it, a change is still seen, and is reported as one that cannot be undone. */
const LIMITS = { files: 2000, bytes: 256 << 20, fileBytes: 16 << 20, ignoredBytes: 32 << 20 };
const NAMED_PATHS = 200;
const UNKEPT: Version = { kind: "unkept", stamp: "" };

async function list(agent: Agent, folder: string): Promise<(Listing & Pick<Repository, "top" | "plain">) | undefined> {
  const top = (await git(agent, folder, ["rev-parse", "--show-toplevel"]))?.toString().slice(0, -1);
  const status = top && (await statusOf(agent, top, folder));
  if (top && status && !hides(status, folder)) return { ...status, top };
  const listing = folder === agent.workspace.root ? await plainListing(agent) : undefined;
  return listing && { ...listing, top: folder, plain: true };
}

const bySize = (paths: string[]): { path: string; size: number }[] =>
  paths.map((path) => ({ path, size: statOf(path)?.size ?? 0 })).sort((a, b) => a.size - b.size);

export async function takeSnapshot(agent: Agent): Promise<Snapshot> {
  const versions = versionsOf(agent);
  const snapshot: Snapshot = [];
  const left = { ...LIMITS };
  const folders = new Set([agent.workspace.root]);
  for (const folder of folders) {
    const [status, modules] = await Promise.all([list(agent, folder), gitlinks(agent, folder)]);
    if (!status) continue;
    const wanted: [string, number][] = [];
    const { local, large, ignored } = sortIgnored(status.ignored, folder);
    // Smallest first and ignored ones last, so that neither kind crowds the sources out.
    for (const [paths, budget] of [
      [status.dirty, "bytes"],
      [local, "ignoredBytes"],
    ] as const) {
      for (const { path, size } of bySize(paths)) {
        const fits = size <= left.fileBytes && size <= left[budget] && left.files-- > 0;
        if (fits) left[budget] -= size;
        wanted.push([path, fits ? size : -1]);
      }
    }
    const dirty = await versions.readAll(wanted, true);
    const inner = [...status.dirty, ...modules];
    const nested = inner.filter((path) => path.startsWith(`${folder}/`) && isRepository(path));
    for (const path of nested) folders.add(path);
    // Their files are not new to this one, should a command remove their .git.
    snapshot.push({ ...status, folder, dirty, local, large, ignored: ignored.concat(nested) });
  }
  return snapshot;
}

async function committedVersions(
  agent: Agent,
  { top, commit }: Repository,
  paths: string[],
): Promise<Map<string, Version>> {
  const found = new Map<string, Version>();
  if (!commit || !paths.length) return found;
  const names = paths.length <= NAMED_PATHS ? paths.map((path) => relative(top, path)) : [];
  const listing = await git(agent, top, ["ls-tree", "-rz", commit, "--", ...names]);
  // Without the listing, every one of them would pass for a new file.
  if (!listing) return new Map(paths.map((path) => [path, UNKEPT]));
  for (const record of records(listing)) {
    const [, gitMode = "", blob = "", name] = /^(\d+) blob (\w+)\t(.+)$/s.exec(record) ?? [];
    // A name that is not UTF-8 would come back as another.
    if (name)
      found.set(join(top, name), name.includes("\ufffd") ? UNKEPT : { kind: "committed", top, name, blob, gitMode });
  }
  return found;
}

/** The paths that differ between the snapshot's commit and `head`. */
async function committedSince(
  agent: Agent,
  { top, folder, commit }: Repository,
  head: string | undefined,
): Promise<string[]> {
  if (!head || head === commit) return [];
  const [command, ...rest] = commit ? ["diff-tree", "--no-renames", commit, head] : ["ls-tree", "--full-name", head];
  const names = await git(agent, top, [command, "-r", "-z", "--name-only", ...rest, "--", folder]);
  return records(names).map((name) => join(top, name));
}

/** Each file that may differ from the snapshot, with what it was then, and which files are ignored ones. */
export async function changedSince(
  agent: Agent,
  snapshot: Snapshot,
): Promise<{ changed: Map<string, Version>; local: Set<string> }> {
  const changed = new Map<string, Version>();
  const local = new Set(snapshot.flatMap((repository) => repository.local));
  for (const repository of snapshot) {
    const { top, folder, dirty, plain } = repository;
    // With its .git gone, git would answer for the repository around it.
    const isThere = isRepository(top);
    const now = plain ? await plainListing(agent) : isThere ? await statusOf(agent, top, folder) : undefined;
    // What only that repository held has gone with it.
    if (!plain && !isThere) changed.set(join(top, ".git"), UNKEPT);
    const committed = await committedSince(agent, repository, now?.commit);
    // A file that was ignored is not new just because its rule has gone.
    const ignored = new Set(repository.ignored);
    const wasIgnored = (path: string): boolean =>
      ignored.has(path) || (path.length > top.length && wasIgnored(dirname(path)));
    // A large download is not worth reading, nor deleting.
    const isSmall = (path: string): boolean => (statOf(path)?.size ?? 0) <= LIMITS.fileBytes;
    const ignoredNow = sortIgnored(now?.ignored ?? [], folder);
    const localNow = [...ignoredNow.local.filter(isSmall), ...ignoredNow.large.filter(isRepository)];
    for (const path of localNow) local.add(path);
    for (const path of repository.large) if (!statOf(path)) changed.set(path, UNKEPT);
    const seen = new Set([...(now?.dirty ?? []), ...localNow, ...committed]);
    const fresh = [...seen].filter((path) => !dirty[path] && !wasIgnored(path));
    const earlier = await committedVersions(agent, repository, fresh);
    for (const path of fresh) if (!changed.has(path)) changed.set(path, earlier.get(path) ?? ABSENT);
    // An inner repository answers for itself.
    const kept = Object.entries(dirty).filter(([path]) => !ignored.has(path));
    const current = await versionsOf(agent).readAll(
      kept.map(([path, { kind }]) => [path, kind === "unkept" ? -1 : undefined]),
      false,
    );
    for (const [path, version] of kept) if (!same(current[path] ?? ABSENT, version)) changed.set(path, version);
  }
  return { changed, local };
}
