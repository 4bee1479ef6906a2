/** Commands that plainly throw away work, which a sandbox that may write to the workspace does not prevent. */
import { statOf } from "../util/files.ts";
import { isWithin } from "../workspace/real-path.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Simple, spelt } from "./shell.ts";

/** Each git command that can lose work, and an argument that makes it do so. */
export const DESTRUCTIVE_GIT = new Map([
  ["branch", /^(?:-\w*[DMf]\w*|--force)$/],
  ["checkout", /^(?:--|-f|--force)$/],
  ["clean", /^(?:-\w*f\w*|--force)$/],
  ["filter-branch", /^/],
  ["gc", /^--prune/],
  ["push", /^(?:-\w*[fd]\w*$|--force|--delete|--mirror|--prune|[+:])/],
  ["reflog", /^(?:expire|delete)$/],
  ["reset", /^--hard$/],
  ["restore", /^/],
  ["rm", /^(?:-\w*f\w*|--force)$/],
  ["stash", /^(?:drop|clear)$/],
  ["switch", /^(?:-f|--force|--discard-changes)$/],
  ["update-ref", /^-d$/],
  ["worktree", /^(?:-f|--force)$/],
]);

function gitDestroys(args: string[], workspace: Workspace, from: string): boolean {
  const at = args.findIndex(
    (word, i) => !word.startsWith("-") && !/^(?:-[Cc]|--git-dir|--work-tree)$/.test(args[i - 1] ?? ""),
  );
  const [name = "", ...rest] = args.slice(at);
  const has = (pattern: RegExp | undefined): boolean => rest.some((word) => pattern?.test(word));
  if (name === "restore" && has(/^(?:-S|--staged)$/)) return has(/^(?:-W|--worktree)$/);
  if (name === "clean" && has(/^(?:-[dfqxX]*n[dfqxX]*|--dry-run)$/)) return false;
  const isPath = (word: string): boolean =>
    word.includes("*") || statOf(workspace.locate(word, from).path) !== undefined;
  if (name === "checkout" && !has(/^-[bB]$/) && rest.some(isPath)) return true;
  return has(DESTRUCTIVE_GIT.get(name));
}

function rmDestroys({ words, typed }: Simple, workspace: Workspace, from: string): boolean {
  const recursive = words.some((word) => /^-(?:\w*[rR]|-recursive)/.test(word ?? ""));
  const operands = typed.map((text, i) => ({ text, word: words[i] })).filter(({ word }, i) => i && word?.[0] !== "-");
  // With no operand they come from xargs.
  if (!operands.length) return recursive;
  return operands.some(({ text, word }) => {
    if (/^"?\$\{?TMPDIR\}?"?\/(?!.*\.\.)/.test(text)) return false;
    // `rm -r build/*` names its folder; `rm *` and `rm -r "$dir"` could be anything.
    const target = word ?? /^[\w./-]+\//.exec(text)?.[0];
    if (target === undefined || text === "./*") return recursive || /^(?:\.\/)?\*$/.test(text);
    const { inside, control, path } = workspace.locate(target, from);
    return control || (recursive && (isWithin(workspace.root, path) || (!inside && !path.startsWith("/tmp/"))));
  });
}

/** `from` is the folder that it runs in. */
export function destroys(command: Simple, workspace: Workspace, from: string): boolean {
  const [program = "", ...args] = spelt(command);
  const line = ` ${args.join(" ")} `;
  if (program === "git") return gitDestroys(args, workspace, from);
  if (program === "rm") return rmDestroys(command, workspace, from);
  if (program === "find") return / -(?:delete|exec(?:dir)? rm) /.test(line) && !/ -i?(?:name|path|regex) /.test(line);
  if (program === "dd") return / of=\/dev\/(?!null)/.test(line);
  return /^(?:mkfs.*|shred|wipefs)$/.test(program);
}
