/** What a report says, as blocks that Markdown and HTML each set in their own way. */
import { type JournalEvent, MAIN } from "../core/events.ts";
import type { FileChange, Message, ToolCall } from "../core/messages.ts";
import { formatCacheRate, formatMeasured, formatUsd, usageSummary } from "../core/model/usage-text.ts";
import { totalOf } from "../core/model/usage-total.ts";
import { callTitle } from "../core/transcript.ts";
import { clip } from "../core/util/text.ts";
import { duration } from "../core/util/time.ts";
import { MissionState } from "../mission/state.ts";
import { comparisonRows, eventLine, planText, statusText, warnings } from "../mission/text.ts";
import type { Source } from "./source.ts";

export type Block =
  | { kind: "heading"; level: 1 | 2; text: string }
  | { kind: "note"; text: string; bad?: boolean }
  | { kind: "table"; rows: string[][] }
  /** Outside text, shown exactly as it is. A `folded` one may start closed. */
  | { kind: "text"; label: string; text: string; folded?: boolean; bad?: boolean }
  | { kind: "diff"; label: string; text: string }
  | { kind: "chart"; of: "cost" | "timeline" };

const RESULT_BYTES = 4000;
const NOT_RECORDED = "Not recorded";

const heading = (level: 1 | 2, text: string): Block => ({ kind: "heading", level, text });
const timeOf = (at?: number): string =>
  at ? `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC` : NOT_RECORDED;

export function* documentOf(source: Source): Generator<Block> {
  const { run, status, reason, partial, startedAt, endedAt, usage, diff } = source.summary;
  yield heading(1, run.title || `Run ${run.id}`);
  if (partial) yield { kind: "note", bad: true, text: `Partial: this run was ${status} when it was exported.` };
  yield {
    kind: "table",
    rows: [
      ["Run", run.id],
      ["Kind", run.kind],
      ["Workspace", run.cwd],
      ["Status", status],
      ["Started", timeOf(startedAt)],
      ["Last event", timeOf(endedAt)],
      ["Usage", usage.length ? usageSummary(totalOf(usage)) : NOT_RECORDED],
      ...(source.mission ? [["Branch", source.mission.branch ?? "None"]] : []),
    ],
  };
  if (reason) yield { kind: "text", label: "Why it ended", text: reason, bad: true };
  if (source.mission) yield* missionBlocks(source, source.mission);
  if (diff) yield { kind: "diff", label: "Accepted work", text: diff };
  if (usage.length) yield* usageBlocks(source);
  for (const [agent, events] of source.transcripts()) {
    yield heading(2, agent === MAIN ? "Transcript" : `Transcript of ${agent}`);
    yield* transcriptBlocks(events);
  }
  yield {
    kind: "note",
    text: "Known secrets are redacted. A report holds project code, so review it before you share it.",
  };
}

function* missionBlocks(source: Source, state: MissionState): Generator<Block> {
  yield heading(2, "Mission");
  yield { kind: "text", label: "Task", text: state.request?.task ?? NOT_RECORDED };
  yield { kind: "text", label: "Plan", text: planText(state) || NOT_RECORDED };
  const tasks = state.tasks.map((task) => [
    task.spec.id,
    statusText(task),
    `${task.failures}`,
    task.spec.depends_on.join(", "),
  ]);
  if (tasks.length) yield { kind: "table", rows: [["Task", "Status", "Rejected attempts", "After"], ...tasks] };
  for (const text of warnings(state)) yield { kind: "note", text, bad: true };
  yield { kind: "chart", of: "timeline" };
  const replay = new MissionState();
  const lines: string[] = [];
  for (const event of source.events({ agent: MAIN })) {
    replay.apply(event);
    const line = eventLine(event, replay);
    if (line)
      lines.push(
        `${duration(event.at - (source.summary.startedAt ?? 0)).padStart(8)}  ${line.text.replaceAll("\n", `\n${" ".repeat(10)}`)}`,
      );
  }
  yield { kind: "text", label: "Gates, escalations and audits", text: lines.join("\n") };
  if (state.merge) yield { kind: "text", label: "Merged result", text: state.merge.stat };
  if (state.comparison) yield { kind: "table", rows: comparisonRows(state, source.summary.usage) };
}

function* usageBlocks({ summary: { usage } }: Source): Generator<Block> {
  const rows = usage.map((line) => [
    line.purpose === "chat" ? line.agent : `${line.agent} (${line.purpose})`,
    line.model,
    `${line.requests}`,
    `${line.failed}`,
    formatMeasured(line.prompt, line.requests),
    formatMeasured(line.output, line.requests),
    formatCacheRate(line),
    formatMeasured(line.cost, line.requests, formatUsd),
  ]);
  yield heading(2, "Usage");
  yield { kind: "table", rows: [["Agent", "Model", "Requests", "Failed", "In", "Out", "Cache", "Cost"], ...rows] };
  if (rows.flat().some((cell) => cell === "unknown" || cell.endsWith("+"))) {
    yield {
      kind: "note",
      text: "Some usage or prices are missing. A total that ends in + counts only what was recorded.",
    };
  }
  yield { kind: "chart", of: "cost" };
}

function* transcriptBlocks(events: Iterable<JournalEvent>): Generator<Block> {
  const open = new Map<string, ToolCall>();
  for (const event of events) {
    if (event.type === "message") yield* messageBlocks(event.message, open);
    else if (event.type === "request" && event.error)
      yield { kind: "note", bad: true, text: `A request failed: ${event.error}` };
    else if (event.type === "turn_end" && event.status !== "done") {
      yield { kind: "note", bad: true, text: `The turn ended as ${event.status}: ${event.reason ?? NOT_RECORDED}` };
    } else if (event.type === "goal")
      yield { kind: "note", text: `Goal ${event.status}: ${event.reason ?? event.text}` };
    else if (event.type === "files") yield* [{ kind: "note" as const, text: event.text }, ...diffBlocks(event.changes)];
  }
  for (const call of open.values()) yield { kind: "note", bad: true, text: `${titleOf(call)}: no result is recorded` };
}

const titleOf = (call: ToolCall): string => `${call.name} ${callTitle(call)}`.trim();

function* messageBlocks(message: Message, open: Map<string, ToolCall>): Generator<Block> {
  if (message.role === "assistant") {
    if (message.text.trim()) yield { kind: "text", label: "Assistant", text: message.text };
    for (const call of message.calls) open.set(call.id, call);
    return;
  }
  const text = message.text + (message.images?.length ? `\n[${message.images.length} image(s) left out]` : "");
  if (message.role === "user") {
    yield { kind: "text", label: message.runtime ? "Runtime" : "User", text };
    return;
  }
  const { callId, name, status, details } = message;
  const call = open.get(callId);
  open.delete(callId);
  const label = `${call ? titleOf(call) : name} → ${[status !== "ok" && status, details?.summary].filter(Boolean).join(", ") || "ok"}`;
  const shown = clip(text, RESULT_BYTES, (bytes) => `\n[${bytes} bytes left out; the json format has them]\n`);
  // The label has room for one short line.
  const command = details?.command?.text;
  const whole = command && !label.includes(command) ? `$ ${command}\n${shown}` : shown;
  yield { kind: "text", label, text: whole, folded: true, bad: status !== "ok" };
  yield* diffBlocks(details?.changes);
}

const diffBlocks = (changes: FileChange[] = []): Block[] =>
  changes.flatMap(({ path, diff, added, removed }) =>
    diff ? { kind: "diff" as const, label: `${path} +${added} -${removed}`, text: diff } : [],
  );
