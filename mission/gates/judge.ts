/** The gates. They see only a commit, in a checkout that no worker has touched. */
import { listOf } from "../../core/util/text.ts";
import type { Planned } from "../context.ts";
import { type Check, evidenceOf, failureIn, runCommands, setUp } from "./commands.ts";
import { trespasses } from "./ownership.ts";
import { testReverts } from "./tests.ts";

const SHOWN_TRESPASSES = 30;

export interface Case {
  task?: string;
  start: string;
  commit: string;
  /** Absent for the merged result, whose parts have each been through that gate. */
  owned?: string[];
  commands: string[];
  /** Those of the work that it builds on, which may be all that runs a test that it changed. */
  inherited?: string[];
  /** Tests that the user has allowed to change. */
  lifted: string[];
}

/** Returns the evidence against a commit, or undefined if it passes. */
export async function judge(mission: Planned, work: Case): Promise<string | undefined> {
  const { clone } = mission.checkouts;
  const { task, start, commit, owned, inherited = [] } = work;
  const report = (checks: Check[]): string | undefined => {
    for (const check of checks) mission.record({ type: "mission_gate", task, ...check });
    const failure = failureIn(checks);
    return failure && evidenceOf(failure);
  };
  const ownership = async (paths: string[]): Promise<string | undefined> => {
    const startedAt = Date.now();
    const found = await trespasses(mission, paths, start, commit);
    const output = listOf(found, SHOWN_TRESPASSES, "\n");
    return report([{ gate: "ownership", passed: !found.length, output, ms: Date.now() - startedAt }]);
  };
  // Set-up always sees the worker's own manifests, so that a new dependency is installed.
  const pass = (gate: Check["gate"], commands: string[], files = commit): Promise<string | undefined> =>
    mission.checkouts.clean(commit, async (tree) => {
      const broken = report(await setUp(mission, tree));
      if (broken) return broken;
      // An install script is the worker's code too, and may have rewritten a test.
      if (files !== commit || mission.plan.setup.length) await tree.switchTo(files);
      return report(await runCommands(mission, tree, gate, commands));
    });

  const evidence = (owned && (await ownership(owned))) ?? (await pass("acceptance", work.commands));
  if (evidence) return evidence;
  const commands = [...new Set([...work.commands, ...inherited])];
  const changes = await testReverts(clone, { ...work, commands });
  if (!changes.length) return undefined;
  const withOldTests = await clone.stack(commit, [{ changes, message: "The base's tests" }]);
  const weakened = await pass("base tests", commands, withOldTests);
  const paths = changes.map(({ path }) => path);
  return (
    weakened &&
    `${weakened}\nTests may be added, not weakened. Put back for this run: ${listOf(paths, SHOWN_TRESPASSES)}`
  );
}
