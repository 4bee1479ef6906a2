/** The rows over the composer: the todo list, waiting messages, what is going on, and the slime's lane. */
import type { TodoItem } from "../../core/messages.ts";
import { oneLine } from "../../core/util/text.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { shimmer, spinner } from "../slime/effects.ts";
import { LANE_WIDTH } from "../slime/slime.ts";
import { framed, type Row } from "../style/rows.ts";
import { clamp, cut, fit, hints, safe, safeLine, widthOf, wrap } from "../style/text.ts";
import { ink, inkFor } from "../style/theme.ts";

export function todoLine({ text, status }: TodoItem): string {
  const line = safeLine(text);
  if (status === "done") return `${ink.good("✓")} ${ink.dim(line)}`;
  return status === "pending" ? `${ink.dim("○")} ${line}` : `${ink.accent("◐")} ${ink.bold(line)}`;
}

/** The part of the list around the open item. */
function todoRows(todo: TodoItem[], height: number): string[] {
  const open = todo.findIndex(({ status }) => status !== "done");
  if (open < 0 || height < 1) return [];
  const top = clamp(open - Number(height > 2), 0, Math.max(0, todo.length - height));
  const rows = todo.slice(top, top + height).map(todoLine);
  const done = todo.filter(({ status }) => status === "done").length;
  if (rows.length < todo.length) rows.push(`${rows.pop()}  ${ink.dim(`${done} of ${todo.length} done`)}`);
  return rows;
}

const elapsed = (ms: number): string => {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
};

function doing({ session, transcript: { items, turn, goal } }: Chat): string {
  // A notice, or a quicker call of the same reply, may come after the work that goes on.
  const last = items.findLast((item) => item.kind !== "notice" && !(item.kind === "call" && item.result));
  if (last?.kind === "call") return "Running";
  if (last?.kind === "reply" && last.streaming && last.text) return "Writing";
  if (turn) return "Thinking";
  return goal && session.busy && last?.kind === "outcome" ? "Checking the goal" : "Working";
}

function stateLine(app: App): string {
  const { chat, approvals, clock, keys } = app;
  if (approvals.count)
    return ink.warn(approvals.shown ? "? Waiting for your approval" : "? An approval waits behind this dialog");
  if (!chat || app.dialogs.top) return "";
  const { pane, transcript, offersPlan, modeAfterPlan } = chat;
  if (pane.focus) return hints(["↑↓", "move"], ["enter", "open or fold"], ["v", "details"], ["esc", "back"]);
  const below = !pane.following && !app.view ? `${ink.accent("↓")} ${hints(["end", "newest"])}` : "";
  if (offersPlan)
    return `${ink.violet("◆")} ${hints([keys.first("accept_plan"), `accept the plan and switch to ${modeAfterPlan}`])}`;
  const endedEarly = !app.view && !app.driver && chat.outcome && chat.session.unfinished;
  if (!app.busy) return below || (endedEarly ? hints(["/continue", "goes on from here"]) : "");
  const { turn, retry } = transcript;
  const ms = clock.now - (turn?.startedAt ?? clock.now);
  clock.wakeAt(clock.now + 1000 - (ms % 1000));
  const wait = retry && retry.until > clock.now ? ` in ${elapsed(retry.until - clock.now + 999)}` : "";
  const state = retry ? ink.warn(`Retry ${retry.attempt}${wait}`) : shimmer(clock)(`${doing(chat)}…`);
  const parts = [state, turn && ink.dim(elapsed(ms)), !app.view && hints(["esc", "stop"]), below];
  return `${spinner(clock)} ${parts.filter(Boolean).join(ink.faint(" · "))}`;
}

/** About `height` rows at most. With a `lane`, the last so many are shared with the slime. */
export function activityRows(app: App, width: number, height: number, lane: number, withTodo: boolean): Row[] {
  const { flashed, chat } = app;
  const { queued = [], todo = [], retry, goal } = (!app.view && !app.dialogs.top && chat?.transcript) || {};
  const urgent = [
    ...queued.slice(-3).map((text) => `${ink.violet("↳ next:")} ${ink.dim(safeLine(oneLine(text, 300)))}`),
    ...(retry ? wrap(safe(oneLine(retry.reason, width * 2)), width - 2).map(ink.warn) : []),
    ...(flashed ? wrap(safe(flashed.text), width - 2).map(inkFor(flashed.level)) : []),
    stateLine(app),
  ].filter(Boolean);
  const aim = goal && height > 3 ? [`${ink.violet("◎ Goal")} ${safeLine(oneLine(goal.text, 300))}`] : [];
  const list = withTodo ? todoRows(todo, Math.min(6, height - urgent.length - aim.length - 2)) : [];
  const lines = [...aim, ...list, ...urgent].map((line) => ` ${cut(line, width - 2)}`);
  const room = width - LANE_WIDTH;
  if (!lane || room < 0) return lines;
  // Text that is too long to sit beside the lane goes above it.
  const beside = Math.min(lane, lines.length - 1 - lines.findLastIndex((line) => widthOf(line) > room));
  const strip = app.slime
    .lane(lane)
    .map((row, y) => framed(row, fit((y >= lane - beside && lines.at(y - lane)) || "", room)));
  return [...lines.slice(0, lines.length - beside), ...strip];
}
