/** The page's two charts, as inline SVG. */
import { MAIN } from "../core/events.ts";
import { formatTokens, formatUsd } from "../core/model/usage-text.ts";
import { plural, printable, sum } from "../core/util/text.ts";
import { duration } from "../core/util/time.ts";
import { PHASES } from "../mission/text.ts";
import type { Source } from "./source.ts";

const WIDTH = 900;
const ROW = 24;
const LABELS = 150;
const MAX_BARS = 150;
const BARS_HEIGHT = 140;

/** Outside text, as text of a page. */
export const safe = (text: string): string => Bun.escapeHTML(printable(text));

const text = (x: number, y: number, words: string, anchor = "start"): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${safe(words)}</text>`;

const rect = (box: { x: number; y: number; width: number; height: number }, style: string, tip: string): string => {
  const sizes = Object.entries(box).map(([name, value]) => `${name}="${value.toFixed(1)}"`);
  return `<rect class="${style}" ${sizes.join(" ")} rx="2"><title>${safe(tip)}</title></rect>`;
};

function figure(caption: string, height: number, parts: string[], legend: [style: string, meaning: string][]): string {
  const keys = legend.map(([style, meaning]) => `<span class="key ${style}"></span>${meaning}`).join(" ");
  const svg = `<svg role="img" aria-label="${caption}" viewBox="0 0 ${WIDTH} ${height}">${parts.join("")}</svg>`;
  return `<figure><figcaption><b>${caption}</b> ${keys}</figcaption>${svg}</figure>`;
}

interface Span {
  style: string;
  label: string;
  from: number;
  to?: number;
}

/** One lane for the mission's phases, and one for each task. */
export function timeline(source: Source): string {
  const { startedAt = 0, endedAt = 0 } = source.summary;
  const lanes = new Map<string, Span[]>();
  let before = startedAt;
  const close = (spans: Span[], at: number): void => {
    const last = spans.at(-1);
    if (last) last.to ??= at;
  };
  for (const event of source.events({ agent: MAIN })) {
    const { at } = event;
    if (event.type === "mission_start" || event.type === "mission_end") {
      // After a crash, the last event is all that is known of when it ended.
      for (const spans of lanes.values()) close(spans, event.type === "mission_end" ? at : before);
    } else if (event.type === "mission_phase") {
      const spans = lanes.getOrInsert("(mission)", []);
      close(spans, at);
      spans.push({ style: "phase", label: PHASES[event.phase], from: at });
    } else if (event.type === "mission_task" && !(event.status === "working" && event.commit)) {
      const spans = lanes.getOrInsert(event.task, []);
      const last = spans.at(-1);
      const verdict = event.status === "accepted" || event.status === "rejected";
      if (verdict && last) Object.assign(last, { style: event.status, label: `${last.label}, ${event.status}` });
      close(spans, at);
      if (!verdict && event.status !== "failed") spans.push({ style: event.status, label: event.status, from: at });
    }
    before = at;
  }
  const xOf = (at: number): number =>
    LABELS + ((at - startedAt) / Math.max(1, endedAt - startedAt)) * (WIDTH - LABELS - 2);
  const parts = [...lanes].flatMap(([name, spans], row) => [
    text(LABELS - 8, row * ROW + 16, name.slice(0, 20), "end"),
    ...spans.flatMap(({ style, label, from, to = endedAt }) => {
      const box = { x: xOf(from), y: row * ROW + 2, width: Math.max(2, xOf(to) - xOf(from) - 1), height: ROW - 4 };
      const fits = style === "phase" && box.width > label.length * 7;
      return [rect(box, style, `${label}: ${duration(to - from)}`), fits ? text(box.x + 4, box.y + 14, label) : ""];
    }),
  ]);
  const foot = lanes.size * ROW + 16;
  const axis = [text(LABELS, foot, "0"), text(WIDTH, foot, duration(endedAt - startedAt), "end")];
  return figure(
    "Timeline",
    foot + 6,
    [...parts, ...axis],
    [
      ["working", "worker"],
      ["accepted", "gates passed"],
      ["rejected", "rejected"],
      ["escalating", "escalation"],
    ],
  );
}

/** A bar for each request, or for each group of them in a long run. Without any price it shows tokens. */
export function costChart(source: Source): string {
  const priced = source.summary.usage.some(({ cost }) => cost.reported > 0);
  const values: (number | undefined)[] = [];
  for (const event of source.events({ type: "request" })) {
    if (event.type === "request") values.push(priced ? event.cost : event.usage.prompt);
  }
  const format = priced ? formatUsd : formatTokens;
  const size = Math.ceil(values.length / MAX_BARS);
  const bars = [...Map.groupBy(values, (_, at) => Math.floor(at / size)).values()].map((group) => ({
    total: sum(group.map((value) => value ?? 0)),
    unknown: group.includes(undefined),
  }));
  const top = Math.max(0, ...bars.map(({ total }) => total));
  const step = Math.min(48, (WIDTH - 70) / bars.length);
  const parts = bars.map(({ total, unknown }, at) => {
    const height = Math.max(2, (total / (top || 1)) * BARS_HEIGHT);
    const tip = `Request ${at * size + 1}: ${unknown && !total ? "unknown" : format(total) + (unknown ? "+" : "")}`;
    return rect(
      { x: 70 + at * step, y: 6 + BARS_HEIGHT - height, width: step * 0.8, height },
      unknown ? "phase" : "working",
      tip,
    );
  });
  const axis = [text(62, 16, format(top), "end"), text(62, BARS_HEIGHT + 6, "0", "end")];
  const per = size > 1 ? plural(size, "request") : "request";
  const caption = priced ? `Cost per ${per}` : `Cost is unknown. Prompt tokens per ${per}`;
  return figure(
    caption,
    BARS_HEIGHT + 12,
    [...parts, ...axis],
    bars.some(({ unknown }) => unknown) ? [["phase", "not all recorded"]] : [],
  );
}
