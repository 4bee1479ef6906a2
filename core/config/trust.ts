import { join } from "node:path";
import { workspaceStateDir } from "../paths.ts";
import { readJson, writePrivate } from "../util/files.ts";
import { sha256 } from "../util/hash.ts";

/** Project file name to the hash of the content that the user saw and trusted. */
type Trusted = Record<string, string>;

export const trustFile = (root: string): string => join(workspaceStateDir(root), "trust.json");

/** A test for many files, which reads the record once. Trust is in content, so it ends when a file changes. */
export function trustIn(root: string): (name: string, content: string) => boolean {
  let trusted: Trusted | undefined;
  return (name, content) => {
    trusted ??= readJson<Trusted>(trustFile(root)) ?? {};
    return trusted[name] === sha256(content);
  };
}

/** Whether some content of the file has been trusted, be it the present one or not. */
export const everTrusted = (root: string, name: string): boolean => name in (readJson<Trusted>(trustFile(root)) ?? {});

/** Trusts exactly these files, by name and content, and no others. */
export function setTrusted(root: string, files: Record<string, string>): void {
  const hashes = Object.entries(files).map(([name, content]) => [name, sha256(content)]);
  writePrivate(trustFile(root), JSON.stringify(Object.fromEntries(hashes)));
}
