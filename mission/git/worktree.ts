import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomHex } from "../../core/util/hash.ts";
import type { Clone } from "./clone.ts";
import { type Git, removeFolder } from "./git.ts";

/**
 * A worktree of the private clone. It is laid out as gitrepository-layout(5) says, not by `git worktree add`, which
 * fails when several run at once, and keeps records in the clone that a crash would leave behind.
 */
export class Worktree {
  readonly root: string;
  readonly gitDir: string;
  readonly git: Git;
  /** Untracked paths that `snapshot` leaves out. */
  skipped: string[] = [];
  private readonly ownDir: string;
  private commit = "";

  constructor(
    readonly clone: Clone,
    readonly folder: string,
    name: string,
  ) {
    this.root = join(folder, "files", name);
    this.gitDir = join(folder, "git");
    this.ownDir = join(folder, "snapshots");
    // Named outright, so that a `.git` which a worker has replaced leads nowhere.
    this.git = clone.outside.with({ GIT_DIR: this.gitDir, GIT_WORK_TREE: this.root }, this.root);
    for (const dir of [this.root, this.gitDir]) mkdirSync(dir, { recursive: true });
    writeFileSync(join(this.gitDir, "commondir"), `${clone.dir}\n`);
    writeFileSync(join(this.gitDir, "gitdir"), `${this.root}/.git\n`);
    writeFileSync(join(this.root, ".git"), `gitdir: ${this.gitDir}\n`);
  }

  /** Makes the tracked files those of `commit`. */
  async switchTo(commit: string): Promise<void> {
    this.commit = commit;
    writeFileSync(join(this.gitDir, "HEAD"), `${commit}\n`);
    await this.git.run(["read-tree", "--reset", "-u", "--no-sparse-checkout", commit]);
  }

  /** Takes back what has been done to tracked files. */
  restore(): Promise<void> {
    return this.switchTo(this.commit);
  }

  /** Removes all that is untracked, ignored files too. */
  async clean(): Promise<void> {
    await this.git.run(["clean", "-ffdxq"]);
  }

  /** From now on `snapshot` has a HEAD and index of its own. Neither it nor the worker's git disturbs the other. */
  async handOver(start: string): Promise<void> {
    // Work from before a restart shows as uncommitted again.
    if (start !== this.commit) await this.git.run(["reset", "--quiet", start]);
    cpSync(this.gitDir, this.ownDir, { recursive: true, preserveTimestamps: true });
  }

  /** The files as they are, as the hash of a tree. */
  async snapshot(): Promise<string> {
    const index = join(this.ownDir, `index-${randomHex(4)}`);
    const git = this.git.with({ GIT_DIR: this.ownDir, GIT_INDEX_FILE: index });
    try {
      // By the index's own time, git knows which files could have changed unseen.
      cpSync(join(this.ownDir, "index"), index, { preserveTimestamps: true });
      await git.stage(await git.status("all", "dirty"));
      if (this.skipped.length) await git.run(["rm", "-rqf", "--cached", "--ignore-unmatch", "--", ...this.skipped]);
      return await git.run(["write-tree"]);
    } finally {
      rmSync(index, { force: true });
    }
  }

  remove(): Promise<void> {
    return removeFolder(this.folder);
  }
}
