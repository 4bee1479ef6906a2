/** A branch gets pushed, so no secret may enter one unseen. */
import { masksIn } from "../../core/secrets.ts";
import { sum } from "../../core/util/text.ts";
import type { FilePatch } from "../git/patch.ts";

type Mask = (text: string) => string;

export const countSecrets = (text: string, mask: Mask): number => masksIn(mask(text)).length - masksIn(text).length;

/** Files that gain one. A secret that only moves, within a file or to another, is no news. */
export function gainingSecrets(files: FilePatch[], mask: Mask): string[] {
  const gains = files.map(({ path, added, removed }) => ({
    path,
    gain: countSecrets(added.join("\n"), mask) - countSecrets(removed.join("\n"), mask),
  }));
  const total = sum(gains.map(({ gain }) => gain));
  return total > 0 ? gains.flatMap(({ path, gain }) => (gain > 0 ? path : [])) : [];
}
