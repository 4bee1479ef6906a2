/** What the sandbox lets a mission's commands reach besides their own checkout. */
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { homeDir } from "../core/paths.ts";
import type { SandboxOptions } from "../core/sandbox/sandbox.ts";
import { statOf } from "../core/util/files.ts";
import type { Context } from "./context.ts";
import type { Worktree } from "./git/worktree.ts";

/** Cargo and Go keep packages outside the project. One of `filled` exists once something is fetched. */
const STORES = [
  { variable: "CARGO_HOME", folder: "cargo", filled: ["registry", "git"] },
  { variable: "GOMODCACHE", folder: "go/pkg/mod", filled: ["cache"] },
];

/** Beside the download cache, which a worker's install script can write to. */
const buildsOf = (cache: string): string => `${cache}-go`;

export function makeCache(cache: string): void {
  mkdirSync(buildsOf(cache));
  mkdirSync(join(cache, "cargo"), { recursive: true });
  // The user's mirrors and build settings hold for the new store too.
  const settings = join(process.env.CARGO_HOME || join(homeDir(), ".cargo"), "config.toml");
  if (statOf(settings)) copyFileSync(settings, join(cache, "cargo/config.toml"));
}

/**
 * Only set-up has network, and can write to the cache. The others read a store that it filled, or else the user's.
 * Go's builds are shared from the check of the `base`, where no worker's code runs.
 */
export function confinement(
  { cache, repository }: Context,
  tree: Worktree,
  { shown, setup = false, base = false }: { shown: string[]; setup?: boolean; base?: boolean },
): SandboxOptions {
  const stores = STORES.filter(
    ({ folder, filled }) => setup || filled.some((name) => statOf(join(cache, folder, name))),
  );
  const downloads = { XDG_CACHE_HOME: cache, npm_config_cache: join(cache, "npm"), GOPATH: join(cache, "go") };
  const builds = buildsOf(cache);
  return {
    origin: { root: repository.root, gitDir: repository.commonDir },
    visible: [tree.clone.dir, tree.gitDir, cache, builds, ...shown],
    writable: [...(setup ? [cache] : []), ...(base ? [builds] : [])],
    goBuilds: base ? undefined : builds,
    network: setup,
    env: {
      ...(setup && downloads),
      ...(base && { GOCACHE: builds }),
      ...Object.fromEntries(stores.map(({ variable, folder }) => [variable, join(cache, folder)])),
    },
  };
}
