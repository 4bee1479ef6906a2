/** Runs the plan's commands for the runtime, where no model can colour the result. */
import { Agent } from "../../core/agent/agent.ts";
import { missionSettings } from "../../core/settings/mission.ts";
import { clip } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import { confinement } from "../confinement.ts";
import type { Context, Planned } from "../context.ts";
import { workingIn } from "../copy.ts";
import type { GateResult } from "../events.ts";
import type { Worktree } from "../git/worktree.ts";

const OUTPUT_BYTES = 12_000;

export type Check = Omit<GateResult, "task">;

/** Runs them in order, up to the first that fails. On the untouched `base`, all are run. */
export async function runCommands(
  mission: Context,
  tree: Worktree,
  gate: Check["gate"],
  commands: string[],
  { base = false } = {},
): Promise<Check[]> {
  const { run, sandboxed, signal } = mission;
  // All of the checkout is visible, since test certificates and a committed .npmrc are named like credentials.
  const sandbox = confinement(mission, tree, { shown: [tree.root], setup: gate === "setup", base });
  // It never talks to a model. It owns the sandbox, and whatever the commands leave running.
  const runner = new Agent(run, {
    id: "runtime",
    profile: mission.profiles.worker,
    mode: "auto",
    sandbox,
    ...workingIn(run, tree),
  });
  const timeoutMs = run.config.get(missionSettings).command_seconds * 1000;
  const checks: Check[] = [];
  try {
    for (const command of commands) {
      signal.throwIfAborted();
      const startedAt = Date.now();
      const { exit, output } = await runner.commands.run(command, { sandboxed, timeoutMs, signal });
      signal.throwIfAborted();
      const passed = exit === 0;
      const ending = exit === null ? `[Timed out after ${duration(timeoutMs)}]` : `[exit ${exit}]`;
      // A worker must not be sent to this checkout's files: its own are elsewhere.
      const relative = run.secrets.mask(output).replaceAll(`${tree.root}/`, "");
      const said = passed ? "" : `${clip(relative, OUTPUT_BYTES, omitted).trimEnd()}\n${ending}`;
      checks.push({ gate, command, passed, output: said.trimStart(), ms: Date.now() - startedAt });
      if (!passed && !base) break;
    }
    return checks;
  } finally {
    await runner.close();
  }
}

export const omitted = (bytes: number): string => `\n[${bytes} bytes left out]\n`;

/** Gives a checkout its copies and installed packages. */
export async function setUp(mission: Planned, tree: Worktree): Promise<Check[]> {
  await mission.checkouts.supply(tree);
  return runCommands(mission, tree, "setup", mission.plan.setup);
}

export const failureIn = (checks: Check[]): Check | undefined => checks.find(({ passed }) => !passed);

const TITLES: Record<Check["gate"], string> = {
  ownership: "The ownership gate failed",
  setup: "A set-up command failed",
  acceptance: "An acceptance command failed",
  "base tests": "With the base's copies of the changed tests and test config put back, a command failed",
};

/** A failed check, in words for a model or the user. */
export const evidenceOf = ({ gate, command, output }: Check): string =>
  [`${TITLES[gate]}:`, command && `$ ${command}`, output].filter(Boolean).join("\n");
