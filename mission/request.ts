/** From what a front end asks for to a mission that is known to be able to start. No token is spent here. */
import { relative, resolve } from "node:path";
import { Config } from "../core/config/config.ts";
import { UsageError } from "../core/errors.ts";
import { expandCommand } from "../core/extensions/commands.ts";
import type { Mode } from "../core/gate/access.ts";
import { checkRules } from "../core/gate/gate.ts";
import { findRun, LATEST, listRuns, type RunInfo } from "../core/journal/runs.ts";
import { apiKey } from "../core/model/key.ts";
import { availableProfiles, type ModelChoice, type Profile, resolveProfile } from "../core/model/profile.ts";
import { type RunOptions, requirePrices } from "../core/run.ts";
import type { Session } from "../core/session.ts";
import { hookSettings } from "../core/settings/hooks.ts";
import { missionSettings } from "../core/settings/mission.ts";
import { roleSettings } from "../core/settings/profiles.ts";
import { statOf } from "../core/util/files.ts";
import { suggest } from "../core/util/suggest.ts";
import { byteLength, shellQuote } from "../core/util/text.ts";
import { type Image, requireImageInput } from "../core/workspace/image.ts";
import { realPath } from "../core/workspace/real-path.ts";
import type { MissionRole, Request } from "./events.ts";
import { repositoryPath } from "./paths.ts";
import type { Consent } from "./planning.ts";

export interface MissionOptions extends RunOptions, Consent {
  cwd: string;
  task?: string;
  images?: Image[];
  /** A run's id, or `latest`. What is not given anew stays as it was. */
  resume?: string;
  carry?: boolean;
  /** Names in the config, or whole profiles. */
  profiles?: Partial<Record<MissionRole, string | Profile>>;
  /** The model that the user has picked, for each role that neither `profiles` nor the config fills. */
  choice?: ModelChoice;
  workers?: number;
  acceptance?: string[];
  /** Relative to `cwd`. */
  trustedPaths?: string[];
  deadlineMs?: number;
  mode?: Mode;
  compare?: boolean;
  /** The deny rules in force in the chat that starts it. */
  denied?: string[];
}

const MAX_TASK_BYTES = 100_000;
const MAX_WORKERS = 64;

/** From what follows `/mission`: a task, or `resume [ID]`. */
export function parseMission(typed: string): Pick<MissionOptions, "task" | "resume"> {
  const [resuming, id = LATEST.run] = /^resume(?: +([\w-]*\d[\w-]*|[a-f]{6}|latest))?$/.exec(typed) ?? [];
  return resuming ? { resume: id } : { task: typed };
}

/** What a mission takes over from the chat that starts it. */
export function besideChat({ run, agent, choice }: Session): Omit<MissionOptions, "onEvent"> {
  const { allow, passEnv, maxCost, waitForPlan, servers } = run.options;
  return {
    allow,
    passEnv,
    maxCost,
    waitForPlan,
    servers,
    choice,
    denied: [...run.denied],
    cwd: agent.workspace.root,
    mode: agent.gate.mode,
    carry: true,
    canAsk: true,
  };
}

export function findMission(name: string, cwd: string): RunInfo {
  const info = name === LATEST.run ? listRuns(cwd).find(({ kind }) => kind === "mission") : findRun(name, cwd);
  if (!info) throw new UsageError(`There is no mission in ${cwd} yet. \`sui sessions --all\` lists those elsewhere.`);
  if (info.kind !== "mission") throw new UsageError(`${info.id} is a chat: use \`sui --resume\`.`);
  const { id, kind, title } = info;
  return { id, kind, title, cwd: info.cwd };
}

export function configFor(root: string, { allow }: MissionOptions): Config {
  const config = new Config(root);
  checkRules(config, allow);
  return config;
}

export const GUARDS_LAPSED =
  "sui.toml has changed since it was trusted, so its before_tool hooks block every call. Run `sui trust`.";

/** A mission works from the top, under the top's config. It must not go without a hook that guards the user's chats. */
export function requireGuards(top: Config, local: Config): void {
  if (top.guardsLapsed || local.guardsLapsed) throw new UsageError(GUARDS_LAPSED);
  const kept = top.get(hookSettings).before_tool;
  if (local.get(hookSettings).before_tool.every((hook) => kept.some((other) => Bun.deepEquals(hook, other)))) return;
  throw new UsageError(
    `A mission works from ${top.root}, where this folder's before_tool hooks do not apply. Move them there, or start there.`,
  );
}

/** The trusted paths that only the starting folder's own config names, counted from the top. */
export function trustedBelow(top: Config, local: Config): string[] {
  const own = local.get(missionSettings).trusted_paths;
  const added = own.filter((path) => !top.get(missionSettings).trusted_paths.includes(path));
  return added.map((path) => relative(top.root, resolve(local.root, path)));
}

export async function resolveRequest(
  options: MissionOptions,
  config: Config,
  frozen: string[],
  earlier?: Request,
): Promise<{ request: Request; profiles: Record<MissionRole, Profile> }> {
  const { root } = config;
  const settings = config.get(missionSettings);
  const task = (earlier?.task ?? (options.task && (expandCommand(options.cwd, options.task) ?? options.task)))?.trim();
  if (!task) throw new UsageError('Say what to do: sui mission --task "…".');
  if (byteLength(task) > MAX_TASK_BYTES) {
    throw new UsageError("A task can have 100 KB at most. Save it as a file in the repository and name that.");
  }
  const workers = options.workers ?? earlier?.workers ?? settings.workers;
  if (!Number.isInteger(workers) || workers < 1 || workers > MAX_WORKERS) {
    throw new UsageError(`The number of workers must be a whole number from 1 to ${MAX_WORKERS}.`);
  }
  const typed = (options.acceptance ?? []).map((command) => command.trim());
  if (typed.includes("")) throw new UsageError("--acceptance cannot be empty.");
  // Gates run at the top, and the user means the folder that they are in.
  const folder = repositoryPath(relative(root, realPath(options.cwd))) ?? ".";
  const move = folder === "." ? "" : `cd ${shellQuote(`./${folder}`)} && `;
  const acceptance = [...(earlier?.acceptance ?? []), ...typed.map((command) => move + command)];
  const trusted = [
    ...(earlier?.trusted ?? []),
    ...[...settings.trusted_paths, ...frozen].flatMap((path) => repositoryPath(path) ?? []),
    ...(options.trustedPaths ?? []).flatMap((path) => trustedPaths(path, options.cwd, root)),
  ];

  const choiceFor = (role: MissionRole): ModelChoice => {
    const given = options.profiles?.[role];
    if (given) return { profile: typeof given === "object" ? given.name : given };
    return earlier?.choices[role] ?? (config.get(roleSettings)[role] ? {} : (options.choice ?? {}));
  };
  const profileFor = async (role: MissionRole): Promise<Profile> => {
    const given = options.profiles?.[role];
    const profile = typeof given === "object" ? given : resolveRole(config, role, choiceFor(role));
    requirePrices(profile, options.maxCost);
    await apiKey(profile);
    return profile;
  };
  const [orchestrator, worker, auditor] = await Promise.all([
    profileFor("orchestrator"),
    profileFor("worker"),
    profileFor("auditor"),
  ]);
  if (options.images?.length) requireImageInput(orchestrator);
  return {
    profiles: { orchestrator, worker, auditor },
    request: {
      task,
      root,
      choices: {
        orchestrator: { ...choiceFor("orchestrator"), profile: orchestrator.name },
        worker: { ...choiceFor("worker"), profile: worker.name },
        auditor: { ...choiceFor("auditor"), profile: auditor.name },
      },
      workers,
      acceptance: [...new Set(acceptance)],
      trusted: [...new Set(trusted)],
      compare: earlier?.compare ?? options.compare === true,
    },
  };
}

/** No other profile stands in for one that is gone, since it could send the code to another vendor. */
function resolveRole(config: Config, role: MissionRole, choice: ModelChoice): Profile {
  const names = Object.keys(availableProfiles(config));
  if (choice.profile === undefined || names.includes(choice.profile)) return resolveProfile(config, role, choice);
  const flag = `--${role === "orchestrator" ? "control" : role}-profile`;
  throw new UsageError(`${flag}: no profile is named "${choice.profile}". ${suggest(choice.profile, names)}`);
}

/** A mistyped one would protect nothing, and say nothing. A link is kept as it is, with what it leads to. */
function trustedPaths(given: string, cwd: string, root: string): string[] {
  const real = realPath(given, realPath(cwd));
  const path = given.trim() && statOf(real) && repositoryPath(relative(root, real));
  if (!path) throw new UsageError(`--trusted-path: "${given}" is not a file or folder in ${root}.`);
  const named = repositoryPath(relative(root, resolve(realPath(cwd), given)));
  return named ? [named, path] : [path];
}
