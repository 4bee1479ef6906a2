/** Git cannot bring back an ignored file such as `.env` or `dev.db`, so a snapshot keeps those that no tool makes anew. */
import { lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { entriesOf, statOf } from "../util/files.ts";
import { credentialPlaces } from "../workspace/credentials.ts";
import { isWithin } from "../workspace/real-path.ts";

/** Builds, packages, caches, logs and editors' state. They change at every turn, and would bury what matters. */
const GENERATED_NAMES = new Set(
  `.git node_modules bower_components vendor target build dist out obj bin coverage htmlcov tmp temp log logs venv .venv
   .tox .nox .next .nuxt .output .svelte-kit .turbo .gradle .terraform .dart_tool .build _build deps Pods DerivedData
   .direnv .idea .vscode .DS_Store .coverage`.split(/\s+/),
);
const GENERATED = /cache_*$|\.(?:o|a|d|so|dylib|obj|exe|class|py[co]|egg-info|tsbuildinfo|map|log|pid|sw[a-p])$|~$/i;
const MAX_IN_FOLDER = 500;
const MAX_FILES = 2000;

const isGenerated = (name: string): boolean => GENERATED_NAMES.has(name) || GENERATED.test(name);

export const isRepository = (folder: string): boolean => statOf(join(folder, ".git")) !== undefined;

export interface Ignored {
  /** Files that are kept like any other that differs from the commit. */
  local: string[];
  /** Folders that may hold the user's work, but too much of it to keep, or a repository. */
  large: string[];
  /** What is not looked at, `large` included. */
  ignored: string[];
}

const unkept = (path: string): Ignored => ({ local: [], large: [path], ignored: [path] });

function sortFolder(folder: string): Ignored {
  const found: Ignored = { local: [], large: [], ignored: [] };
  const folders = [folder];
  for (const parent of folders) {
    if (isRepository(parent)) {
      found.large.push(parent);
      found.ignored.push(parent);
      continue;
    }
    for (const entry of entriesOf(parent)) {
      if (folders.length + found.local.length > MAX_IN_FOLDER) return unkept(folder);
      const list = isGenerated(entry.name) ? found.ignored : entry.isDirectory() ? folders : found.local;
      list.push(join(parent, entry.name));
    }
  }
  return found;
}

export function sortIgnored(paths: string[], root: string): Ignored {
  const sorted: Ignored = { local: [], large: [], ignored: [] };
  // A home folder's logins are not copied about.
  const places = credentialPlaces().filter((place) => isWithin(place, root));
  for (const path of paths) {
    if (isGenerated(basename(path)) || places.some((place) => isWithin(place, path) || isWithin(path, place))) {
      sorted.ignored.push(path);
      continue;
    }
    const isFolder = lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
    const file = { local: [path], large: [], ignored: [] };
    const found = sorted.local.length >= MAX_FILES ? unkept(path) : isFolder ? sortFolder(path) : file;
    for (const kind of ["local", "large", "ignored"] as const) sorted[kind].push(...found[kind]);
  }
  return sorted;
}
