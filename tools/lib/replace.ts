/** The one matcher for edits. It is exact, except that CRLF and LF count as the same. */
import { SuiError } from "../../core/errors.ts";
import { Secrets } from "../../core/secrets.ts";
import { lineAt } from "../../core/workspace/lines.ts";
import { nearMiss } from "./near-miss.ts";

export interface Replacement {
  old_str: string;
  new_str: string;
  replace_all?: boolean;
}

const toLf = (text: string): string => text.replaceAll("\r\n", "\n");

function positionsOf(text: string, part: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + part.length)) found.push(at);
  return found;
}

/** The ending of the line that `at` is in, or of the one before it if that is the last and has none. */
function endingNear(text: string, at: number): string {
  const next = text.indexOf("\n", at);
  return text[(next === -1 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/** `next`, which has LF endings, with each line ending as it did in `before`, and new lines as their neighbour. */
export function withEndingsOf(before: string, next: string, usual: string): string {
  if (!before.includes("\r\n") && usual === "\n") return next;
  const endings = new Map<string, string[]>();
  for (const ended of before.split("\n").slice(0, -1).reverse()) {
    const [line, ending] = ended.endsWith("\r") ? [ended.slice(0, -1), "\r\n"] : [ended, "\n"];
    endings.getOrInsert(line, []).push(ending);
  }
  const lines = next.split("\n");
  const last = lines.pop();
  return lines.map((line) => line + (endings.get(line)?.pop() ?? usual)).join("") + last;
}

/** Returns the new text. Everything outside the matches stays as it is. */
export function replace(
  text: string,
  { old_str, new_str, replace_all }: Replacement,
  secrets = new Secrets({}),
): { text: string; count: number } {
  if (old_str === "") throw new SuiError("old_str is empty. To create a file, use write_file.");
  if (old_str === new_str) throw new SuiError("old_str and new_str are the same.");
  if (!(old_str.isWellFormed() && new_str.isWellFormed()))
    throw new SuiError("old_str or new_str holds half of a surrogate pair. Write the whole character.");
  const flat = toLf(text);
  const old = toLf(old_str);
  const matches = positionsOf(flat, old);
  const [first] = matches;
  if (first === undefined)
    throw new SuiError(`old_str is not in the file. ${nearMiss(flat, old, toLf(new_str), secrets)}`);
  const second = flat.indexOf(old, first + 1);
  if (second !== -1 && !replace_all) {
    const lines = new Set([first, second, ...matches.slice(0, 8)].map((at) => lineAt(flat, at)));
    throw new SuiError(
      `old_str matches more than once (${lines.size > 1 ? "lines" : "line"} ${[...lines].join(", ")}). Add text around it, or set replace_all.`,
    );
  }

  // Walks both texts together, to turn an offset in `flat` into one in `text`.
  let returns = 0;
  let nextReturn = text.indexOf("\r\n");
  const original = (at: number): number => {
    for (; nextReturn !== -1 && nextReturn < at + returns; returns++) nextReturn = text.indexOf("\r\n", nextReturn + 2);
    return at + returns;
  };
  const replacement = toLf(new_str);
  const pieces: string[] = [];
  let done = 0;
  for (const at of matches) {
    const [start, end] = [original(at), original(at + old.length)];
    const usual = flat.length === text.length || !replacement.includes("\n") ? "\n" : endingNear(text, start);
    // An edit that changes nothing but line endings means them.
    const next = old === replacement ? new_str : withEndingsOf(text.slice(start, end), replacement, usual);
    pieces.push(text.slice(done, start), next);
    done = end;
  }
  return { text: pieces.join("") + text.slice(done), count: matches.length };
}
