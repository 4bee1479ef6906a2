/** The commands that a line hands to another program or shell. It errs toward finding too many. */
import { basename } from "node:path";
import { parseShell, type Script, type Simple, type Word } from "./shell.ts";

/** Programs that run the rest of their arguments as another command, with the short flags that take a value. */
const WRAPPERS = new Map(
  `sudo:ugCDhpRrtTU doas:uC env:uC command builtin exec:a coproc nohup nice ionice:c time:fo timeout:s xargs:IadE
   setsid stdbuf:ioe watch flock caffeinate npx:p bunx:p busybox do then else ! chrt taskset chroot unshare nsenter:t
   setpriv prlimit su:sg runuser:usg script strace:eop ltrace:eo parallel fakeroot xvfb-run:s systemd-run:pu find`
    .split(/\s+/)
    .map((entry) => [entry.replace(/:.*/, ""), entry.split(":")[1] ?? ""]),
);
/** The same, after a subcommand. */
const RUNNER =
  /^(?:(?:uv|poetry|pipenv|pdm|conda|pixi|git bisect) run|(?:npm|pnpm|yarn|bundle|direnv|mise) exec|git submodule foreach)(?= )/;
/** Flags with a value that are usual before a wrapper's program or a program's subcommand. */
export const LONG_VALUED =
  /^--(?:user|group|unset|chdir|signal|output|arg-file|delimiter|package|with|project|name|python|extra|prefix|workspace|filter|cwd|dir|directory|context|namespace|kubeconfig|profile|region|git-dir|work-tree)$/;
/** These take one operand before the command. */
const OPERAND_FIRST = ["flock", "chroot", "su", "direnv"];
/** An expansion that stays one word, and is not given to a flag that takes shell code. */
const ONE_VALUE = /^(?:-[^cS])?"[^@]*"$|^-[^$`,]*$|^--(?!command|split-string)[\w-]+="/;
const EXEC = /^-(?:exec|ok)/;
const SHELL = /^(?:ba|da|z|k)?sh$/;
/** As a script's name, it stands for another command's output. */
const STREAM = /^(?:<\(|["']?\/(?:dev\/stdin|dev\/fd\/|proc\/[^/]+\/fd\/))/;
const MAX_WRAPPER_WORDS = 64;
/** In all, since each piece of code can hold many more. */
const MAX_SCRIPTS = 64;
const UNKNOWN: Simple = { words: [undefined], typed: [] };

function from({ words, typed }: Simple, at: number): Simple {
  const [path, ...args] = words.slice(at);
  return { words: [path && basename(path), ...args], typed: typed.slice(at) };
}

/** The shell code among a program's arguments. With no operand a shell reads it from stdin, where it cannot be seen. */
function codeGivenTo({ words: [program = "", ...args], typed }: Simple): Word[] {
  const isStream = (at: number): boolean => STREAM.test(args[at] ?? typed[at + 1] ?? "");
  if (program === "." || program === "source") return isStream(args[0] === "--" ? 1 : 0) ? [undefined] : [];
  if (program === "eval") return args;
  if (program === "trap") return args.slice(0, 1);
  if (program === "git")
    return typed.some((text, i) => args[i - 2] === "-c" && /alias\./.test(text)) ? [undefined] : [];
  if (!SHELL.test(program) || args.includes("--version") || args.includes("--help")) return [];
  const at = args.findIndex((word, i) => !/^[-+]/.test(word ?? "") && !/^[-+][a-z]*o$/i.test(args[i - 1] ?? ""));
  const has = (flag: RegExp): boolean => args.slice(0, at).some((word) => flag.test(word ?? ""));
  if (at >= 0 && has(/^-\w*c/)) return [args[at]];
  return at < 0 || has(/^-\w*s/) || isStream(at) ? [undefined] : [];
}

/** Where the wrapper's own name ends, or 0 if it is none. */
function wrapperLength({ words }: Simple): number {
  const [program = "", first = ""] = words;
  if (program === "find") return words.findIndex((word) => EXEC.test(word ?? "")) + 1;
  if (WRAPPERS.has(program)) return program === "command" && /^-[vV]$/.test(first) ? 0 : 1;
  return RUNNER.exec(words.slice(0, 4).join(" "))?.[0].split(" ").length ?? 0;
}

/**
 * Follows wrappers down to the program that they run. On the way, a word with spaces may be shell code, as in
 * `flock -c`, and an expansion may be the program. After it, both are arguments.
 */
function codeOnTheWay(command: Simple, depth = 0): Word[] {
  const { words, typed } = command;
  const program = words[0] ?? "";
  if (program === "find" && words.some((word, at) => !word && EXEC.test(words[at - 1] ?? ""))) return [undefined];
  const valued = new RegExp(`^-[a-z]*[${WRAPPERS.get(program) ?? "np"}]$`);
  const code: Word[] = [];
  let operands = OPERAND_FIRST.includes(program) ? 1 : 0;
  for (let at = wrapperLength(command); at > 0 && at < words.length; at++) {
    const [word, text = "", flag = ""] = [words[at], words[at] ?? typed[at], words[at - 1]];
    if (/^"?\w+=|^\{\}$/.test(text)) continue;
    const isOwn =
      /^[-\d]/.test(text) || valued.test(flag) || LONG_VALUED.test(flag) || (!/^-\w*c$/.test(flag) && operands-- > 0);
    if (word === undefined && !(isOwn && ONE_VALUE.test(text))) return [undefined];
    if (word && /\s/.test(word)) code.push(word.replace(/^-\w|^--[\w-]+=/, ""));
    if (!isOwn)
      return depth > MAX_WRAPPER_WORDS ? [undefined] : [...code, ...codeOnTheWay(from(command, at), depth + 1)];
  }
  return code;
}

/** As in `uv run pytest -k sudo`: what follows the program is its arguments, as if it had been run directly. */
function namesProgramAt(command: Simple, at: number): boolean {
  const [runner = "", program = "-"] = [command.words[0], command.words[at]];
  const takesOperands = WRAPPERS.has(runner) || runner === "direnv" || runner === "mise";
  return !takesOperands && !program.startsWith("-") && !wrapperLength(from(command, at));
}

/** The command itself, and any that may begin further on in it. */
function commandsIn(command: Simple): Simple[] {
  const { words, typed } = command;
  const length = wrapperLength(command);
  if (!length) return [command];
  if (namesProgramAt(command, length)) return [command, from(command, length)];
  const starts = words.keys().filter((at) => at >= length && words[at] !== undefined);
  // xargs adds arguments that nobody can see.
  const fed = words.includes("xargs") ? { words: [...words, undefined], typed: [...typed, '"$@"'] } : command;
  return [command, ...starts.take(MAX_WRAPPER_WORDS).map((at) => from(fed, at))];
}

export async function everyCommand(whole: Script): Promise<Simple[]> {
  const found: Simple[] = [];
  const scripts = [whole];
  for (const script of scripts) {
    if (script.broken) found.push(UNKNOWN);
    for (const command of script.commands.map((one) => from(one, 0))) {
      const commands = commandsIn(command);
      found.push(...commands);
      for (const code of [...commands.map(codeGivenTo), ...codeOnTheWay(command).map((word) => [word])]) {
        if (code.includes(undefined) || scripts.length > MAX_SCRIPTS) found.push(UNKNOWN);
        else if (code.length) scripts.push(await parseShell(code.join(" ")));
      }
    }
  }
  return found;
}
