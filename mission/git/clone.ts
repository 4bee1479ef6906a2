/** A mission's private, bare clone. Commits are known by hash, so no ref that a worker moves can mislead it. */
import { appendFileSync, cpSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../../core/util/files.ts";
import { randomHex } from "../../core/util/hash.ts";
import { type Env, type Git, type Name, nameOf, removeFolder } from "./git.ts";
import { type FilePatch, filesOf } from "./patch.ts";

export const FILE_MODES = { absent: "000000", link: "120000", submodule: "160000" };

export interface Entry {
  mode: string;
  hash: string;
}

export interface Change extends Name {
  before: Entry;
  after: Entry;
}

export interface Layer {
  message: string;
  changes: Change[];
}

/** What running a project leaves behind, even one that forgot to ignore it. */
const LEFTOVERS = ["node_modules/", "__pycache__/", ".pytest_cache/", ".venv/", "*.egg-info/", ".DS_Store"];

const MAX_READ_BYTES = 50_000_000;

export class Clone {
  readonly git: Git;
  private readonly diffs = new Map<string, Promise<Change[]>>();

  constructor(
    readonly dir: string,
    /** Runs in a folder that exists before the clone does. */
    readonly outside: Git,
  ) {
    this.git = outside.with({ GIT_DIR: dir });
  }

  /** Objects are hard links where they can be. With no remote, nothing in it leads back to the source. */
  async copyFrom(gitDir: string): Promise<void> {
    if (statOf(this.dir)) await removeFolder(this.dir);
    const git = this.outside.with({ GIT_DEFAULT_REF_FORMAT: "files" });
    await git.run(["clone", "--quiet", "--bare", "--template=", "--origin=origin", gitDir, this.dir]);
    await this.git.run(["config", "--remove-section", "remote.origin"]);
    mkdirSync(join(this.dir, "info"), { recursive: true });
    for (const name of ["info/exclude", "info/attributes"]) {
      if (statOf(join(gitDir, name))) cpSync(join(gitDir, name), join(this.dir, name), { dereference: true });
    }
    this.exclude(LEFTOVERS);
  }

  /** Git LFS keeps its files outside git, by hash. The branch needs its new ones there too. */
  async shareLargeFiles(gitDir: string): Promise<void> {
    if (statOf(join(gitDir, "lfs"))) await this.git.run(["config", "lfs.storage", join(gitDir, "lfs")]);
  }

  /** Keeps untracked paths out of every commit. */
  ignore(paths: string[]): void {
    this.exclude(paths.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`));
  }

  private exclude(patterns: string[]): void {
    if (patterns.length) appendFileSync(join(this.dir, "info/exclude"), `\n${patterns.join("\n")}\n`);
  }

  /** Gives a commit a branch, for a person who looks at a kept clone. */
  async name(label: string, commit: string): Promise<string> {
    const ref = `refs/heads/sui-${label}`;
    // Only a killed git can have left this: one task at a time writes to each name.
    rmSync(join(this.dir, `${ref}.lock`), { force: true });
    await this.git.run(["update-ref", ref, commit]);
    return ref;
  }

  commit(tree: string, parent: string, message: string): Promise<string> {
    return this.git.run(["commit-tree", "--no-gpg-sign", "-p", parent, tree], `${message}\n`);
  }

  /** A rename is a deletion and an addition, so both of its paths are here. */
  changes(from: string, to: string): Promise<Change[]> {
    const read = async (): Promise<Change[]> =>
      (await this.git.lines(["diff-tree", "-r", "--no-renames", "--ignore-submodules=none", from, to])).map((line) => {
        const [meta = "", quoted = ""] = line.split("\t");
        const [oldMode = "", mode = "", oldHash = "", hash = ""] = meta.slice(1).split(" ");
        return { ...nameOf(quoted), before: { mode: oldMode, hash: oldHash }, after: { mode, hash } };
      });
    return this.diffs.getOrInsertComputed(from + to, read);
  }

  /** A file of over 1 MB shows as binary. */
  diff(from: string, to: string, ...form: string[]): Promise<string> {
    const settings = ["-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false"];
    return this.git.run([...settings, "diff-tree", "-r", "-M", "--ignore-submodules=none", ...form, from, to]);
  }

  /** The changed lines of each file. One that a patch would not show, for its size or a NUL, comes whole. */
  async patches(from: string, to: string): Promise<FilePatch[]> {
    const patch = await this.diff(from, to, "--patch");
    const files = filesOf(patch);
    if (!patch.includes("\nBinary files ")) return files;
    const changes = await this.changes(from, to);
    const counts = (await this.diff(from, to, "--numstat", "--no-renames")).split("\n");
    const earlier = new Set(changes.map(({ before }) => before.hash));
    const whole = async ({ hash }: Entry): Promise<string[]> =>
      Number(await this.git.ask(["cat-file", "-s", hash])) <= MAX_READ_BYTES ? (await this.text(hash)).split("\n") : [];
    for (const [at, { path, before, after }] of changes.entries())
      if (counts[at]?.startsWith("-") && !earlier.has(after.hash))
        files.push({ path, added: await whole(after), removed: await whole(before), whole: true });
    return files;
  }

  /** By hash, or as `commit:path`. */
  async text(object: string): Promise<string> {
    return (await this.git.ask(["cat-file", "blob", object])) ?? "";
  }

  /** Returns the hash of a new file. */
  store(text: string): Promise<string> {
    return this.git.run(["hash-object", "-w", "--stdin"], text);
  }

  /** One commit for each layer, on top of `parent`. Returns the last. */
  async stack(parent: string, layers: Layer[]): Promise<string> {
    if (!layers.length) return parent;
    return this.withIndex(parent, async (index) => {
      const git = this.git.with(index);
      let top = parent;
      for (const { changes, message } of layers) {
        const entries = changes.map(({ after, quoted }) => `${after.mode} ${after.hash}\t${quoted}\n`);
        await git.run(["update-index", "--index-info"], entries.join(""));
        top = await this.commit(await git.run(["write-tree"]), top, message);
      }
      return top;
    });
  }

  /** Lends an index that holds `commit`, as the variable that selects it. */
  async withIndex<T>(commit: string, work: (index: Env) => Promise<T>): Promise<T> {
    const index = { GIT_INDEX_FILE: join(this.dir, `index-${randomHex(4)}`) };
    try {
      await this.git.with(index).run(["read-tree", commit]);
      return await work(index);
    } finally {
      rmSync(index.GIT_INDEX_FILE, { force: true });
    }
  }
}
