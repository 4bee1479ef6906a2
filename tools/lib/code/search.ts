/** The action `search`: the best region of each of the best files. */
import type { ToolResult } from "../../../core/agent/tool.ts";
import { byteLength, oneLine, plural, sum } from "../../../core/util/text.ts";
import type { ContextArgs } from "../../code_context.ts";
import { type Excerpt, factsOf, render, roomIn } from "./layout.ts";
import { literalPattern, matches } from "./matcher.ts";
import { WORKERS } from "./pool.ts";
import { isSideline, type Scan } from "./scan.ts";
import type { Hit } from "./sift.ts";
import type { Region } from "./source.ts";
import { nameScore, type Terms, termsOf } from "./terms.ts";

const MAX_REGIONS = 20;
/** Files that are parsed beyond those shown, since a hint can be wrong. */
const SPARE_CANDIDATES = 24;
const LEAST_REGION_BYTES = 300;
/** What each of DEFINES can add to a score at most. */
const HINT_SCORES = [0, 0.2, 0.6, 1];

/** Files whose text or path holds a term. */
async function candidates(scan: Scan, query: string): Promise<{ terms: Terms; hits: Hit[] }> {
  const names = termsOf(query);
  const patterns = names.map((name) => literalPattern(name, { ignoreCase: true }));
  const byPath = new Map<string, Hit>();
  const found = await scan.sift({ patterns, names }, (batch) => {
    const named = batch.filter((path) => patterns.some((pattern) => matches(path, pattern)));
    for (const path of named) byPath.set(path, { path, counts: [], defines: [] });
    return batch;
  });
  for (const hit of found) byPath.set(hit.path, hit);
  const rarity = names.map((_, i) => Math.log(2 + scan.total / (1 + found.filter(({ counts }) => counts[i]).length)));
  const weights = rarity.map((one) => one / sum(rarity));
  return { terms: { names, patterns, weights }, hits: [...byPath.values()] };
}

export async function search(scan: Scan, query: string, request: ContextArgs, maxBytes: number): Promise<ToolResult> {
  const limit = Math.min(request.limit ?? 5, MAX_REGIONS);
  const { terms, hits } = await candidates(scan, query);
  const { names, patterns, weights } = terms;
  const weighed = (value: (term: number) => number | boolean | undefined): number =>
    sum(weights.map((weight, i) => weight * Number(value(i) ?? 0)));
  const ranked = hits.map(({ path, counts, defines }) => {
    const inPath = patterns.map((pattern) => matches(path, pattern));
    const base =
      weighed((i) => Boolean(counts[i]) || inPath[i]) * 2 +
      weighed((i) => inPath[i]) * 0.3 +
      Math.min(sum(counts), 20) / 400 -
      (isSideline(path) ? 0.3 : 0);
    return { path, base, inPath, bound: base + 1 + 2 * weighed((i) => HINT_SCORES[defines[i] ?? 0]) };
  });
  const queue = ranked
    .sort((a, b) => b.bound - a.bound || (a.path < b.path ? -1 : 1))
    .slice(0, limit + SPARE_CANDIDATES);

  const best: { region: Region; score: number; why: string }[] = [];
  const byScore = (a: (typeof best)[number], b: (typeof best)[number]): number =>
    b.score - a.score || (a.region.path < b.region.path ? -1 : 1);
  const parseSome = async (): Promise<void> => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      if ((best.sort(byScore)[limit - 1]?.score ?? 0) > next.bound + 1e-9) return;
      const { path, base, inPath } = next;
      const region = await scan.about(path, scan.pool.run("bestRegion", path, terms));
      if (!region) continue;
      // A name counts for as much as its region answers of the rest.
      const score = base + weighed((i) => region.covers[i]) * (1 + 2 * nameScore(region.definition, terms));
      const found = names.filter((_, i) => region.covers[i]).join(" ");
      const why = [found && `has ${oneLine(found, 100)}`, inPath.some(Boolean) && "path matches"].filter(Boolean);
      best.push({ region, score, why: why.map((reason) => `${reason}; `).join("") });
    }
  };
  await Promise.all(Array.from({ length: WORKERS }, parseSome));

  const chosen = best.sort(byScore).slice(0, limit);
  for (const { region } of chosen) if (region.problem) scan.note(region.problem, region.path);
  let room = roomIn(scan, maxBytes);
  const parts: Excerpt[] = [];
  for (const [i, { region, why }] of chosen.entries()) {
    if (i && room < LEAST_REGION_BYTES) break;
    // The best result may take a double share, and what one leaves goes to the rest.
    const share = Math.max(LEAST_REGION_BYTES, ((i ? 1 : 2) * room) / (chosen.length - i + (i ? 0 : 1)));
    const excerpt = render(region, share - 2, why);
    parts.push(excerpt);
    room -= byteLength(excerpt.text) + 2;
  }
  const summary = `${parts.length} of ${plural(hits.length, "matching file")}`;
  return {
    text: [...parts.map(({ text }) => text), scan.footer(`${summary}, of ${scan.total} searched.`)].join("\n\n"),
    details: { summary, ...factsOf(parts), omitted: hits.length - parts.length },
  };
}
