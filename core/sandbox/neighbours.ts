/** Credential files around the workspace. No other file of the user's projects is hidden, so builds that use them work. */
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { homeDir } from "../paths.ts";
import { statOf } from "../util/files.ts";
import { within } from "../util/time.ts";
import { credentialPlaces, isCredentialFile, isCredentialName } from "../workspace/credentials.ts";
import { isWithin, realPath } from "../workspace/real-path.ts";

/** The search goes level by level, so what these cut off is what lies deepest. Each file costs a mount. */
const LIMITS = { folders: 20_000, files: 1000, levelsInRepository: 3 };
const BATCH = 64;
const FRESH_MS = 30_000;
/** On a slow disk, commands begin with what has been found so far. */
const WAIT_MS = 3000;

/** Installed code and build output, where keys abound and none is the user's. And a Mac's own folders. */
const SKIPPED =
  /\/(?:\.git|node_modules|site-packages|__pycache__|\.?venv|\.tox|\.next|vendor|target|pkg\/mod|pkgs|Library|Applications|Pictures|Music|Movies)$/;

interface Folder {
  path: string;
  /** The repository that it is in. */
  top?: string;
}

/** The keys of a test suite protect nothing, and it cannot run without them. */
export const isTestKey = (path: string, top: string): boolean =>
  isWithin(path, top) &&
  /\/(?:tests?|testdata|fixtures?|__fixtures__|spec)\/.*\.(?:pem|key|p12|pfx|jks|keystore)$/i.test(
    path.slice(top.length),
  );

/** The top of the repository that `root` is in. One of dotfiles in the home folder does not count. */
export function projectOf(root: string): string {
  const home = realPath(homeDir());
  for (let folder = root; folder !== "/" && folder !== home; folder = dirname(folder))
    if (statOf(join(folder, ".git"))) return folder;
  return root;
}

/** Root has no special rights in the sandbox, and bubblewrap fails on a path that it cannot reach. */
function isReachable(folder: string): boolean {
  const stats = process.getuid?.() === 0 ? statOf(folder) : undefined;
  if (stats && stats.uid !== 0 && !(stats.mode & (stats.gid === 0 ? 0o010 : 0o001))) return false;
  return folder === "/" || isReachable(dirname(folder));
}

export class Neighbours {
  private static readonly byRoot = new Map<string, Neighbours>();
  private readonly found = new Set<string>();
  private search: Promise<void> = Promise.resolve();
  private searchedAt = Number.NEGATIVE_INFINITY;

  private constructor(private readonly root: string) {}

  static of(root: string): Neighbours {
    return Neighbours.byRoot.getOrInsertComputed(root, () => new Neighbours(root));
  }

  /** Real paths. Some may be gone by now. */
  get credentials(): string[] {
    return [...this.found].filter((path) => isReachable(dirname(path)));
  }

  /** Searches again, unless it has just done so. */
  async refresh(): Promise<void> {
    if (Date.now() - this.searchedAt > FRESH_MS) {
      this.searchedAt = Date.now();
      this.search = this.search.then(() => this.walk());
    }
    await within(this.search, Math.max(0, this.searchedAt + WAIT_MS - Date.now()));
  }

  private async walk(): Promise<void> {
    const project = projectOf(this.root);
    const around = [dirname(project), realPath(homeDir())].filter((path) => path !== "/" && path !== "/tmp");
    const seen = new Set([this.root, ...credentialPlaces()]);
    const isNew = ({ path }: Folder): boolean => !seen.has(path) && Boolean(seen.add(path));
    const queue: Folder[] = [project, ...around].map((path) => ({ path }));
    for (let at = 0; at < Math.min(queue.length, LIMITS.folders); ) {
      const batch = queue.slice(at, at + BATCH);
      at += batch.length;
      const below = await Promise.all(batch.filter(isNew).map((one) => this.list(one, around.includes(one.path))));
      for (const folder of below.flat()) queue.push(folder);
    }
  }

  /** Notes the credentials in a folder, and returns the folders to go on with. */
  private async list({ path: folder, top: outer }: Folder, holdsProjects: boolean): Promise<Folder[]> {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const top = !holdsProjects && entries.some(({ name }) => name === ".git") ? folder : outer;
    const deepest = top && folder.slice(top.length).split("/").length > LIMITS.levelsInRepository;
    return entries.flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      const isWanted = this.found.size < LIMITS.files && isCredentialName(entry.name);
      if (isWanted && !(top && isTestKey(path, top))) this.note(path);
      // As when ~/code is on another disk.
      if (holdsProjects && entry.isSymbolicLink() && !entry.name.startsWith(".") && statOf(path)?.isDirectory())
        return { path: realPath(path) };
      if (!entry.isDirectory() || deepest || SKIPPED.test(path) || isCredentialName(entry.name)) return [];
      if (top) return { path, top };
      // Outside a project a hidden folder is a tool's, where only other agents' worktrees are the user's.
      return { path: entry.name.startsWith(".") ? `${path}/worktrees` : path };
    });
  }

  /** Adds `path` if it is a credential outside the workspace. */
  note(path: string): void {
    // A Go toolchain keeps its defaults in go.env.
    if (path.endsWith("/go.env") || !statOf(path)) return;
    const real = realPath(path);
    const overlaps = isWithin(real, this.root) || isWithin(this.root, real);
    // The sandbox has a /proc and a /dev of its own, where a link to /dev/stdin or the like leads nowhere.
    if (!overlaps && !/^\/(?:proc|dev)\//.test(real) && isCredentialFile(path)) this.found.add(real);
  }
}
