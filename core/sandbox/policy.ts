import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathsOf, type Rule } from "../gate/rules.ts";
import { expandHome, homeDir } from "../paths.ts";
import { statOf } from "../util/files.ts";
import { credentialPlaces } from "../workspace/credentials.ts";
import { isWithin, realPath } from "../workspace/real-path.ts";
import { findSensitive } from "../workspace/sensitive.ts";
import { readText } from "../workspace/text.ts";
import { SUI_FILES } from "../workspace/workspace.ts";
import type { Caches } from "./caches.ts";
import { isTestKey, type Neighbours } from "./neighbours.ts";

/** What one sandboxed command may touch. All paths are real. */
export interface Policy {
  root: string;
  temp: string;
  /** More folders to write to, besides the workspace and the temp folder. */
  writable: string[];
  /** Files and folders that stay visible, although they are credentials or lie in a hidden place. */
  visible: string[];
  network: boolean;
  /** The checkout that `root` is a copy of. What would be hidden in the copy is hidden there too. */
  origin?: { root: string; gitDir: string };
  /** Writable folders that must not be renamed, or their read-only files could be swapped with them. */
  pinned: string[];
  /** These need not exist; then they must not be created. */
  readOnly: string[];
  hidden: string[];
}

/** Each of these makes git run programs, or read its config from elsewhere. */
const GIT_CONTROLS = ["hooks", "config", "config.worktree", "commondir"];

/** A git folder and those of its submodules and worktrees. */
function gitFolders(dir: string): string[] {
  if (!statOf(dir)?.isDirectory()) return [];
  const below = (parent: string): string[] => readdirSync(parent).flatMap((name) => gitFolders(join(parent, name)));
  if (!statOf(join(dir, "HEAD"))) return below(dir);
  return [dir, ...["modules", "worktrees"].flatMap((name) => gitFolders(join(dir, name)))];
}

/** What a repository's config points to: a folder of hooks, as husky sets it, and files of more settings. */
function pointedTo(gitDir: string): string[] {
  const config = join(gitDir, "config");
  const text = statOf(config) ? readText(config).text : "";
  const hooks = /^\s*hooksPath\s*=\s*"?([^"\n]+?)"?\s*$/im.exec(text)?.[1];
  const included = [...text.matchAll(/^\s*path\s*=\s*"?([^"\n]+?)"?\s*$/gim)].map(([, path = ""]) => path);
  return [
    ...(hooks ? [resolve(dirname(gitDir), expandHome(hooks).replace(/\/_$/, ""))] : []),
    ...included.map((path) => resolve(gitDir, expandHome(path))),
  ];
}

export type BasePolicy = Pick<Policy, "root" | "temp" | "writable" | "visible" | "network" | "origin"> & {
  caches: Caches;
  neighbours: Neighbours;
};

export interface Limits {
  /** The command is proven to print no credential. git fails when a file that it tracks is hidden from it. */
  inspection?: boolean;
  /** Deny rules. Those about files hold for every program in the sandbox. */
  bans?: Rule[];
}

export function policyFor(base: BasePolicy, { inspection, bans = [] }: Limits = {}): Policy {
  const { root, writable, visible, origin } = base;
  const { credentials, repositories } = findSensitive(root);
  const pinned = [...repositories, ...writable].flatMap(gitFolders);
  const banned = (kind: string, top = root): string[] =>
    bans.flatMap(({ name, pattern }) => (name !== kind ? [] : pattern ? pathsOf(pattern, top) : [top]));
  // A remote's address in git's config can hold a token.
  const inOrigin = (): string[] =>
    origin
      ? [...findSensitive(origin.root).credentials, ...banned("read", origin.root), join(origin.gitDir, "config")]
      : [];
  const controls = [
    ...[".gitconfig", ".config/git"].map((name) => join(homeDir(), name)),
    ...SUI_FILES.map((name) => join(root, name)),
    ...repositories.filter((path) => statOf(path)?.isFile()),
    ...pinned.flatMap((dir) => [...GIT_CONTROLS.map((name) => join(dir, name)), ...pointedTo(dir)]),
  ];
  const real = (paths: string[]): string[] => [...new Set(paths.map((path) => realPath(path)))];
  const canWrite = (path: string): boolean => [root, ...writable].some((folder) => isWithin(path, folder));
  const unseen = (path: string): boolean => !visible.some((shown) => isWithin(path, shown)) && !isTestKey(path, root);
  return {
    ...base,
    writable: [...writable, ...base.caches.kept],
    pinned: real(pinned).filter(canWrite),
    readOnly: [...real(controls).filter((path) => path !== root), ...real(banned("edit"))].filter(canWrite),
    hidden: real([
      ...credentialPlaces().filter(statOf),
      ...(inspection
        ? []
        : [...[...credentials, ...base.neighbours.credentials, ...inOrigin()].filter(unseen), ...banned("read")]),
    ]).filter((path) => path !== root && statOf(path)),
  };
}
