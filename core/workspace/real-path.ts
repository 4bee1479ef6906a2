import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { SuiError } from "../errors.ts";

const MAX_LINKS = 40;

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);

/**
 * Where the kernel would end up, also for a file that does not exist yet or a link that dangles.
 * `..` is applied after links, not before as `path.resolve` would.
 */
export function realPath(path: string, from = "/"): string {
  let at = isAbsolute(path) ? "/" : from;
  let links = 0;
  const parts = path.split("/").reverse();
  for (let part = parts.pop(); part !== undefined; part = parts.pop()) {
    if (part === "" || part === ".") continue;
    const next = part === ".." ? dirname(at) : join(at, part);
    const target = linkTarget(next);
    if (target === undefined) at = next;
    else if (++links > MAX_LINKS) throw new SuiError(`${path} is a loop of symbolic links.`);
    else {
      if (isAbsolute(target)) at = "/";
      parts.push(...target.split("/").reverse());
    }
  }
  return withStoredCase(at);
}

/** Whether `path`, or a folder on the way to it, is a symbolic link. */
export const passesLink = (path: string): boolean =>
  path.split("/").some((_, i, parts) => linkTarget(parts.slice(0, i + 1).join("/")) !== undefined);

function linkTarget(path: string): string | undefined {
  try {
    // Asked first, because an error costs many times what the call does.
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** On a file system that ignores letter case, `.GIT` is `.git`, and rules must see it so. */
function withStoredCase(path: string): string {
  try {
    if (existsSync(path)) return realpathSync.native(path);
  } catch {
    // Some systems will not resolve a file that the user cannot read.
  }
  return path === "/" ? path : join(withStoredCase(dirname(path)), basename(path));
}
