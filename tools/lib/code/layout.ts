/** Fits numbered lines into a result's bytes. */
import type { Details } from "../../../core/messages.ts";
import { byteLength, oneLine, sum } from "../../../core/util/text.ts";
import { type Scan, showPath } from "./scan.ts";
import type { Line, Region } from "./source.ts";

/** For the counts in a footer, which are known only when the rest is laid out. */
const SUMMARY_BYTES = 170;

export const roomIn = (scan: Scan, maxBytes: number): number => maxBytes - SUMMARY_BYTES - byteLength(scan.footer(""));

export const rowOf = ({ number, text, priority }: Line): string => `${number}${priority ? "-" : ":"}${text}`;

/** The lines that have room as numbered rows, by priority. */
export function fitting(lines: Line[], bytes: number): Line[] {
  let room = bytes;
  return lines
    .toSorted((a, b) => a.priority - b.priority)
    .filter((line) => {
      room -= byteLength(rowOf(line)) + 1;
      return room >= 0;
    });
}

export interface Excerpt {
  region: Region;
  text: string;
  /** Lines of the region that had no room. */
  omitted: number;
}

export function factsOf(excerpts: Excerpt[]): Details {
  return {
    read: excerpts.map(({ region }) => region.path),
    source_hashes: Object.fromEntries(excerpts.map(({ region }) => [region.path, region.hash])),
    omitted_source_lines: sum(excerpts.map(({ omitted }) => omitted)),
  };
}

/** A region within `maxBytes`. What has no room is marked where it would be. */
export function render(region: Region, maxBytes: number, why = ""): Excerpt {
  const { path, start, end, definition, hash } = region;
  const what = definition && `${definition.kind} ${definition.owner ? `${definition.owner}.` : ""}${definition.name}`;
  const header = `${showPath(path)}:${start}-${end}${what ? ` ${oneLine(what, 300)}` : ""} (${why}sha256 ${hash.slice(0, 12)})`;
  const gap = (from: number, to: number): string[] => {
    const [first, last] = [Math.max(from, start), Math.min(to, end)];
    return first <= last ? [`[lines ${first}-${last} omitted]`] : [];
  };
  const layOut = (lines: Line[]): string => {
    const ordered = lines.toSorted((a, b) => a.number - b.number);
    const rows = ordered.flatMap(({ number, text }, i) => [
      ...gap((ordered[i - 1]?.number ?? 0) + 1, number - 1),
      `${number}\t${text}`,
    ]);
    return [header, ...rows, ...gap((ordered.at(-1)?.number ?? 0) + 1, end)].join("\n");
  };
  const kept = fitting(region.lines, maxBytes - byteLength(header));
  while (kept.length && byteLength(layOut(kept)) > maxBytes) kept.pop();
  const shown = kept.filter(({ number }) => start <= number && number <= end).length;
  return { region, text: layOut(kept), omitted: end - start + 1 - shown };
}
