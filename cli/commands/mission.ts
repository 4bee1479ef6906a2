import "../modules.ts";
import { UsageError } from "../../core/errors.ts";
import { LATEST } from "../../core/journal/runs.ts";
import { defineCommand, positiveNumber } from "../lib/command.ts";
import { readImageFlags, readStdin } from "../lib/input.ts";
import { choiceOf, MODEL_FLAGS, RUN_FLAGS, runOptionsOf } from "../lib/run-flags.ts";

const UNIT_MS: Record<string, number> = { "": 1000, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };

function deadlineMs(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const [, amount, unit = ""] = /^([\d.]+) ?([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  const ms = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (ms > 0) return ms;
  throw new UsageError(`--deadline needs a time such as 90s, 30m or 2h, not "${text}".`);
}

export default defineCommand({
  summary: "Turn a task into a reviewed branch: a strong model plans, cheap ones write, gates decide",
  usage: ["[options] --task TEXT", "[options] --resume [ID]"],
  flags: {
    task: { value: "TEXT", help: "what to do; - reads it from stdin" },
    image: { value: "FILE", repeats: true, help: "show every role an image with the task" },
    ...MODEL_FLAGS,
    "control-profile": { value: "NAME", help: "plans and takes escalations (the orchestrator role)" },
    "worker-profile": { value: "NAME", help: "writes (the worker role)" },
    "auditor-profile": { value: "NAME", help: "judges the diff (the auditor role)" },
    workers: { value: "N", help: "how many tasks run at once (4)" },
    acceptance: { value: "COMMAND", repeats: true, help: "the result must pass this too" },
    "trusted-path": { value: "PATH", repeats: true, help: "a file or folder that never changes" },
    "may-change-tests": { help: "grant the plan's may_change_tests without asking" },
    deadline: { value: "TIME", help: "stop after this long, such as 90s, 30m or 2h" },
    resume: { value: "ID", bare: LATEST.run, help: "go on with a mission; by default this directory's latest" },
    carry: { help: "resume although the tools have changed" },
    compare: { help: "also give the task to the strong model alone, and compare" },
    ...RUN_FLAGS,
  },
  examples: [
    ['sui mission --task "add CSV export" --acceptance "npm test"', "Shows the plan, and asks before it starts"],
    ["sui mission --mode auto --max-cost 5 --task - <issue.md", "Unattended, in the sandbox"],
    ["sui mission --resume", "Go on without redoing accepted tasks"],
  ],
  async run(flags, words) {
    const { resume, compare, carry } = flags;
    if (flags.task !== undefined && words.length) throw new UsageError("Put the whole task in quotes after --task.");
    const typed = flags.task ?? (words.join(" ") || undefined);
    if (resume !== undefined && (typed !== undefined || flags.image || compare)) {
      throw new UsageError(`A resumed mission takes no ${compare ? "--compare" : "new task"}.`);
    }
    if (resume !== undefined && (flags.profile || flags.model || flags.effort || flags.speed)) {
      throw new UsageError(
        "A resumed mission keeps its models. Change one with --control-profile, --worker-profile or --auditor-profile.",
      );
    }
    if (resume === undefined && carry) throw new UsageError("--carry goes with --resume.");
    const options = {
      ...runOptionsOf(flags),
      cwd: process.cwd(),
      task: typed === "-" ? await readStdin({ required: true }) : typed,
      images: await readImageFlags(flags.image),
      profiles: {
        orchestrator: flags["control-profile"],
        worker: flags["worker-profile"],
        auditor: flags["auditor-profile"],
      },
      choice: choiceOf(flags),
      workers: positiveNumber("--workers", flags.workers),
      acceptance: flags.acceptance,
      trustedPaths: flags["trusted-path"],
      mayChangeTests: flags["may-change-tests"],
      deadlineMs: deadlineMs(flags.deadline),
      resume,
      carry,
      compare,
    };
    return (await import("../lib/headless-mission.ts")).runMission(options, { json: flags.json });
  },
});
