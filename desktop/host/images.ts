/** The images of drafts, a file each: in the saved state they would be written again with every key. */
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { stateDir } from "../../core/paths.ts";
import { entriesOf, statOf, writePrivate } from "../../core/util/files.ts";
import { sha256 } from "../../core/util/hash.ts";

/** Time for any window to save the draft that names a new one. */
const GRACE_MS = 60_000;

const folder = (): string => join(stateDir(), "desktop-images");

/** From base64 to its hash. */
export function keepImage(data: string): string {
  const bytes = Buffer.from(data, "base64");
  const hash = sha256(bytes);
  writePrivate(join(folder(), hash), bytes);
  return hash;
}

export function keptImage(hash: string): string {
  const path = join(folder(), basename(hash));
  if (!statOf(path)) throw new Error("An image of this message is gone. Remove it, and attach it again.");
  return readFileSync(path, "base64");
}

/** Deletes those that the text of the saved state does not name. */
export function pruneImages(saved: string): void {
  for (const { name: hash } of entriesOf(folder())) {
    const path = join(folder(), hash);
    if (!saved.includes(hash) && Date.now() - (statOf(path)?.mtimeMs ?? 0) > GRACE_MS) rmSync(path, { force: true });
  }
}
