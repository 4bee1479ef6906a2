import type { Pricing } from "../settings/profiles.ts";
import { table } from "../util/table.ts";
import { sum } from "../util/text.ts";

/** Tokens as the provider reported them. What it left out is absent, never zero. */
export interface Usage {
  /** The whole prompt, cached or not. */
  prompt?: number;
  uncached?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Reasoning included. */
  output?: number;
  /** The provider's own figure, in USD. */
  billed?: number;
  /** The multiple of the usual prices that its speed tier costs. */
  priceFactor?: number;
}

/** What sui itself did, or saw, that keeps a request from extending the one before it. */
export type MissCause = "first" | "model" | "effort" | "tools" | "guidance" | "fold" | "expiry";

export interface RequestRecord {
  /** `chat`, `compactor`, `goal`, ... */
  purpose: string;
  profile: string;
  model: string;
  usage: Usage;
  /** USD; absent when a count or a price is missing. */
  cost?: number;
  /** A subscription paid for it, so it has no cost of its own. */
  included?: true;
  ms: number;
  firstDeltaMs?: number;
  miss?: MissCause;
  error?: string;
}

/** Each speed tier's multiple of the standard price. */
export const SPEED_PRICES = table<number>({ flex: 0.5, fast: 2, priority: 2, ultrafast: 6 });

function pricesFor(pricing: Pricing, prompt: number): Pricing {
  return pricing.tiers?.toSorted((a, b) => b.above - a.above).find((tier) => prompt > tier.above) ?? pricing;
}

export function costOf(usage: Usage, pricing: Pricing | undefined): number | undefined {
  const { prompt, cacheRead, cacheWrite = 0, output, billed, priceFactor = 1 } = usage;
  if (billed !== undefined) return billed;
  if (!pricing || prompt === undefined || output === undefined) return undefined;
  const price = pricesFor(pricing, prompt);
  // The split matters only where cached tokens have a price of their own.
  if (cacheRead === undefined && (price.cached ?? price.input) !== price.input) return undefined;
  if ((cacheRead && price.cached === undefined) || (cacheWrite && price.cache_write === undefined)) return undefined;
  const read = cacheRead ?? 0;
  const input = Math.max(0, prompt - read - cacheWrite) * price.input;
  const cached = read * (price.cached ?? 0) + cacheWrite * (price.cache_write ?? 0);
  return ((input + cached + output * price.output) * priceFactor) / 1e6;
}

/** For a spending cap, which cannot leave anything unknown: gaps are filled on the dear side. */
export function estimateCost(usage: Usage, guess: { prompt: number; output: number }, pricing: Pricing): number {
  const filled = { cacheRead: 0, ...guess, ...JSON.parse(JSON.stringify(usage)) };
  const { input, output, cached = input, cache_write = input * 1.25 } = pricesFor(pricing, filled.prompt);
  return costOf(filled, { input, output, cached, cache_write }) ?? 0;
}

/** A total, and how many requests reported a value for it. */
export interface Measured {
  sum: number;
  reported: number;
}

/** `prompt` and `read` cover only the `measured` requests: those that reported both. */
export interface CacheTally {
  requests: number;
  measured: number;
  prompt: number;
  read: number;
}

const BUCKETS = ["prompt", "uncached", "cacheRead", "cacheWrite", "output", "cost"] as const;

export interface Totals extends Record<(typeof BUCKETS)[number], Measured> {
  requests: number;
  failed: number;
  /** How many of the requests a subscription paid for. */
  included?: number;
  /** An epoch's first request has nothing of its own to read from the cache, so it is counted apart. */
  first: CacheTally;
  later: CacheTally;
  misses: Partial<Record<MissCause, number>>;
}

export interface UsageLine extends Totals {
  agent: string;
  model: string;
  purpose: string;
}

export function emptyTotals(): Totals {
  const buckets = Object.fromEntries(BUCKETS.map((bucket) => [bucket, { sum: 0, reported: 0 }]));
  const tally = (): CacheTally => ({ requests: 0, measured: 0, prompt: 0, read: 0 });
  return { ...buckets, requests: 0, failed: 0, included: 0, first: tally(), later: tally(), misses: {} } as Totals;
}

export function addRequest(totals: Totals, { usage, cost, included, miss, error }: RequestRecord): void {
  totals.requests++;
  if (included) totals.included = (totals.included ?? 0) + 1;
  if (error) totals.failed++;
  else if (miss) totals.misses[miss] = (totals.misses[miss] ?? 0) + 1;
  for (const bucket of BUCKETS) {
    const value = bucket === "cost" ? cost : usage[bucket];
    if (value === undefined) continue;
    totals[bucket].sum += value;
    totals[bucket].reported++;
  }
  const tally = miss && miss !== "fold" && miss !== "expiry" ? totals.first : totals.later;
  tally.requests++;
  if (error || usage.prompt === undefined || usage.cacheRead === undefined || usage.cacheRead > usage.prompt) return;
  tally.measured++;
  tally.prompt += usage.prompt;
  tally.read += usage.cacheRead;
}

/** There is a line for each agent, model and purpose. Agents named `kind#id` are many, and share their kind's. */
export function addToLines(lines: UsageLine[], id: string, request: RequestRecord): void {
  const [agent = id] = id.split("#");
  const { model, purpose } = request;
  let line = lines.find((other) => other.agent === agent && other.model === model && other.purpose === purpose);
  if (!line) {
    line = { agent, model, purpose, ...emptyTotals() };
    lines.push(line);
  }
  addRequest(line, request);
}

/** The token-weighted share of prompts read from the cache, from 0 to 1; undefined if none was measured. */
export function cacheRate(...tallies: CacheTally[]): number | undefined {
  const prompt = sum(tallies.map((tally) => tally.prompt));
  return prompt ? sum(tallies.map((tally) => tally.read)) / prompt : undefined;
}
