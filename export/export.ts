/** Writes a run's report. It reads only the journal, so it works during the run and makes no request. */
import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { RunInfo } from "../core/journal/runs.ts";
import { stateDir } from "../core/paths.ts";
import { atDeath } from "../core/process/guardian.ts";
import { makePrivateDir } from "../core/util/files.ts";
import { randomHex } from "../core/util/hash.ts";
import { shellQuote } from "../core/util/text.ts";
import { documentOf } from "./document.ts";
import { html } from "./html.ts";
import { markdown } from "./markdown.ts";
import { Source } from "./source.ts";

export const FORMATS = ["md", "json", "jsonl", "html"] as const;
export type Format = (typeof FORMATS)[number];

/** Of the json and jsonl formats. Fields may be added without raising it. */
const VERSION = 1;

const WRITERS: Record<Format, (source: Source) => Iterable<string>> = {
  md: (source) => markdown(documentOf(source)),
  html: (source) => html(documentOf(source), source),
  *jsonl(source) {
    yield `${JSON.stringify({ type: "report", version: VERSION, ...source.summary })}\n`;
    for (const event of source.events()) yield `${JSON.stringify(event)}\n`;
  },
  *json(source) {
    yield `${JSON.stringify({ version: VERSION, ...source.summary }).slice(0, -1)},"events":[`;
    let gap = "\n";
    for (const event of source.events()) {
      yield gap + JSON.stringify(event);
      gap = ",\n";
    }
    yield "\n]}\n";
  },
};

export function exportRun(
  run: RunInfo,
  { format = "md", includeDiff = false }: { format?: Format; includeDiff?: boolean } = {},
): { path: string; partial: boolean } {
  const dir = join(stateDir(), "exports", run.id);
  const path = join(dir, `report.${format}`);
  const staged = join(dir, `.${randomHex(4)}.tmp`);
  const source = new Source(run, includeDiff || format === "html");
  const keep = atDeath(`rm -f ${shellQuote(staged)}`);
  try {
    makePrivateDir(dir);
    const file = openSync(staged, "wx", 0o600);
    try {
      for (const piece of WRITERS[format](source)) writeFileSync(file, piece);
    } finally {
      closeSync(file);
    }
    renameSync(staged, path);
    return { path, partial: source.summary.partial };
  } finally {
    rmSync(staged, { force: true });
    keep();
    source.close();
  }
}

/** Carries out `/export [FORMAT] [diff]`, and says where the report is. */
export function exportCommand(run: RunInfo, args: string): string {
  const words = args.toLowerCase().split(/\s+/).filter(Boolean);
  const format = FORMATS.find((name) => words.includes(name));
  const stray = words.find((word) => word !== format && word !== "diff");
  if (stray) throw new UsageError(`/export takes one of ${FORMATS.join(", ")}, and diff; not "${stray}".`);
  const { path, partial } = exportRun(run, { format, includeDiff: words.includes("diff") });
  return `Exported ${partial ? "a partial report " : ""}to ${path}`;
}
