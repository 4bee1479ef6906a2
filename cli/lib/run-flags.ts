/** The flags that every command which runs a model shares. */
import { UsageError } from "../../core/errors.ts";
import { MODES, type Mode } from "../../core/gate/access.ts";
import type { ModelChoice } from "../../core/model/profile.ts";
import type { RunOptions } from "../../core/run.ts";
import { type Flags, type Parsed, positiveNumber } from "./command.ts";

export const RUN_FLAGS = {
  mode: { value: "MODE", choices: MODES, help: "what runs without asking" },
  yolo: { help: "the same as --mode yolo" },
  allow: { value: "RULE", repeats: true, help: 'allow calls that match, such as "bash(npm test *)"' },
  "pass-env": { value: "NAME", repeats: true, help: "let commands have a variable that looks like a secret" },
  "max-cost": { value: "USD", help: "stop once this invocation has cost that much" },
  "wait-for-limit": { help: "when a plan's limit is spent, wait until it resets and go on" },
  json: { help: "print events as JSON Lines" },
} as const satisfies Flags;

export const MODEL_FLAGS = {
  profile: { value: "NAME", help: "use this profile of the config" },
  model: { value: "ID", help: "use this model" },
  effort: { value: "LEVEL", help: "how hard the model thinks: none, minimal, low, medium, high, xhigh, max" },
  speed: { value: "TIER", help: "the provider's speed tier, such as fast; `sui models` lists them" },
} as const satisfies Flags;

export function runOptionsOf(flags: Parsed<typeof RUN_FLAGS>): Omit<RunOptions, "onEvent"> & { mode?: Mode } {
  if (flags.yolo && flags.mode && flags.mode !== "yolo")
    throw new UsageError(`--yolo and --mode ${flags.mode} disagree.`);
  const passEnv = flags["pass-env"]?.flatMap((names) => names.split(",").map((name) => name.trim()));
  if (passEnv?.some((name) => !/^[A-Za-z_]\w*$/.test(name)))
    throw new UsageError("--pass-env takes the name of a variable, without $ or a value.");
  return {
    mode: flags.yolo ? "yolo" : flags.mode,
    allow: flags.allow,
    passEnv,
    waitForPlan: flags["wait-for-limit"],
    maxCost: positiveNumber("--max-cost", flags["max-cost"]),
  };
}

/** The model that the flags pick, or the variables that stand in for them. */
export const choiceOf = ({ profile, model, effort, speed }: ModelChoice = {}): ModelChoice => ({
  profile: profile || process.env.SUI_PROFILE || undefined,
  model: model || process.env.SUI_MODEL || undefined,
  effort: effort || process.env.SUI_EFFORT || undefined,
  speed: speed || undefined,
});
