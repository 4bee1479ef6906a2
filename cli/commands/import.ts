import { EXIT, messageOf, SuiError, UsageError } from "../../core/errors.ts";
import { beginImport, type Imported, importChat, importedAs, importedRuns } from "../../core/import/import.ts";
import { findSources, type Source, sourcesAt } from "../../core/import/sources.ts";
import { plural } from "../../core/util/text.ts";
import { ago } from "../../core/util/time.ts";
import { Workspace } from "../../core/workspace/workspace.ts";
import { defineCommand, positiveNumber } from "../lib/command.ts";
import { offerSummaries } from "../lib/import-summaries.ts";
import { onInterrupt } from "../lib/interrupt.ts";
import { printError, printLine } from "../lib/output.ts";
import { progressLine } from "../lib/progress.ts";

function describe({ path }: Source, result: Imported): string {
  const skipped = result.skipped ? `; skipped ${plural(result.skipped, "torn or unknown record")}` : "";
  if (result.status === "empty") return `No messages in ${path}${skipped}`;
  const verb = { new: "Imported", known: "Already imported", updated: "Updated" }[result.status];
  return `${verb} ${result.run.id}  ${result.run.title} (${plural(result.messages, "message")}${skipped})`;
}

export default defineCommand({
  summary: "Import chats of Claude Code, Codex, pi or unii",
  usage: ["[PATH...] [--list] [--summarize [--max-cost USD]]"],
  flags: {
    list: { help: "only say what there is to import" },
    summarize: { help: "pay to have the older messages summarised now" },
    "max-cost": { value: "USD", help: "stop summarising a chat once it has cost this much" },
  },
  examples: [
    ["sui import", "Every chat that another agent had in this directory"],
    ["sui import ~/.unii/users/1", "A UniiChat server's chat, with its tree"],
  ],
  async run(flags, paths) {
    const maxCost = positiveNumber("--max-cost", flags["max-cost"]);
    if (maxCost && !flags.summarize) throw new UsageError("--max-cost goes with --summarize. Importing is free.");
    const { root: cwd } = new Workspace(".");
    const sources = paths.length ? (await Promise.all(paths.map(sourcesAt))).flat() : await findSources(cwd);
    if (!sources.length)
      throw new SuiError(`Claude Code, Codex, pi and unii have no chat in ${cwd}. Name one: sui import PATH.`);
    if (flags.list) {
      const runs = importedRuns();
      for (const source of sources) {
        const { modifiedAt, agent, path } = source;
        const run = importedAs(source, runs);
        printLine([ago(modifiedAt).padEnd(12), agent.padEnd(11), path, ...(run ? [`(run ${run.id})`] : [])].join("  "));
      }
      return EXIT.done;
    }

    using batch = beginImport();
    const stop = new AbortController();
    const { signal } = stop;
    onInterrupt((reason) => stop.abort(new SuiError(reason)));
    let latest: string | undefined;
    let failed = false;
    for (const source of sources) {
      const progress = progressLine();
      try {
        const result = await importChat(batch, source, {
          cwd,
          signal,
          onProgress: ({ fraction, messages }) =>
            progress.show(`Importing from ${source.agent}`, fraction, plural(messages, "message")),
        }).finally(progress.end);
        printLine(describe(source, result));
        if (result.status === "empty") continue;
        latest = result.run.id;
        const ask = sources.length === 1;
        await offerSummaries(latest, source.path, { cwd, agreed: flags.summarize, ask, maxCost, signal });
      } catch (error) {
        if (error instanceof UsageError) throw error;
        printError(`${source.path}: ${messageOf(error)}`);
        if (signal.aborted) return EXIT.interrupted;
        failed = true;
      }
    }
    if (latest) printLine(`Go on with: sui --resume ${latest}`);
    return failed || !latest ? EXIT.failed : EXIT.done;
  },
});
