import { basename, dirname, parse } from "node:path";
import { SuiError } from "../../core/errors.ts";
import { entriesOf, statOf } from "../../core/util/files.ts";
import { nearest } from "../../core/util/suggest.ts";
import type { Place } from "../../core/workspace/workspace.ts";

const NEIGHBOURS = 2000;

const loosely = (name: string): string => name.normalize("NFKC").toLowerCase();

/** In the folder above it, a name that differs by a slip, its case, its accents' form or its extension. */
function likelyFor(path: string): string | undefined {
  const entries = entriesOf(dirname(path)).slice(0, NEIGHBOURS);
  const known = new Map(entries.map(({ name }) => [loosely(name), name]));
  const wanted = loosely(basename(path));
  const sameStem = [...known.keys()].find((name) => parse(name).name === parse(wanted).name);
  const found = known.get(wanted) ?? known.get(sameStem ?? nearest(wanted, [...known.keys()]) ?? "");
  // Where the two look alike, as with the narrow space in a Mac screenshot's name, only an escape tells them apart.
  const escaped = (one: string): string => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return found && (known.has(wanted) ? found.replace(/[^ -~]/g, escaped) : found);
}

export function mustExist(place: Place): void {
  if (!statOf(place.path)) throw missing(place);
}

/** Says what may have been meant. */
export function missing({ path, shown }: Place, cure = ""): SuiError {
  const numbered = /^(.+?)(?::\d+[-:\d]*|#L\d+[-L\d]*)$/.exec(path)?.[1];
  if (numbered && statOf(numbered)) return new SuiError(`${shown} does not exist. Leave the line number out of path.`);
  if (/[*?]/.test(shown)) return new SuiError(`${shown} does not exist: path takes one file or folder, not a pattern.`);
  const likely = likelyFor(path);
  return new SuiError(`${shown} does not exist.${likely ? ` Did you mean "${likely}" in that folder?` : ""}${cure}`);
}
