/** How the pattern of a `bash` rule is held against one command. */
import { basename } from "node:path";
import { parseShell, type Simple, spelt } from "./shell.ts";
import { LONG_VALUED } from "./wrappers.ts";

/** A pattern's words, and whether it ends in the wildcard. */
export async function readPattern(pattern: string): Promise<{ words: string[]; open: boolean } | undefined> {
  const fixed = pattern.replace(/(?:^|[ :]|(?<=\w))\*$/, "");
  if (fixed === "") return { words: [], open: true };
  const { commands, plain, writes } = await parseShell(fixed);
  const words = commands[0]?.words.map((word) => word ?? "") ?? [];
  return plain && commands.length === 1 && !writes.length ? { words, open: fixed !== pattern } : undefined;
}

/** Whether `wanted` come in this order among `args`. Short flags count in any order and grouping. */
function mentions(args: string[], wanted: string[]): boolean {
  const isShort = (word: string): boolean => /^-[a-z]+$/i.test(word);
  const letters = args.filter(isShort).join("");
  let at = -1;
  return wanted.every((word) => {
    if (isShort(word) && word.length <= 4) return [...word].every((letter) => letters.includes(letter));
    at = args.findIndex(
      (other, i) => i > at && (other === word || other.startsWith(`${word}=`) || new Bun.Glob(word).match(other)),
    );
    return at >= 0;
  });
}

/** An expansion stands where one of these subcommands would, as in `git $verb`. */
function hidesSubcommand({ words, typed }: Simple, names: string[]): boolean {
  let found = 0;
  for (let at = 1; at < words.length && found < names.length; at++) {
    const [word, text = "", flag = ""] = [words[at], typed[at], words[at - 1]];
    const isValue = (/^-\w$/.test(flag) || LONG_VALUED.test(flag)) && !/^[^{]*\{.*,/.test(text);
    if (word === names[found]) found++;
    else if (!/^[-+]/.test(text) && !isValue) return word === undefined;
  }
  return false;
}

/** An expansion that is spelt as a flag, such as `-r{f,}`. */
const HIDDEN_FLAG = /^"?-[\w-]*[$`{]|^\{(?:.*,)?-|^\$'[-\\]/;

export interface Ban {
  /** The pattern's words in order, with anything between and after. */
  covers(command: Simple): boolean;
  /** An expansion could supply the words that are missing. */
  mayCover(command: Simple): boolean;
}

/** A pattern as a deny rule reads it: generously. */
export async function readBan(pattern: string): Promise<Ban> {
  const read = /\w\*$/.test(pattern) ? undefined : await readPattern(pattern);
  const [program = "*", ...wanted] = read?.words ?? pattern.replace(/ \*$/, "").split(/\s+/);
  const subcommands = wanted.filter((word) => /^[a-z][\w:-]*$/.test(word));
  const operands = wanted.filter((word) => !word.startsWith("-"));
  const has = (command: Simple, some: string[]): boolean => {
    const [name = "", ...args] = spelt(command);
    return new Bun.Glob(basename(program)).match(name) && mentions(args, some);
  };
  const hidesFlag = ({ words, typed }: Simple): boolean =>
    typed.some((text, i) => words[i] === undefined && HIDDEN_FLAG.test(text));
  return {
    covers: (command) => has(command, wanted),
    mayCover: (command) =>
      (has(command, []) && hidesSubcommand(command, subcommands)) || (has(command, operands) && hidesFlag(command)),
  };
}
