/** The user's repository. A mission only reads it, until it adds one branch. */
import { basename, join, resolve } from "node:path";
import { messageOf, UsageError } from "../../core/errors.ts";
import { HOOK_SCRIPTS } from "../../core/extensions/find.ts";
import { statOf } from "../../core/util/files.ts";
import { realPath } from "../../core/workspace/real-path.ts";
import type { Clone } from "./clone.ts";
import { asInput, type Env, Git, type Name, nameOf, REPOSITORY_VARIABLE } from "./git.ts";

const UNFINISHED = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export interface Filtered {
  path: string;
  filter: string;
}

export class Repository {
  private constructor(
    readonly git: Git,
    private readonly gitDir: string,
    readonly commonDir: string,
  ) {}

  static async find(cwd: string, environment: Env): Promise<Repository> {
    if (!Bun.which("git")) throw new UsageError("A mission needs git. Install it, and put it on PATH.");
    const env = Object.entries(environment).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
    const git = new Git(cwd, Object.fromEntries(env));
    const places = await git.lines(["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"]).catch((error) => {
      if (messageOf(error).includes("safe.directory")) {
        const cure = "Run sui as that user, or if you trust them, add its root to safe.directory in your git config.";
        throw new UsageError(`The repository at ${cwd} belongs to another user, so git refuses it. ${cure}`);
      }
      const cure = "Run `git init` and make a first commit, or start in a repository.";
      throw new UsageError(`A mission needs a git repository, and ${cwd} is not in one. ${cure} (${messageOf(error)})`);
    });
    const [root = "", gitDir = "", commonDir = ""] = places.map((path) => realPath(resolve(cwd, path)));
    return new Repository(git.with({}, root), gitDir, commonDir);
  }

  get root(): string {
    return this.git.cwd;
  }

  /** The commit to start from. Throws where the checkout is in no state to be built on. */
  async head(): Promise<string> {
    const [head, conflicts] = await Promise.all([
      this.git.ask(["rev-parse", "--verify", "-q", "HEAD^{commit}"]),
      this.git.run(["ls-files", "--unmerged"]),
    ]);
    if (!head) throw new UsageError("This repository has no commits. Make a first one; a mission builds on it.");
    const [, what] = Object.entries(UNFINISHED).find(([name]) => statOf(join(this.gitDir, name))) ?? [];
    if (what) throw new UsageError(`A ${what} is unfinished here. Finish it, or run \`git ${what} --abort\`.`);
    if (conflicts) throw new UsageError("Some files have unresolved conflicts. Resolve them; `git status` lists them.");
    return head;
  }

  /** The user's name for the commits, or sui's where git has none. */
  async identity(): Promise<Env> {
    const said = await this.git.ask(["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]);
    const [, name = "sui", email = "sui@localhost"] = /^(.+) <(.*)>/.exec(said ?? "") ?? [];
    return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  }

  /** The ignored `node_modules` folders of a Node project. */
  async installedPackages(): Promise<string[]> {
    const ignored = await this.git.lines(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory"]);
    const paths = ignored.map((line) => nameOf(line).path.replace(/\/$/, ""));
    return paths.filter((path) => basename(path) === "node_modules");
  }

  async submodules(): Promise<string[]> {
    if (!statOf(join(this.root, ".gitmodules"))) return [];
    const said = await this.git.ask(["config", "-z", "--file", ".gitmodules", "--get-regexp", "\\.path$"]);
    return (said ?? "").split("\0").flatMap((entry) => entry.split("\n")[1] ?? []);
  }

  /** Files that belong to the project but to none of its commits: its submodules' own, and ignored hook scripts. */
  async borrowed(): Promise<Map<string, string[]>> {
    const listings = new Map([[HOOK_SCRIPTS, ["--others", "--ignored", "--exclude-standard"]]]);
    for (const folder of await this.submodules()) listings.set(folder, ["--recurse-submodules"]);
    const files = new Map<string, string[]>();
    for (const [folder, flags] of listings) {
      if (!statOf(join(this.root, folder))) continue;
      const paths = (await this.git.lines(["ls-files", ...flags, "--", folder])).map((line) => nameOf(line).path);
      const there = paths.filter((path) => statOf(join(this.root, path)));
      if (there.some((path) => path !== folder)) files.set(folder, there);
    }
    return files;
  }

  /** Those of these paths that its attributes send through a filter. */
  async filtered(names: Name[]): Promise<Filtered[]> {
    const lines = (await this.git.run(["check-attr", "--stdin", "filter"], asInput(names))).split("\n");
    return names.flatMap(({ path }, at) => {
      const filter = lines[at]?.split(": ").at(-1);
      return filter && filter !== "unspecified" ? { path, filter } : [];
    });
  }

  async hasBranch(name: string): Promise<boolean> {
    return (await this.git.ask(["rev-parse", "--verify", "-q", `refs/heads/${name}`])) !== undefined;
  }

  async fetch(clone: Clone, commit: string, branch: string): Promise<void> {
    const ref = await clone.name("result", commit);
    const quiet = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
    await this.git.run(["fetch", ...quiet, clone.dir, `${ref}:refs/heads/${branch}`]);
  }
}
