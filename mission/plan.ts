/** What makes a plan sound. Tasks that can run together own different paths, so their work never conflicts. */
import type * as v from "valibot";
import { covers, coversInAnyCase, holderOf, isInGitFolder, repositoryPath } from "./paths.ts";
import { parseResult, planSchema, refuse } from "./results.ts";

export type Plan = v.InferOutput<typeof planSchema>;
export type Task = Plan["tasks"][number];

/** Such as `npm test | tail`, whose exit code is that of `tail`. */
const HIDDEN_STATUS = /(?:\| *(?:tail|head|tee|cat)|\|\| *(?:true|echo))(?: [^|&;'")\n]*)?$/;

export const commandsOf = ({ setup, tasks, integration_checks }: Plan): string[] => [
  ...new Set([...setup, ...tasks.flatMap((task) => task.acceptance), ...integration_checks]),
];

/** For each task, all that it waits for, directly or not. */
export function ancestorsOf(tasks: Task[]): Map<string, Set<string>> {
  const direct = new Map(tasks.map((task) => [task.id, task.depends_on]));
  return new Map(
    tasks.map(({ id, depends_on }) => {
      const found = new Set(depends_on);
      for (const other of found) for (const next of direct.get(other) ?? []) found.add(next);
      return [id, found];
    }),
  );
}

/** Returns the plan with plain paths and its tasks in dependency order, or throws all that is wrong with it. */
export function checkPlan(result: unknown, trusted: string[]): Plan {
  const plan = parseResult(planSchema, result);
  const ancestors = ancestorsOf(plan.tasks);
  const plain = (paths: string[]): string[] => [...new Set(paths.flatMap((path) => repositoryPath(path) ?? []))];
  const tasks = plan.tasks.map((task) => ({
    ...task,
    owned_paths: plain(task.owned_paths),
    may_change_tests: plain(task.may_change_tests),
  }));
  const claims = tasks.map(({ id, owned_paths: paths }) => ({ id, paths, holds: holderOf(paths) }));
  refuse([
    ...plan.tasks.flatMap((task) =>
      [...problemsIn(task, plan.tasks, trusted)].map((text) => `task ${task.id} ${text}`),
    ),
    ...commandsOf({ ...plan, setup: [] })
      .filter((command) => HIDDEN_STATUS.test(command) && !command.includes("pipefail"))
      .map((command) => `\`${command}\` ends in a step that always succeeds, so it could never fail: leave that out`),
    ...cycles(ancestors),
    ...claims.flatMap((a, at) => claims.slice(at + 1).flatMap((b) => clash(a, b, ancestors))),
  ]);
  // A task has more ancestors than any of its ancestors has.
  const depth = ({ id }: Task): number => ancestors.get(id)?.size ?? 0;
  return { ...plan, tasks: tasks.toSorted((a, b) => depth(a) - depth(b)) };
}

function* problemsIn(task: Task, all: Task[], trusted: string[]): Generator<string> {
  if (all.find(({ id }) => id.toLowerCase() === task.id.toLowerCase()) !== task) yield "has the id of another task";
  if (!task.acceptance.length) yield "has no acceptance command";
  if (!task.owned_paths.length) yield "has no owned_paths";
  for (const other of task.depends_on)
    if (!all.some(({ id }) => id === other)) yield `depends on unknown task ${other}`;
  const owned = task.owned_paths.flatMap((path) => repositoryPath(path) ?? []);
  for (const given of [...task.owned_paths, ...task.may_change_tests]) {
    const path = repositoryPath(given);
    if (!path) yield `names ${given}, which is outside the repository: give paths relative to its top`;
    else if (isInGitFolder(path)) yield `names ${given}, which is git's own`;
    else if (path.includes("*")) yield `names ${given}, a pattern: give files or folders`;
    else if (coversInAnyCase(trusted, path)) yield `names ${given}, a trusted path, which never changes`;
    else if (!covers(owned, path)) yield `has ${given} in may_change_tests, but does not own it`;
  }
}

function cycles(ancestors: Map<string, Set<string>>): string[] {
  const caught = [...ancestors].flatMap(([id, waitsFor]) => (waitsFor.has(id) ? id : []));
  return caught.length ? [`there is a dependency cycle among: ${caught.join(", ")}`] : [];
}

interface Claim {
  id: string;
  paths: string[];
  holds(path: string): boolean;
}

function clash(a: Claim, b: Claim, ancestors: Map<string, Set<string>>): string[] {
  if (ancestors.get(a.id)?.has(b.id) || ancestors.get(b.id)?.has(a.id)) return [];
  const shared = a.paths.find(b.holds) ?? b.paths.find(a.holds);
  const cure = "split the paths, or make one depend on the other";
  return shared ? [`tasks ${a.id} and ${b.id} could run together and both own ${shared}: ${cure}`] : [];
}
