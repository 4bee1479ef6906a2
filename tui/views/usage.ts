import {
  type CacheTally,
  cacheRate,
  type Measured,
  type RequestRecord,
  type UsageLine,
} from "../../core/model/usage.ts";
import { formatTokens, formatUsd } from "../../core/model/usage-text.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import { columns } from "../../core/util/columns.ts";
import { percent, plural, sum } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import { defineView } from "../extend.ts";
import { gauge } from "../layout/sidebar.ts";
import { clamp, hang, safeLine, widthOf, wrap } from "../style/text.ts";
import { ink } from "../style/theme.ts";

const CHART = { rows: 4, requests: 200 };

/** Unknown is kept apart from zero. */
const figure = ({ sum: total, reported }: Measured, requests: number, format = formatTokens): string =>
  reported === 0 ? ink.dim("—") : format(total) + (reported < requests ? ink.warn("+") : "");

const rateText = (rate: number | undefined): string => (rate === undefined ? ink.dim("—") : percent(rate));

function tableRows(lines: UsageLine[], width: number): string[] {
  const heads = ["Requests", "In", "Cached", "Written", "Out", "Cache", "Cost"];
  const nameOf = ({ agent, model, purpose }: UsageLine): string =>
    `${safeLine(purpose === "chat" ? agent : `${agent} ${purpose}`)} ${ink.accent(safeLine(model))}`;
  const cellsOf = (line: UsageLine): string[] => [
    `${line.requests}${line.failed ? ink.bad(` (${line.failed} failed)`) : ""}`,
    ...[line.prompt, line.cacheRead, line.cacheWrite, line.output].map((bucket) => figure(bucket, line.requests)),
    rateText(cacheRate(line.first, line.later)),
    line.included === line.requests ? "included" : figure(line.cost, line.requests - (line.included ?? 0), formatUsd),
  ];
  const table = columns(
    [["Agent and model", ...heads].map(ink.dim), ...lines.map((line) => [nameOf(line), ...cellsOf(line)])],
    1,
  );
  if (widthOf(table[0] ?? "") <= width) return table;
  return lines.flatMap((line) => [
    nameOf(line),
    ...hang(
      wrap(
        cellsOf(line)
          .map((cell, i) => `${ink.dim(heads[i] ?? "")}\u00a0${cell}`)
          .join("  "),
        width - 2,
      ),
      "  ",
    ),
  ]);
}

function cacheRow(name: string, tally: CacheTally[], width: number): string[] {
  const [measured, requests] = [sum(tally.map((one) => one.measured)), sum(tally.map((one) => one.requests))];
  const rate = cacheRate(...tally);
  const coverage = width < 50 ? `${measured}/${requests}` : `${measured} of ${requests} measured`;
  return [name, gauge(rate ?? 0, clamp(width - 52, 4, 30)), rateText(rate), ink.dim(coverage)];
}

/** One bar for each request, as tall as the share of its prompt that was read from the cache. */
function chartRows(requests: RequestRecord[], width: number): string[] {
  const size = requests.length * 3 <= width - 6 ? 2 : 1;
  const rates = requests
    .slice(6 - width)
    .map(({ usage: { prompt, cacheRead }, error }) =>
      error || !prompt || cacheRead === undefined || cacheRead > prompt ? undefined : cacheRead / prompt,
    );
  return Array.from({ length: CHART.rows }, (_, y) => {
    const floor = y === CHART.rows - 1;
    const bars = rates.map((rate) => {
      if (rate === undefined) return ink.dim((floor ? "?" : "").padEnd(size));
      const eighths = clamp(Math.round((rate * CHART.rows - (CHART.rows - 1 - y)) * 8), Number(floor), 8);
      return (rate < 0.5 ? ink.warn : ink.accent)((" ▁▂▃▄▅▆▇█"[eighths] ?? "").repeat(size));
    });
    return `${ink.dim((y === 0 ? "100%" : floor ? "0%" : "").padStart(4))} ${bars.join(size > 1 ? " " : "")}`;
  });
}

export default defineView({
  open: ({ chat }) => ({
    empty: "No request has been made in this chat.",
    render(width) {
      const lines = chat?.usage;
      if (!chat || !lines?.length) return [];
      const { run, agent } = chat.session;
      const requests = run.journal
        .events({ type: "request", last: CHART.requests })
        .filter((event) => event.type === "request");
      const { purpose, firstDeltaMs } = requests.at(-1) ?? {};
      const { first, later, misses } = totalOf(lines);
      const causes = Object.entries(misses).map(([cause, count]) => `${cause} ×${count}`);
      const delay = firstDeltaMs === undefined ? "" : `, first output after ${duration(firstDeltaMs)}`;
      const notes = [
        ...(purpose ? [`Latest: epoch ${agent.epoch.value?.epoch ?? 1}, ${safeLine(purpose)} request${delay}.`] : []),
        ...(causes.length
          ? [`Misses that sui can explain: ${causes.join(", ")}. The provider's own causes are unknown.`]
          : []),
        "— and ? are not reported, 0 is a reported zero, and + marks a partial total.",
      ];
      return [
        ...tableRows(lines, width),
        "",
        ink.bold("Prompt tokens read from the cache"),
        ...columns(
          [
            cacheRow("All", [first, later], width),
            cacheRow("First of an epoch", [first], width),
            cacheRow("Later", [later], width),
          ],
          2,
        ),
        "",
        ...(requests.length
          ? [
              ink.bold(`The chat's last ${plural(Math.min(requests.length, width - 6), "request")}`),
              ...chartRows(requests, width),
              "",
            ]
          : []),
        ...notes.flatMap((note) => wrap(note, width).map(ink.dim)),
      ];
    },
  }),
});
