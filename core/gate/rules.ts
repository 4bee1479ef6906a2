/** Allow and deny rules: `NAME` or `NAME(PATTERN)`. */
import { join, relative, resolve } from "node:path";
import { expandHome, workspaceStateDir } from "../paths.ts";
import { readJson, statOf, writePrivate } from "../util/files.ts";
import { table } from "../util/table.ts";
import { isWithin, realPath } from "../workspace/real-path.ts";
import type { Place } from "../workspace/workspace.ts";

export const RULE_FORMS = 'Write it like "bash(npm test)", "bash(git push *)", "edit(src/**)" or "read(/etc/hosts)"';

export interface Rule {
  text: string;
  /** `read`, `edit`, or a tool's name. */
  name: string;
  /** Without one, the rule covers every call of its kind. */
  pattern?: string;
}

const SYNONYMS = table<string>({ read_file: "read", write: "edit", write_file: "edit", edit_file: "edit" });

export function parseRule(text: string): Rule | undefined {
  const [, written, pattern] = /^\s*(\w+)\s*(?:\((.+)\))?\s*$/s.exec(text) ?? [];
  if (!written || pattern?.trim() === "") return undefined;
  const name = written.toLowerCase();
  return { text, name: SYNONYMS[name] ?? name, pattern: pattern?.trim() };
}

export const parseRules = (texts: Iterable<string>): Rule[] => [...texts].flatMap((text) => parseRule(text) ?? []);

/** A pattern that matches this path alone. */
export const exactPath = ({ shown }: Place): string => shown.replace(/[*?[\]{}!\\]/g, "\\$&");

/** A path pattern as the folder or file that it starts with, and a glob for what lies below that. */
function split(pattern: string, root: string, followLinks: boolean): { base: string; glob: string } {
  const parts = expandHome(pattern).split("/");
  const fixed = parts.findIndex((part) => /[*?[{\\]/.test(part));
  const glob = fixed === -1 ? "" : parts.splice(fixed).filter(Boolean).join("/");
  const start = [...parts, "."].join("/");
  return { base: followLinks || /^(?:\/|\.\.\/)/.test(start) ? realPath(start, root) : resolve(root, start), glob };
}

const hasNoSlash = (pattern: string): boolean => /^[^/~]+\/*$/.test(pattern);

function globMatcher(glob: string): (path: string) => boolean {
  const forms = [glob, `${glob}/**`].map((form) => new Bun.Glob(form.normalize()));
  return (path) => forms.some((form) => form.match(path));
}

type Spot = Pick<Place, "path" | "shown" | "inside">;

/**
 * Relative patterns are globs from the workspace; a folder covers what is in it.
 * With `anyDepth`, as deny rules use it, a pattern with no slash matches in every folder, and links are followed.
 * Allow rules follow no link of the workspace, since a repository could point one anywhere.
 */
export function pathMatcher(
  pattern: string | undefined,
  root: string,
  { anyDepth = false } = {},
): (place: Spot) => boolean {
  if (pattern === undefined) return (place) => anyDepth || place.inside;
  const { base, glob } = split(pattern, root, anyDepth);
  const start = base.normalize();
  const below = globMatcher(glob);
  const anywhere = anyDepth && hasNoSlash(pattern) ? globMatcher(`**/${pattern.replace(/\/+$/, "")}`) : undefined;
  return (place) => {
    const path = place.path.normalize();
    if (anywhere?.(place.shown.normalize())) return true;
    return isWithin(path, start) && (!glob || below(relative(start, path)));
  };
}

/** The files and folders that a deny rule's pattern covers now. */
export function pathsOf(pattern: string, root: string): string[] {
  const { base, glob } = split(pattern.replace(/\/\*\*$/, "/."), root, true);
  const scan = (wanted: string, cwd: string): string[] =>
    statOf(cwd)?.isDirectory()
      ? [...new Bun.Glob(wanted).scanSync({ cwd, dot: true, absolute: true, onlyFiles: false })]
      : [];
  if (hasNoSlash(pattern)) return scan(`**/${pattern.replace(/\/+$/, "")}`, root);
  return glob ? scan(glob.replace(/\/\.$/, ""), base) : statOf(base) ? [base] : [];
}

export const matchesPath = (pattern: string | undefined, place: Place, options?: { anyDepth?: boolean }): boolean =>
  pathMatcher(pattern, place.root, options)(place);

const savedFile = (root: string): string => join(workspaceStateDir(root), "allow.json");

/** The rules that the user saved with "always" in this workspace. */
export const savedRules = (root: string): string[] => readJson<string[]>(savedFile(root)) ?? [];

export function saveRules(root: string, rules: string[]): void {
  writePrivate(savedFile(root), JSON.stringify([...new Set([...savedRules(root), ...rules])], null, 2));
}
