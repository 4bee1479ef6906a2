import { nameOf } from "./git.ts";

export interface FilePatch {
  path: string;
  added: string[];
  removed: string[];
  /** The lines are all of the new file and all of the old one, changed or not. */
  whole?: boolean;
}

/** The changed lines of each text file in a patch from `Clone.diff`. */
export function filesOf(patch: string): FilePatch[] {
  // Not the `m` flag: it also takes a carriage return for a line's end, and a file's own text can follow one.
  return `\n${patch}`.split(/\ndiff --git [^\n]*/).flatMap((file) => {
    const [head = "", ...hunks] = file.split(/\n@@[^\n]*/);
    const quoted = [...head.matchAll(/\n(?:---|\+\+\+) ("?[ab]\/[^\n\t]*)/g)].at(-1)?.[1];
    const lines = hunks.flatMap((hunk) => hunk.split("\n"));
    const signed = (sign: string): string[] => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : []));
    return quoted ? { path: nameOf(quoted).path.slice(2), added: signed("+"), removed: signed("-") } : [];
  });
}
