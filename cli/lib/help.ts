import { columns } from "../../core/util/columns.ts";
import { COMMON_FLAGS, commandNames, type Flag, loadCommand } from "./command.ts";

export const HELP_FOOTER = `Environment:
  ANTHROPIC_API_KEY or OPENAI_API_KEY is all that sui needs to start.
  SUI_PROFILE, SUI_MODEL and SUI_EFFORT stand in for their flags. SUI_HOME moves the config.

Exit codes:
  0 done, 1 failed or unfinished, 2 bad usage or config, 3 resume refused,
  4 finished but a call was denied because nobody could be asked, 130 interrupted`;

const section = (title: string, rows: string[][]): string =>
  rows.length ? [`${title}:`, ...columns(rows).map((line) => `  ${line.trimEnd()}`)].join("\n") : "";

export const flagHelp = ({ help, choices }: Flag): string => (choices ? `${help}: ${choices.join(", ")}` : help);

export function flagLabel(name: string, { short, value, bare }: Flag): string {
  const argument = value ? (bare === undefined ? ` ${value}` : ` [${value}]`) : "";
  return `${short ? `-${short}, ` : "    "}--${name}${argument}`;
}

export const usageLines = (name: string | undefined, usage = [""]): string[] =>
  usage.map((form) => ["sui", name, form].filter(Boolean).join(" "));

/** Without a name, the help of sui as a whole. */
export async function helpText(name?: string): Promise<string> {
  const { summary, usage, flags, examples = [] } = await loadCommand(name);
  const others = name ? [] : commandNames;
  const commands = await Promise.all(others.map(async (other) => [other, (await loadCommand(other)).summary]));
  const options = Object.entries<Flag>({ ...flags, ...COMMON_FLAGS }).map(([long, flag]) => [
    flagLabel(long, flag),
    flagHelp(flag),
  ]);
  return [
    summary,
    ["Usage:", ...usageLines(name, usage)].join("\n  "),
    section("Commands", commands),
    section("Options", options),
    examples.length ? `Examples:\n${examples.map(([command, what]) => `  # ${what}\n  ${command}`).join("\n")}` : "",
    name ? "" : HELP_FOOTER,
  ]
    .filter(Boolean)
    .join("\n\n");
}
