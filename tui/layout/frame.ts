/** One frame: the header, the body, what is going on, the composer or what stands in for it, and the status line. */
import type { App } from "../app.ts";
import { flow } from "../slime/effects.ts";
import type { Mood } from "../slime/slime.ts";
import { EDGE } from "../style/marks.ts";
import { framed, padRows, type Row, rich } from "../style/rows.ts";
import { center, clamp, fit, hints, safe, spread, widthOf, wrap } from "../style/text.ts";
import { ink } from "../style/theme.ts";
import { activityRows } from "./activity.ts";
import { headerRow } from "./header.ts";
import { homeRows } from "./home.ts";
import { SIDEBAR_WIDTH, showsSidebar, sidebarRows } from "./sidebar.ts";
import { statusRow } from "./status.ts";

/** Smaller than this, the frame is laid out as if it were not, and then clipped. */
const MIN = { width: 20, height: 6 };
const COMPANION_ROWS = 9;

function moodOf({ approvals, busy, chat }: App): Mood {
  if (approvals.count) return "asking";
  if (busy) return "working";
  const status = chat?.outcome?.status ?? "stopped";
  return status === "stopped" ? "idle" : status === "done" ? "glad" : "glum";
}

function viewRows(app: App, { page, scroller }: NonNullable<App["view"]>, width: number, height: number): Row[] {
  const all = page.render(width - 2);
  const empty = [
    ...app.slime.napping(width),
    "",
    ...wrap(safe(page.empty ?? ""), width - 2).map((line) => center(ink.dim(line), width)),
  ].slice(1 - height);
  const rows = all.length
    ? scroller.window(all, height - 1, page.selectedRow).map((row) => framed(row, " "))
    : [...padRows([], Math.max(0, (height - empty.length - 1) >> 1)), ...empty];
  const position = all.length ? scroller.position : "";
  const pairs: [string, string][] = [
    ["esc", "chat"],
    ...(all.length ? (page.hints ?? []) : []),
    [app.keys.first("view"), "next view"],
  ];
  while (pairs.length > 1 && widthOf(hints(...pairs) + position) > width - 3) pairs.pop();
  return [...padRows(rows, Math.max(0, height - 1)), ` ${spread(hints(...pairs), ink.accent(position), width - 2)}`];
}

function bodyRows(app: App, width: number, height: number, hasLane: boolean): Row[] {
  const { view, chat } = app;
  if (height < 1) return [];
  if (view) return viewRows(app, view, width, height);
  if (!chat?.transcript.items.length) return app.opening && !app.dialogs.top ? [] : homeRows(app, width, height);
  const rows = chat.pane.render(width, height);
  if (hasLane || !app.busy || height - rows.length < COMPANION_ROWS) return rows;
  return [...padRows(rows, height - 4), ...app.slime.lane(3).map((row) => framed(row, " "))];
}

function dockRows(app: App, width: number, height: number): Row[] {
  const { dialogs, approvals, composer, driver, chat, busy, clock } = app;
  const draft = (room: number): Row[] => {
    const working = busy && !approvals.count;
    const paint = working ? flow(clock) : chat?.pane.focus ? ink.faint : ink.border;
    const placeholder =
      driver?.placeholder ??
      (chat?.transcript.queued.length
        ? "↑ takes the waiting message back"
        : busy
          ? "Add a message for the next step"
          : "Ask anything, or / for commands");
    return composer.render(width, room, paint, placeholder);
  };
  const under = approvals.shown && approvals.drafting ? draft(3) : [];
  const question = approvals.render(width, height - under.length);
  if (dialogs.top) return dialogs.top.render(width, height);
  if (question.length) return [...question, ...under];
  return app.view ? [] : draft(height);
}

export function frame(app: App, realWidth: number, realHeight: number): Row[] {
  const [width, height] = [Math.max(MIN.width, realWidth), Math.max(MIN.height, realHeight)];
  app.slime.feel(moodOf(app));
  const header = height >= 28 ? [headerRow(app, width), ""] : height >= 12 ? [headerRow(app, width)] : [];
  const room = height - header.length - 1;
  const dock = dockRows(app, width, height >= 30 ? room - 6 : room).slice(0, room);
  const covered = Boolean(app.dialogs.top || app.view || !app.chat?.transcript.items.length);
  const lane = height < 26 || covered ? 0 : 3;
  const side = showsSidebar(app, width);
  const space = room - dock.length;
  const activity = space > 0 ? activityRows(app, width, clamp(space >> 1, 1, 14), lane, !side).slice(-space) : [];
  const [bodyWidth, bodyHeight] = [side ? width - SIDEBAR_WIDTH : width, space - activity.length];
  let body = padRows(bodyRows(app, bodyWidth, bodyHeight, lane > 0), bodyHeight);
  if (side) {
    const bar = sidebarRows(app, SIDEBAR_WIDTH - 3);
    body = body.map((row, y) => {
      const [left, right] = [rich(row), framed(bar[y] ?? "", EDGE + ink.faint("│ ") + EDGE)];
      return {
        text: fit(left.text, bodyWidth) + right.text,
        click: (x) => (x < bodyWidth ? left.click?.(x) : right.click?.(x - bodyWidth)),
      };
    });
  }
  return [...header, ...body, ...activity, ...dock, statusRow(app, width)].slice(0, realHeight);
}
