import { dirname, join, resolve } from "node:path";
import { statOf } from "../../core/util/files.ts";
import { textIfAny } from "../../core/workspace/text.ts";

const smallFile = (path: string): string => textIfAny(path, 4096)?.trim() ?? "";

/** Empty outside a repository and off a branch. It is read from the files, since it is asked after every turn. */
export function branchAt(folder: string): string {
  const git = join(folder, ".git");
  if (!statOf(git)) return folder === dirname(folder) ? "" : branchAt(dirname(folder));
  const linked = /^gitdir: (.+)/.exec(smallFile(git))?.[1];
  // A repository that keeps its references in a table has ".invalid" here.
  return /^ref: refs\/heads\/([^.].*)/.exec(smallFile(resolve(folder, linked ?? git, "HEAD")))?.[1] ?? "";
}
