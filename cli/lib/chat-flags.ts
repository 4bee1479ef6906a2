import { UsageError } from "../../core/errors.ts";
import type { SessionOptions } from "../../core/session.ts";
import type { Flags, Parsed } from "./command.ts";
import { choiceOf, MODEL_FLAGS, RUN_FLAGS, runOptionsOf } from "./run-flags.ts";

/** What `--resume` is without an id: the TUI lists the runs, and a headless turn takes the latest. */
export const ANY_RUN = "?";

export const CHAT_FLAGS = {
  print: { short: "p", help: "take the words as the message, whatever they are; - reads it from stdin" },
  resume: { value: "ID", bare: ANY_RUN, help: 'go on with a run, or with "latest"; alone, pick one' },
  carry: { help: "resume although the tools have changed" },
  fork: { help: "resume in a copy of the run" },
  new: { help: "start a new chat" },
  mission: { help: "open the terminal UI in mission mode; a message is its task" },
  ...MODEL_FLAGS,
  image: { value: "FILE", repeats: true, help: "attach an image" },
  goal: { value: "TEXT", help: "keep working, turn after turn, until this holds" },
  until: { value: "COMMAND", help: "the goal holds when this command exits 0" },
  ...RUN_FLAGS,
  version: { short: "V", help: "show the version" },
} as const satisfies Flags;

export type ChatFlags = Parsed<typeof CHAT_FLAGS>;

export function sessionOptions(flags: ChatFlags): Omit<SessionOptions, "onEvent" | "kind"> {
  const { resume, carry, fork } = flags;
  if (resume === undefined && (carry || fork))
    throw new UsageError(`--${carry ? "carry" : "fork"} goes with --resume.`);
  if (resume !== undefined && flags.new) throw new UsageError("--new and --resume disagree.");
  return {
    ...runOptionsOf(flags),
    cwd: process.cwd(),
    resume: resume === ANY_RUN ? "latest" : resume,
    move: flags.directory !== undefined,
    carry,
    fork,
    choice: choiceOf(flags),
  };
}
