/** The worktrees of one clone, with what they need besides tracked files. They are gone when sui is. */
import { mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { SuiError } from "../core/errors.ts";
import { exec } from "../core/process/runner.ts";
import { statOf } from "../core/util/files.ts";
import { randomHex } from "../core/util/hash.ts";
import { oneLine } from "../core/util/text.ts";
import { realPath } from "../core/workspace/real-path.ts";
import type { Clone } from "./git/clone.ts";
import { Worktree } from "./git/worktree.ts";

export class Checkouts {
  /** Untracked paths of the user's checkout that `supply` copies. */
  copies: string[] = [];
  /** No worker has been in these. Reusing one costs the files that differ, not all of them. */
  private readonly idle: Worktree[] = [];

  constructor(
    readonly clone: Clone,
    private readonly folder: string,
    private readonly userRoot: string,
    /** Files of the user's checkout that every worktree has, by their folder. */
    private readonly borrowed: Map<string, string[]>,
  ) {}

  async create(commit: string): Promise<Worktree> {
    // Some tools take a project's name from its folder.
    const tree = new Worktree(this.clone, join(this.folder, randomHex(3)), basename(this.userRoot) || "project");
    await tree.switchTo(commit);
    return this.lend(tree);
  }

  /** Lends a checkout that holds `commit` and nothing else. */
  async clean<T>(commit: string, work: (tree: Worktree) => Promise<T>): Promise<T> {
    const tree = (await this.recycled(commit)) ?? (await this.create(commit));
    const result = await work(tree);
    this.idle.push(tree);
    return result;
  }

  private async recycled(commit: string): Promise<Worktree | undefined> {
    const tree = this.idle.pop();
    if (!tree) return undefined;
    try {
      // git cleans nothing inside a submodule.
      for (const folder of this.borrowed.keys())
        if (isPlain(folder, tree.root)) rmSync(join(tree.root, folder), { recursive: true, force: true });
      await tree.switchTo(commit);
      await tree.clean();
      return await this.lend(tree);
    } catch {
      // The last command left something that git cannot remove.
      await tree.remove();
      return undefined;
    }
  }

  async supply({ root }: Worktree, paths = this.copies): Promise<void> {
    for (const path of paths.filter((one) => isPlain(one, root))) {
      const [from, to] = [realPath(path, this.userRoot), join(root, path)];
      const folder = statOf(from)?.isDirectory();
      mkdirSync(folder ? to : dirname(to), { recursive: true });
      await copy(path, ["cp", "-a", folder ? `${from}/.` : from, to]);
      // It could lead back to the user's repository.
      if (folder) rmSync(join(to, ".git"), { recursive: true, force: true });
    }
  }

  private async lend(tree: Worktree): Promise<Worktree> {
    const script = 'set -o pipefail; tar -cf - -C "$0" --no-recursion --null -T - | tar -xf - -C "$1"';
    for (const [folder, files] of this.borrowed) {
      if (!isPlain(folder, tree.root)) continue;
      const list = files.map((file) => `./${file}\0`).join("");
      await copy(folder, ["bash", "--norc", "-c", script, this.userRoot, tree.root], list);
    }
    return tree;
  }
}

/** A link that a worker committed must not lead a copy elsewhere. */
const isPlain = (path: string, root: string): boolean => realPath(path, root) === join(root, path);

async function copy(what: string, argv: string[], input?: string): Promise<void> {
  const { exit, stderr } = await exec(argv, { cwd: "/", env: { PATH: process.env.PATH ?? "" }, input });
  if (exit !== 0) throw new SuiError(`${what} could not be copied: ${oneLine(stderr, 600)}`);
}
