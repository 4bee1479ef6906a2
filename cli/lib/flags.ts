import { UsageError } from "../../core/errors.ts";
import { nearest, suggest } from "../../core/util/suggest.ts";

export interface Flag {
  help: string;
  short?: string;
  /** The name of its value. Without one it is a switch. */
  value?: string;
  choices?: readonly string[];
  repeats?: true;
  /** The value when none follows it. */
  bare?: string;
}

export type Flags = Record<string, Flag>;

export const COMMON_FLAGS = {
  directory: { short: "C", value: "DIR", help: "work in DIR" },
  help: { short: "h", help: "show this help" },
} as const satisfies Flags;

type Value<F> = F extends { repeats: true }
  ? string[]
  : F extends { choices: readonly (infer Choice)[] }
    ? Choice
    : F extends { value: string }
      ? string
      : true;

export type Parsed<F extends Flags> = {
  [Name in keyof (F & typeof COMMON_FLAGS)]?: Value<(F & typeof COMMON_FLAGS)[Name]>;
};

/** Not `util.parseArgs`, which has no optional values and refuses a message that starts with a dash. */
export function parseFlags<F extends Flags>(
  command: { flags?: F; usage?: string[] },
  args: string[],
  commandName?: string,
  /** The commands that a first word may have been meant as. */
  commands: string[] = [],
): { flags: Parsed<F>; words: string[] } {
  const known: Flags = { ...command.flags, ...COMMON_FLAGS };
  const help = `See \`${["sui", commandName, "--help"].filter(Boolean).join(" ")}\`.`;
  const flags: Record<string, string | string[] | true> = {};
  const words: string[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, typed, attached] = FLAG.exec(arg) ?? [];
    if (arg === "--") words.push(...rest.splice(0));
    else if (!typed) words.push(arg);
    else {
      const [name, flag] =
        Object.entries(known).find(([long, { short }]) => typed === `--${long}` || (short && typed === `-${short}`)) ??
        [];
      if (!name || !flag) {
        const match = nearest(ELSEWHERE[typed] ?? typed.replace(/^-+/, ""), Object.keys(known));
        const other = words[0] && nearest(words[0], commands);
        const meant = other ? `\`sui ${other}\`, with the options after it` : match && `--${match}`;
        throw new UsageError(`Unknown option ${typed}. ${meant ? `Did you mean ${meant}?` : help}`);
      }
      const value = flagValue(typed, flag, attached, rest);
      flags[name] = flag.repeats ? [...((flags[name] as string[]) ?? []), String(value)] : value;
    }
  }
  if (words.length && !command.usage && !flags.help) {
    throw new UsageError(`\`sui ${commandName}\` takes no arguments. To send this as a message, use -p "…".`);
  }
  return { flags: flags as Parsed<F>, words };
}

/** Flags of other agents, by their names here. */
const ELSEWHERE: Record<string, string> = {
  "-c": "resume",
  "--continue": "resume",
  "-r": "resume",
  "-m": "model",
  "-v": "version",
};

const FLAG = /^(--?[A-Za-z][\w-]*)(?:=(.*))?$/s;

function flagValue(typed: string, flag: Flag, attached: string | undefined, rest: string[]): string | true {
  if (!flag.value) {
    if (attached !== undefined) throw new UsageError(`${typed} takes no value.`);
    return true;
  }
  const [next] = rest;
  // An optional value is one word; a sentence after the flag is the message.
  const follows =
    next !== undefined && next !== "--" && !FLAG.test(next) && !(flag.bare !== undefined && /\s|^-$/.test(next));
  const value = attached ?? (follows ? rest.shift() : flag.bare);
  if (value === undefined) throw new UsageError(`${typed} needs a value: ${typed} ${flag.value}.`);
  if (flag.choices && !flag.choices.includes(value))
    throw new UsageError(`${typed}: "${value}" is not valid. ${suggest(value, flag.choices)}`);
  return value;
}

export function positiveNumber(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const number = Number(text.replace(/^\$/, ""));
  if (number > 0 && Number.isFinite(number)) return number;
  throw new UsageError(`${flag} needs a number above 0, not "${text}".`);
}
