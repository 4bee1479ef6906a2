/** Shell completions and the man page, made from the commands' own declarations. */
import { shellQuote } from "../../core/util/text.ts";
import { version } from "../../package.json";
import { COMMON_FLAGS, type Command, commandNames, type Flag, loadCommand } from "./command.ts";
import { flagHelp, flagLabel, HELP_FOOTER, usageLines } from "./help.ts";

interface Described extends Pick<Command, "summary" | "usage" | "examples"> {
  /** Empty for bare `sui`. */
  name: string;
  flags: [long: string, flag: Flag][];
}

/** Bare `sui` comes last, since it is the shells' catch-all case. */
export function describeCommands(): Promise<Described[]> {
  return Promise.all(
    [...commandNames, ""].map(async (name) => {
      const command = await loadCommand(name || undefined);
      return { ...command, name, flags: Object.entries<Flag>({ ...command.flags, ...COMMON_FLAGS }) };
    }),
  );
}

const takesPath = ({ value = "" }: Flag): boolean => /FILE|DIR|PATH/.test(value);

function bash(commands: Described[]): string {
  const cases = commands.map(({ name, flags }) => {
    const choices = flags.flatMap(([long, flag]) =>
      flag.choices ? `--${long}) words="${flag.choices.join(" ")}" ;; ` : [],
    );
    const all = flags.map(([long]) => `--${long}`).join(" ");
    return `    ${name || "*"}) flags="${all}"; case $previous in ${choices.join("")}esac ;;`;
  });
  return `_sui() {
  local typed=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} command=\${COMP_WORDS[1]} flags= words=
  case \${COMP_WORDS[0]##*/} in
    sui-*) command=\${COMP_WORDS[0]##*sui-} ;;
    *) [ "$COMP_CWORD" = 1 ] && words="${commandNames.join(" ")}" ;;
  esac
  case $command in
${cases.join("\n")}
  esac
  [[ $typed == -* ]] && words=$flags
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}
complete -o default -F _sui sui sui-mission sui-certify`;
}

function zsh(commands: Described[]): string {
  const spec = ([long, flag]: [string, Flag]): string => {
    const action = flag.choices ? `(${flag.choices.join(" ")})` : takesPath(flag) ? "_files" : " ";
    const value = flag.value
      ? `${flag.bare === undefined ? ":" : "::"}${flag.value.replaceAll(":", "\\:")}:${action}`
      : "";
    return shellQuote(`${flag.repeats ? "*" : ""}--${long}[${flag.help.replace(/[\\[\]:$`]/g, "\\$&")}]${value}`);
  };
  const names = commands.flatMap(({ name, summary }) => (name ? shellQuote(`${name}:${summary}`) : []));
  const cases = commands.map(
    ({ name, flags }) => `  ${name || "*"}) _arguments ${flags.map(spec).join(" ")} '*:file:_files' ;;`,
  );
  return `#compdef sui sui-mission sui-certify
local -a subcommands=(${names.join(" ")})
local command=$words[2]
if [[ $service == sui-* ]]; then
  command=\${service#sui-}
elif (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
  _describe command subcommands
  return
fi
case $command in
${cases.join("\n")}
esac`;
}

function fish(commands: Described[]): string {
  const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const lines = commands.flatMap(({ name, summary, flags }) => {
    const when = quote(
      name ? `__fish_seen_subcommand_from ${name}` : `not __fish_seen_subcommand_from ${commandNames.join(" ")}`,
    );
    const options = flags.map(([long, flag]) => {
      const value = flag.choices
        ? ` -x -a ${quote(flag.choices.join(" "))}`
        : takesPath(flag)
          ? " -r"
          : flag.value
            ? " -x"
            : "";
      return `complete -c sui -n ${when} -l ${long}${flag.short ? ` -s ${flag.short}` : ""}${value} -d ${quote(flag.help)}`;
    });
    return name ? [`complete -c sui -f -n __fish_use_subcommand -a ${name} -d ${quote(summary)}`, ...options] : options;
  });
  return lines.join("\n");
}

function man(commands: Described[]): string {
  const roff = (text: string): string =>
    text
      .replaceAll("\\", "\\e")
      .replaceAll("-", "\\-")
      .replace(/^[.']/gm, "\\&$&")
      .replace(
        /[^\0-~]/gu,
        (character) => `\\[u${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`,
      );
  const verbatim = (lines: string[]): string => `.PP\n.nf\n${roff(lines.join("\n"))}\n.fi`;
  const entry = (term: string, text: string): string => `.TP\n\\fB${roff(term.trim())}\\fR\n${roff(text)}`;
  const body = ({ name, summary, usage, flags, examples = [] }: Described): string[] => [
    roff(summary),
    verbatim(usageLines(name, usage)),
    ...flags
      .filter(([long]) => !name || !(long in COMMON_FLAGS))
      .map(([long, flag]) => entry(flagLabel(long, flag), flagHelp(flag))),
    ...examples.map(([command, what]) => entry(command, what)),
  ];
  return [
    `.TH SUI 1 "" "sui ${version}"`,
    ".SH NAME\nsui \\- a coding agent for the terminal",
    ...commands.flatMap((command) => (command.name ? [] : [".SH DESCRIPTION", ...body(command)])),
    ".SH COMMANDS",
    ...commands.flatMap((command) => (command.name ? [`.SS ${command.name}`, ...body(command)] : [])),
    ".SH NOTES",
    verbatim([HELP_FOOTER]),
  ].join("\n");
}

export const GENERATORS = { bash, zsh, fish, man };
