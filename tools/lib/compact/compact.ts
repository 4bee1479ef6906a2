import type { Agent } from "../../../core/agent/agent.ts";
import { keepOutput, RESULT_BYTES } from "../../../core/agent/outputs.ts";
import type { ToolResult } from "../../../core/agent/tool.ts";
import type { Details } from "../../../core/messages.ts";
import { byteLength, plural, sum } from "../../../core/util/text.ts";
import { countLines } from "../../../core/workspace/lines.ts";
import { FORMATS, SCRIPT } from "./formats.ts";

export interface Compacted {
  text: string;
  /** What was taken out. */
  removed: string;
  details: Details;
}

/** The note costs about half of this. */
const LEAST_SAVING_BYTES = 200;
const SET_UP =
  /^(?:(?:cd|source|\.|export) (?:[^\s;&|`$<>'"]|'[^']*'|"[^"`$]*")+ && |\w+=[^\s;&|`$<>]* +|timeout \d+\w? )+/;
const LAUNCHER =
  /^(?:npx|bunx|(?:pnpm|npm|yarn) exec|(?:pnpm|yarn)(?= (?:jest|vitest))|(?:uv|poetry) run|python[\d.]* -m) /;
/** These ask for output that a program will read, or in which the tests' own text is mixed. */
const AS_PRINTED =
  /(?:^| )(?:--?json|--message-format|--format|--reporters?[= ](?:json|junit|tap)|--no-?capture|--show-output|--list|--collect-only|--capture[= ](?:no|tee-sys)|-[qvx]*s[qvx]*(?= |$))/;
const DIFF_STAT =
  /^git (?:--no-pager )?diff(?: (?:--stat(?:=[\d,]+)?|--cached|--staged|--no-color|--no-ext-diff|--|[^\s-]\S*))+$/;

/** The program and its arguments, unless the line pipes, redirects or chains: then its author has shaped the output. */
function simpleCommand(line: string): string | undefined {
  const command = line
    .trim()
    .replace(SET_UP, "")
    .replace(/ 2>&1$/, "");
  if (/[;&|<>`\n]|\$\(/.test(command.replace(/'[^']*'|"[^"`$]*"/g, ""))) return undefined;
  return command.replace(/^\S*\//, "").replace(LAUNCHER, "");
}

/** Only if the rows add up to git's own totals. */
function withoutGraphs(output: string): Compacted | undefined {
  const lines = output.trimEnd().split("\n");
  const totals = /^ (\d+) files? changed(?:, (\d+) insertions?\(\+\))?(?:, (\d+) deletions?\(-\))?$/.exec(
    lines.pop() ?? "",
  );
  const rows = lines.map((line) => /^( .* \| +(?:(\d+)|Bin(?: \d+ -> \d+ bytes)?))(?: \+*-*)?$/.exec(line));
  if (!totals || rows.includes(null) || rows.length !== Number(totals[1])) return undefined;
  if (sum(rows.map((row) => Number(row?.[2] ?? 0))) !== Number(totals[2] ?? 0) + Number(totals[3] ?? 0))
    return undefined;
  return {
    text: `${rows.map((row) => row?.[1]).join("\n")}\n${totals[0]}\n`,
    removed: "the +/- graphs; a file's count is both together",
    details: {
      stat_graphs_removed: rows.filter((row) => row?.[0] !== row?.[1]).length,
      per_file_counts: "total_changes_only",
    },
  };
}

/** Undefined if the output is to stay as it is. */
export function compact(line: string, output: string, exit: number): Compacted | undefined {
  const command = simpleCommand(line);
  // A failure may quote lines that look like noise, so it is shortened only where its middle would be cut otherwise.
  if (!command || AS_PRINTED.test(command) || (exit !== 0 && byteLength(output) <= RESULT_BYTES)) return undefined;
  const result =
    DIFF_STAT.test(command) && command.includes(" --stat") ? withoutGraphs(output) : withoutNoise(command, output);
  return result && byteLength(output) - byteLength(result.text) >= LEAST_SAVING_BYTES ? result : undefined;
}

function withoutNoise(command: string, output: string): Compacted | undefined {
  const formats = FORMATS.filter((format) => format.command.test(command) || (format.scripted && SCRIPT.test(command)));
  if (!formats.length) return undefined;
  const plain = Bun.stripANSI(output);
  let text = plain;
  const collapsed = { passed: 0, progress: 0 };
  for (const format of formats.filter(({ proof }) => proof.test(plain))) {
    const { within, report } = format;
    for (const kind of ["passed", "progress"] as const) {
      const quiet = (part: string): string =>
        (format[kind] ?? []).reduce((rest, pattern) => rest.replace(pattern, ""), part);
      const parts = report ? text.split(report) : [text];
      const rest = parts.map((part, i) => (i % 2 ? part : within ? part.replace(within, quiet) : quiet(part))).join("");
      collapsed[kind] += countLines(text) - countLines(rest);
      text = rest;
    }
  }
  const removed = `${plural(collapsed.passed + collapsed.progress, "line")} of passes and progress`;
  return text === plain ? undefined : { text, removed, details: { collapsed_lines: collapsed } };
}

/** What the model gets of a finished command's output, unless that is to stay as it is. */
export function compactOutput(agent: Agent, command: string, output: string, exit: number): ToolResult | undefined {
  const result = compact(command, output, exit);
  if (!result) return undefined;
  const original = agent.run.secrets.mask(output);
  const [id, bytes] = [keepOutput(agent, original), byteLength(original)];
  const text = `${result.text.trimEnd()}\n[Left out: ${result.removed}. All ${bytes} bytes: read_tool_output ${id}]`;
  const sizes = { original_bytes: bytes, rendered_bytes: byteLength(text) };
  return { text, details: { output_compacted: true, ...result.details, ...sizes, raw_output_id: id } };
}
