/** Paths as plans and git name them: relative to the repository's top, with `.` for all of it. */
import { posix } from "node:path";

/** Undefined for a path that leaves the repository. */
export function repositoryPath(given: string): string | undefined {
  const path = posix.normalize(given.normalize()).replace(/(?<=.)\/$/, "");
  return /^(?:\/|~(?:\/|$)|\.\.(?:\/|$))|\0/.test(path) ? undefined : path;
}

export const isInGitFolder = (path: string): boolean => /(?:^|\/)\.git(?:\/|$)/i.test(path);

const holds = (folder: string, path: string): boolean =>
  folder === "." || path === folder || path.startsWith(`${folder}/`);

/** For permissions, which are read strictly. */
export const covers = (folders: string[], path: string): boolean =>
  folders.some((folder) => holds(folder, path.normalize()));

const folded = (path: string): string => path.normalize().toLowerCase();

/** For bans, which must also hold where the file system ignores letter case. */
export function holderOf(folders: string[]): (path: string) => boolean {
  const held = new Set(folders.map(folded));
  return (given) => {
    let path = folded(given);
    while (path !== posix.dirname(path) && !held.has(path)) path = posix.dirname(path);
    return held.has(path);
  };
}

export const coversInAnyCase = (folders: string[], path: string): boolean => holderOf(folders)(path);

export const overlap = (a: string, b: string): boolean => coversInAnyCase([a], b) || coversInAnyCase([b], a);
