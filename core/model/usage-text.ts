import { percent, plural, sum } from "../util/text.ts";
import { type CacheTally, cacheRate, type Measured, type Totals } from "./usage.ts";

export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_950 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`;
}

export const formatUsd = (usd: number): string => `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

/** A trailing + marks a total that some requests are missing from. */
export function formatMeasured({ sum: total, reported }: Measured, requests: number, format = formatTokens): string {
  return reported === 0 ? "unknown" : format(total) + (reported < requests ? "+" : "");
}

/** What a subscription covers is "included", never zero. */
export function formatCost({ cost, requests, included = 0 }: Pick<Totals, "cost" | "requests" | "included">): string {
  if (included && included === requests) return "included";
  return formatMeasured(cost, requests - included, formatUsd) + (included ? " and included" : "");
}

/** With its coverage, if some requests are missing from it. */
function formatRate(...tallies: CacheTally[]): string {
  const rate = cacheRate(...tallies);
  if (rate === undefined) return "unknown";
  const measured = sum(tallies.map((tally) => tally.measured));
  const requests = sum(tallies.map((tally) => tally.requests));
  return `${percent(rate)}${measured < requests ? ` (${measured} of ${requests} measured)` : ""}`;
}

export const formatCacheRate = ({ first, later }: Totals): string => formatRate(first, later);

/** Requests, tokens, cache rate and cost on one line. */
export function usageSummary(totals: Totals): string {
  const { requests } = totals;
  return [
    plural(requests, "request"),
    `tokens in ${formatMeasured(totals.prompt, requests)}, out ${formatMeasured(totals.output, requests)}`,
    `cache ${formatCacheRate(totals)}`,
    `cost ${formatCost(totals)}`,
  ].join(" · ");
}

/** The whole accounting, one fact a row. */
export function usageRows(totals: Totals): [label: string, value: string][] {
  const { requests, failed, first, later } = totals;
  const tokens = (measured: Measured): string => formatMeasured(measured, requests);
  const split = `uncached ${tokens(totals.uncached)}, cache read ${tokens(totals.cacheRead)}, cache write ${tokens(totals.cacheWrite)}`;
  const part = (tally: CacheTally): string => (tally.requests ? formatRate(tally) : "none");
  const misses = Object.entries(totals.misses).map(([cause, count]) => `${cause} ${count}`);
  return [
    ["requests", `${requests}${failed ? `, ${failed} failed` : ""}`],
    ["tokens in", `${tokens(totals.prompt)} (${split})`],
    ["tokens out", tokens(totals.output)],
    ["cache", formatCacheRate(totals)],
    [`  first (${first.requests})`, part(first)],
    [`  later (${later.requests})`, part(later)],
    ["misses", misses.join(", ") || "none known"],
    ["cost", formatCost(totals)],
  ];
}
