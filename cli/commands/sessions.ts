import { EXIT, messageOf, UsageError } from "../../core/errors.ts";
import { findRun, type ListedRun, listRuns, type RunInfo, removeRun } from "../../core/journal/runs.ts";
import { suggest } from "../../core/util/suggest.ts";
import { plural } from "../../core/util/text.ts";
import { ago } from "../../core/util/time.ts";
import { Workspace } from "../../core/workspace/workspace.ts";
import { defineCommand, type Parsed, positiveNumber } from "../lib/command.ts";
import { printError, printJson, printLine } from "../lib/output.ts";

const DAY_MS = 86_400_000;

function remove(runs: RunInfo[], dryRun: boolean | undefined): number {
  let kept = 0;
  for (const { id, title } of runs) {
    try {
      if (!dryRun) removeRun(id);
      printLine(`${dryRun ? "Would delete" : "Deleted"} ${id}  ${title}`);
    } catch (error) {
      printError(messageOf(error));
      kept++;
    }
  }
  if (!runs.length) printLine("Nothing to delete.");
  return kept ? EXIT.failed : EXIT.done;
}

const FLAGS = {
  all: { help: "every directory's runs, not only this one's" },
  limit: { value: "N", help: "list this many (30)" },
  json: { help: "list as JSON Lines" },
  days: { value: "N", help: "prune runs that have been idle for this many days (30)" },
  "dry-run": { help: "only say what would be deleted" },
} as const;

/** The flags of each action. Another is refused: `prune --limit 5` must not delete everything. */
const ACTIONS = new Map([
  ["list", ["all", "limit", "json"]],
  ["rm", ["dry-run"]],
  ["prune", ["all", "days", "dry-run"]],
]);

function list(runs: ListedRun[], { all, limit, json }: Parsed<typeof FLAGS>): number {
  const shown = runs.slice(0, positiveNumber("--limit", limit) ?? 30);
  for (const run of shown) {
    const age = ago(run.activeAt);
    if (json) printJson(run);
    else printLine([run.id, age.padEnd(12), run.kind.padEnd(8), ...(all ? [run.cwd] : []), run.title].join("  "));
  }
  if (!runs.length)
    printError(all ? "There are no runs yet." : "There are no runs in this directory. --all lists the others.");
  if (runs.length > shown.length)
    printError(`${plural(runs.length - shown.length, "older run")} not shown; raise --limit.`);
  return EXIT.done;
}

export default defineCommand({
  summary: "List or delete runs",
  usage: ["[--all] [--limit N] [--json]", "rm ID... [--dry-run]", "prune [--days N] [--all] [--dry-run]"],
  flags: FLAGS,
  examples: [["sui sessions prune --days 90 --all", "Delete every run that has been idle for three months"]],
  run(flags, [action = "list", ...ids]) {
    const own = ACTIONS.get(action);
    if (!own) throw new UsageError(`Unknown action "${action}". ${suggest(action, [...ACTIONS.keys()])}`);
    const foreign = Object.keys(FLAGS).find((name) => name in flags && !own.includes(name));
    const extra = foreign ? `--${foreign}` : action !== "rm" && ids[0];
    if (extra) throw new UsageError(`\`sui sessions ${action}\` takes no "${extra}". See \`sui sessions --help\`.`);
    const { root } = new Workspace(".");
    if (action === "rm") {
      if (!ids.length) throw new UsageError("Name the runs to delete: sui sessions rm ID...");
      const named = ids.map((id) => findRun(id, root));
      return remove(named, flags["dry-run"]);
    }
    const runs = listRuns(flags.all ? undefined : root);
    if (action === "list") return list(runs, flags);
    const days = flags.days === "0" ? 0 : (positiveNumber("--days", flags.days) ?? 30);
    const idle = runs.filter(({ activeAt }) => activeAt <= Date.now() - days * DAY_MS);
    return remove(idle, flags["dry-run"]);
  },
});
