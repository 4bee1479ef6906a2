import { UsageError } from "../../core/errors.ts";
import { Journal } from "../../core/journal/journal.ts";
import { runDir } from "../../core/journal/runs.ts";
import type { Totals, UsageLine } from "../../core/model/usage.ts";
import { usageRows } from "../../core/model/usage-text.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import { duration } from "../../core/util/time.ts";
import { defineCommand } from "../lib/command.ts";
import { namedRun } from "../lib/named-run.ts";
import { printJson, printLine } from "../lib/output.ts";

function printTotals(heading: string, totals: Totals): void {
  printLine(`\n${heading}`);
  for (const [label, value] of usageRows(totals)) printLine(`  ${label.padEnd(15)} ${value}`);
}

export default defineCommand({
  summary: "Show a run's tokens, cache rate and cost",
  usage: ["[ID] [--json]"],
  flags: { json: { help: "print the counts as JSON" } },
  examples: [["sui usage", "This directory's latest run, also while it is going on"]],
  run(flags, [name, extra]) {
    if (extra !== undefined) throw new UsageError("`sui usage` takes one run. `sui sessions` lists them.");
    const { id, title } = namedRun(name);
    const journal = Journal.read(runDir(id));
    const lines = journal.get<UsageLine[]>("", "usage") ?? [];
    const [latest] = lines.length ? journal.events({ type: "request", last: 1 }) : [];
    const epoch = latest && journal.get<{ epoch: number }>(latest.agent, "epoch")?.epoch;
    journal.close();
    const total = totalOf(lines);
    if (flags.json) return printJson({ run: id, lines, total });

    printLine(`${id}  ${title}`);
    if (latest?.type !== "request") return printLine("It has made no request.");
    for (const line of lines) printTotals(`${line.agent} · ${line.purpose} · ${line.model}`, line);
    if (lines.length > 1) printTotals("total", total);
    const delta = latest.firstDeltaMs === undefined ? "" : `, first delta after ${duration(latest.firstDeltaMs)}`;
    printLine(`\nLatest request: ${latest.purpose}${epoch ? `, epoch ${epoch}` : ""}${delta}`);
  },
});
