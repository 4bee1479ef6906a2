import { MAIN, type SuiEvent } from "../../core/events.ts";
import { todoText } from "../../core/memory/brief.ts";
import { type CallItem, callTitle, type Item, retryText } from "../../core/transcript.ts";
import { oneLine, printable } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import { type Paint, paintDiff } from "./output.ts";

const DIFF_LINES = 24;
const FAILURE_LINES = 4;

const indent = (text: string): string => text.replace(/^/gm, "    ");

/** What a headless run says on stderr about an event, given the item that it changed and the one shown last. */
export function activityText(event: SuiEvent, item: Item | undefined, paint: Paint, last?: Item): string | undefined {
  if (event.type === "retry") return paint.yellow(printable(retryText(event)));
  if (event.type === "todo") return paint.dim(indent(printable(todoText(event.items))));
  if (item?.kind === "notice") return (item.level === "info" ? paint.dim : paint.yellow)(printable(item.text));
  if (item?.kind === "reply" && !item.streaming && !item.final) return printable(item.text.trim()) || undefined;
  if (item?.kind !== "call" || event.type === "call_output") return undefined;
  const title = `${paint.cyan("●")} ${paint.bold(item.call.name)} ${printable(callTitle(item.call))}`.trimEnd();
  if (!item.result) return title;
  if (item.startedAt === undefined) return [title, ...resultLines(item, "", paint)].join("\n");
  // Calls that ran side by side end under each other's titles.
  const label = last === item ? "" : `${printable(oneLine(callTitle(item.call) || item.call.name, 60))}: `;
  return resultLines(item, label, paint).join("\n");
}

/** What a run waits for after an event: empty if its other lines show that, and undefined if it is as before. */
export function waitText(event: SuiEvent, hasGoal: boolean): string | undefined {
  if (event.agent !== MAIN) return undefined;
  if (event.type === "message") return event.message.role === "assistant" ? "" : "Thinking…";
  if (event.type === "turn_end") return hasGoal && event.status === "done" ? "Checking the goal…" : "";
  const texts: Record<string, string> = { turn_start: "Thinking…", text_delta: "Writing…", call_start: "", idle: "" };
  return texts[event.type];
}

function resultLines({ result, startedAt, endedAt = 0 }: CallItem, label: string, paint: Paint): string[] {
  if (!result) return [];
  const { status, text, details } = result;
  const ms = endedAt - (startedAt ?? endedAt);
  const summary = printable(details?.summary ?? (status === "ok" ? "done" : oneLine(text, 300)));
  const ending = (status === "ok" ? paint.dim : paint.red)(
    `  ${label}${summary}${ms >= 1000 ? ` · ${duration(ms)}` : ""}`,
  );
  const diffs = (details?.changes ?? []).map(({ path, diff }, _, all) => {
    const lines = diff.trimEnd().split("\n").slice(2);
    const shown = lines.slice(0, DIFF_LINES).map((line) => (line.length > 200 ? `${line.slice(0, 200)}…` : line));
    const name = all.length > 1 ? `${paint.bold(printable(path))}\n` : "";
    return indent(name + paintDiff([...shown, ...(lines.length > DIFF_LINES ? ["…"] : [])].join("\n"), paint));
  });
  const said = status === "error" && details?.command ? text.replace(/\n?\[exit \d+\].*$/s, "").split("\n") : [];
  const failure = said
    .filter(Boolean)
    .slice(-FAILURE_LINES)
    .map((line) => paint.dim(indent(printable(oneLine(line, 200)))));
  return [...diffs, ...failure, ending];
}
