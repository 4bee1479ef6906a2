/** The task graph, and under it the gates and live transcript of the chosen agent. */
import { columns } from "../../core/util/columns.ts";
import type { GateResult } from "../../mission/events.ts";
import type { Mission } from "../../mission/mission.ts";
import { workerId } from "../../mission/state.ts";
import { statusText } from "../../mission/text.ts";
import type { App } from "../app.ts";
import { topAround } from "../dialogs/dialog.ts";
import { defineView } from "../extend.ts";
import { costText, gateRow, markOf, phaseText } from "../mission/board.ts";
import { driverOf } from "../mission/driver.ts";
import type { Row } from "../style/rows.ts";
import { clamp, fit, hang, safe, safeLine, spread, wrap } from "../style/text.ts";
import { fill, ink } from "../style/theme.ts";
import { blockRows, blocksOf } from "../transcript/blocks.ts";

/** Rows of the screen that are not the view's. */
const FRAME_ROWS = 6;
const OUTPUT_ROWS = 4;

interface Entry {
  agent: string;
  cells: string[];
  gates: GateResult[];
}

function entriesOf({ state, run }: Mission, app: App): Entry[] {
  const { busy } = driverOf(app);
  const depths = new Map<string, number>();
  const role = (agent: string, name: string, status: string, gates: GateResult[] = []): Entry => ({
    agent,
    cells: [`${ink.violet("◆")} ${name}`, ink.dim(status)],
    gates,
  });
  const tasks = state.tasks.flatMap((task) => {
    const { id, depends_on, objective } = task.spec;
    const depth = Math.max(-1, ...depends_on.map((other) => depths.get(other) ?? 0)) + 1;
    depths.set(id, depth);
    const indent = depth ? ink.faint(`${"  ".repeat(Math.min(depth, 4) - 1)}└ `) : "";
    const after = depends_on.length ? ink.accent(`after ${depends_on.join(", ")}  `) : "";
    const cells = [
      `${indent}${markOf(task, busy, app)} ${id}`,
      statusText(task),
      after + ink.dim(safeLine(objective.split("\n")[0] ?? "")),
    ];
    const escalated = task.status === "escalating" || run.usage.some(({ agent }) => agent === `escalation:${id}`);
    return [
      { agent: workerId(id), cells, gates: task.gates },
      ...(escalated ? [role(`escalation:${id}`, `${id} escalation`, "")] : []),
    ];
  });
  return [
    role("orchestrator", "plan", state.plan ? "submitted" : "reading"),
    ...tasks,
    ...(state.plan ? [role("auditor", "audit", state.audit?.verdict ?? "", state.merge ? state.gates : [])] : []),
  ];
}

function gateRows(gates: GateResult[], width: number): string[] {
  return gates.flatMap((gate) => [
    gateRow(gate, width),
    ...hang(gate.output ? wrap(safe(gate.output), width - 2).slice(-OUTPUT_ROWS) : [], "  ").map(ink.dim),
  ]);
}

/** The last `most` rows. */
function transcriptRows(app: App, agent: string, width: number, most: number, open = false): string[] {
  const { items, turn } = driverOf(app).transcriptOf(agent);
  let rows: string[] = [];
  for (const block of blocksOf(items).toReversed()) {
    if (rows.length >= most) break;
    const look = { width, open, reasoning: open, live: turn !== undefined && !rows.length, clock: app.clock };
    rows = [...blockRows(block, look), ...rows];
  }
  return rows.slice(-most);
}

export default defineView({
  open(app) {
    let entries: Entry[] = [];
    /** Until the user picks one, the view follows the work. */
    let picked: string | undefined;
    let at = 0;
    return {
      empty: "No mission has run here yet. /mission starts one.",
      hints: [
        ["↑↓", "agent"],
        ["enter", "transcript"],
      ],
      render(width) {
        const { mission } = driverOf(app);
        if (!mission) return [];
        const { state, run } = mission;
        entries = entriesOf(mission, app);
        const active = state.tasks.find(({ status }) => status !== "waiting" && status !== "accepted");
        const followed = picked ?? (active ? workerId(active.spec.id) : state.merge ? "auditor" : "orchestrator");
        at = Math.max(
          0,
          entries.findIndex(({ agent }) => agent === followed),
        );
        const height = app.tty.size.height - FRAME_ROWS;
        const shown = clamp(height >> 1, 3, entries.length);
        const top = topAround(at, shown, entries.length);
        const list = columns(entries.map(({ cells }) => cells)).map((text, index): Row => {
          const click = (): void => {
            picked = entries[index]?.agent;
          };
          return { text: index === at ? fill.chosen(fit(text, width)) : fit(text, width), click };
        });
        const { agent = "", gates = [] } = entries[at] ?? {};
        const accepted = state.tasks.filter(({ status }) => status === "accepted").length;
        const rows = [
          spread(
            ink.bold(safeLine(run.info.title)),
            `${phaseText(state)}  ${accepted}/${state.tasks.length}  ${costText(mission)}`,
            width,
          ),
          ...list.slice(top, top + shown),
          ink.faint(fit(`── ${agent} `.padEnd(width, "─"), width)),
          ...gateRows(gates, width).slice(-Math.max(2, height >> 2)),
        ];
        return [...rows, ...transcriptRows(app, agent, width, Math.max(1, height - rows.length))];
      },
      onKey({ name }) {
        const { agent, gates = [] } = entries[at] ?? {};
        if (!agent) return false;
        if (name === "up" || name === "down") {
          at = clamp(at + (name === "up" ? -1 : 1), 0, entries.length - 1);
          picked = entries[at]?.agent;
        } else if (name === "enter") {
          const body = (width: number): string[] => [
            ...transcriptRows(app, agent, width, 5000, true),
            ...gateRows(gates, width),
          ];
          void app.dialogs.page({ title: agent, live: true, body });
        } else return false;
        return true;
      },
    };
  },
});
