/** The usual caches are read-only in the sandbox, and many tools refuse to run without one, so it has its own. */
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { otherHome } from "../paths.ts";
import { entriesOf, makePrivateDir, statOf, writePrivate } from "../util/files.ts";
import { sha256 } from "../util/hash.ts";
import { realPath } from "../workspace/real-path.ts";

/** These hold what was installed, which could not be fetched again without a network. */
const INSTALLED = [
  "node/corepack",
  "pypoetry/virtualenvs",
  "pre-commit",
  "ms-playwright",
  "Cypress",
  "huggingface/hub",
];

export interface Caches {
  env: Record<string, string>;
  /** Folders outside `temp` that must be writable. */
  kept: string[];
}

/** Go compiles its whole library into an empty cache, so a module keeps one. It is never used outside the sandbox. */
function keptGoCache(root: string, usual: string): string | undefined {
  if (!["go.mod", "go.work"].some((name) => statOf(join(root, name)))) return undefined;
  const folder = join(usual, "sui/go-build", sha256(root).slice(0, 16));
  try {
    makePrivateDir(folder);
    return realPath(folder);
  } catch {
    return undefined;
  }
}

/** Links can be replaced, and what they lead to cannot, so no command can spoil another sandbox's builds. */
function linkBuilds(from: string, to: string): void {
  const folders = entriesOf(from).filter((entry) => entry.isDirectory());
  // As `go clean -testcache` does. Go does not know of the files that a test's child process read.
  if (folders.length) writePrivate(join(to, "testexpire.txt"), `${Date.now()}000000\n`);
  for (const { name } of folders) {
    makePrivateDir(join(to, name));
    for (const entry of entriesOf(join(from, name)))
      symlinkSync(join(from, name, entry.name), join(to, name, entry.name));
  }
}

/** Without `root`, nothing outlives `temp`: a cached test result must not reach a mission's gates. */
export function makeCaches(temp: string, root: string | undefined, goBuilds?: string): Caches {
  const usual = otherHome("XDG_CACHE_HOME", ".cache");
  const own = join(temp, "cache");
  for (const name of INSTALLED.filter((name) => statOf(join(usual, name)))) {
    makePrivateDir(dirname(join(own, name)));
    symlinkSync(join(usual, name), join(own, name));
  }
  if (goBuilds) linkBuilds(goBuilds, join(own, "go"));
  const go = root && keptGoCache(root, usual);
  const env = { XDG_CACHE_HOME: own, GOCACHE: go ?? join(own, "go"), npm_config_cache: join(own, "npm") };
  return { env, kept: go ? [go] : [] };
}
