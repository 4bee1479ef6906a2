/** From a task to a plan that is sound, approved, and known to start. */
import { join, relative } from "node:path";
import { SuiError, UsageError } from "../core/errors.ts";
import { MAIN } from "../core/events.ts";
import type { ApprovalAnswer, Mode } from "../core/gate/access.ts";
import { missionSettings } from "../core/settings/mission.ts";
import { statOf } from "../core/util/files.ts";
import { bannedCommands } from "./bans.ts";
import type { Context, Planned } from "./context.ts";
import { pauseIfFull } from "./disk.ts";
import { evidenceOf, failureIn, runCommands, setUp } from "./gates/commands.ts";
import { repositoryPath } from "./paths.ts";
import { checkPlan, commandsOf, type Plan } from "./plan.ts";
import { refuse } from "./results.ts";
import { consult } from "./roles/consult.ts";
import orchestratorRole from "./roles/orchestrator.md" with { type: "text" };
import { planText } from "./text.ts";

export interface Consent {
  canAsk: boolean;
  /** The flag. */
  mayChangeTests?: boolean;
}

/** Without a sandbox `auto` acts as `edits`: a model's commands never run unconfined unless someone has read them. */
export const needsApproval = (mode: Mode, sandboxed: boolean): boolean =>
  mode === "ask" || mode === "edits" || (mode === "auto" && !sandboxed);

/** Undefined in plan mode, which ends with the plan. */
export async function settlePlan(mission: Context, consent: Consent): Promise<Planned | undefined> {
  const { state } = mission;
  const listed = await listedCopies(mission);
  const { setup } = mission.run.config.get(missionSettings);
  // The config may be the user's cure for a set-up that failed.
  if (state.plan && !state.passing && setup.length)
    mission.record({ type: "mission_plan", plan: { ...state.plan, setup } });
  // So may a deny rule be newer than the plan.
  const own = (command: string): boolean => !setup.includes(command);
  const banned = state.plan ? await bannedCommands(mission.run, commandsOf(state.plan).filter(own)) : [];
  if (banned.length) throw new SuiError(`${banned.join("\n")}\nLift the rule, or start a new mission.`);
  let message = state.plan ? undefined : firstMessage(mission);
  for (let setupFailed = false; ; ) {
    const plan = state.plan && !message ? state.plan : await makePlan(mission, message ?? "");
    if (mission.mode === "plan") return undefined;
    const answer = await approve(mission, plan, consent);
    if (typeof answer === "string") {
      message = `The user turned the plan down: ${answer}\nSubmit a new one.`;
      continue;
    }
    const planned = { ...mission, plan, ...answer };
    const installed = plan.setup.length || listed.length ? [] : await mission.repository.installedPackages();
    mission.checkouts.copies = [...listed, ...installed];
    mission.checkouts.clone.ignore(mission.checkouts.copies);
    const broken = state.passing ? undefined : await checkBase(planned);
    if (!broken) return planned;
    pauseIfFull(mission.run.dir, broken);
    if (setupFailed || setup.length) {
      throw new SuiError(`No worker was started. ${broken}\nSet setup or copy in [mission] to supply what it needs.`);
    }
    setupFailed = true;
    message = `The plan's setup does not work on the repository as it is. ${broken}\nSubmit a corrected plan.`;
  }
}

async function listedCopies({ run, repository, checkouts, base }: Context): Promise<string[]> {
  const paths: string[] = [];
  for (const given of run.config.get(missionSettings).copy) {
    const path = repositoryPath(given);
    const entry = path && (await checkouts.clone.git.run(["ls-tree", base.commit, "--", path]));
    if (!path || entry) {
      throw new UsageError(`[mission] copy: ${given} must be an ignored or credential path inside the repository.`);
    }
    // The user's list serves all of their projects.
    if (statOf(join(repository.root, path))) paths.push(path);
  }
  return paths;
}

function firstMessage({ request, run, base }: Context): string {
  const { setup, copy } = run.config.get(missionSettings);
  const folder = relative(request.root, run.info.cwd);
  const facts = [
    folder && `The user started in ${folder}, so the task's paths may be relative to that folder.`,
    `Up to ${request.workers} workers run at once.`,
    request.acceptance.length && `The result must also pass: ${request.acceptance.join("; ")}`,
    request.trusted.length && `These paths never change: ${request.trusted.join(", ")}`,
    setup.length && `Leave out setup. The user's config runs: ${setup.join("; ")}`,
    copy.length && `Checkouts for work and gates get a copy of these, where they exist: ${copy.join(", ")}`,
    base.uncommitted.length && "The last commit holds the user's uncommitted work.",
  ];
  return `${request.task}\n\n<context>\n${facts.filter(Boolean).join("\n")}\n</context>`;
}

async function makePlan(mission: Context, message: string): Promise<Plan> {
  const { run, request, record } = mission;
  record({ type: "mission_phase", phase: "planning" });
  const plan = await consult(mission, {
    id: "orchestrator",
    profile: mission.profiles.orchestrator,
    commit: mission.base.commit,
    briefing: orchestratorRole,
    message,
    async accept(result) {
      const checked = checkPlan(result, request.trusted);
      refuse(await bannedCommands(run, commandsOf(checked)));
      const { setup } = run.config.get(missionSettings);
      return setup.length ? { ...checked, setup } : checked;
    },
  });
  record({ type: "mission_plan", plan });
  return plan;
}

/** Returns the user's reason if they want another plan. */
async function approve(mission: Context, plan: Plan, consent: Consent): Promise<{ mayChangeTests: boolean } | string> {
  const { run, state, mode, sandboxed, signal } = mission;
  const ask = async (title: string, detail: string, cure: string): Promise<ApprovalAnswer> => {
    mission.record({ type: "mission_phase", phase: "approval" });
    const question = { callId: "plan", tool: "mission", kind: "consent" as const, sessionRules: [], alwaysRules: [] };
    const answer = await run.approvals.ask(MAIN, { ...question, title, detail, cure }, signal);
    signal.throwIfAborted();
    return answer.choice === "review" ? ask(title, detail, cure) : answer;
  };
  const agreed = ({ choice }: ApprovalAnswer): boolean => choice !== "deny" && choice !== "nobody";

  if (needsApproval(mode, sandboxed)) {
    const where = sandboxed ? "in the sandbox; set-up has network" : "with NO sandbox";
    const answer = await ask(`Carry out this plan? Its commands run ${where}`, planText(state), "--mode auto");
    if (agreed(answer)) return { mayChangeTests: true };
    if (answer.choice === "deny" && answer.reason && !state.passing) return answer.reason;
    throw new SuiError("The plan was not approved.");
  }
  const tests = plan.tasks.flatMap((task) => task.may_change_tests).join("\n");
  if (!tests || consent.mayChangeTests) return { mayChangeTests: true };
  const title = "Let workers change what these tests expect";
  const mayChangeTests = consent.canAsk && agreed(await ask(title, tests, "--may-change-tests"));
  if (!mayChangeTests) {
    run.notice(
      "warning",
      "The plan's may_change_tests is not granted, so the old tests must pass. To grant it, use --may-change-tests.",
    );
  }
  return { mayChangeTests };
}

/** Tries set-up and every task's acceptance before any worker is paid. Returns the evidence if set-up fails. */
function checkBase(mission: Planned): Promise<string | undefined> {
  const { record, plan } = mission;
  record({ type: "mission_phase", phase: "baseline" });
  return mission.checkouts.clean(mission.base.commit, async (tree) => {
    const setup = await setUp(mission, tree);
    for (const check of setup) record({ type: "mission_gate", ...check });
    const failure = failureIn(setup);
    if (failure) return evidenceOf(failure);
    const commands = new Set(plan.tasks.flatMap((task) => task.acceptance));
    const checks = await runCommands(mission, tree, "acceptance", [...commands], { base: true });
    const passes = new Set(checks.flatMap(({ passed, command }) => (passed ? command : [])));
    const passing = plan.tasks.filter(({ acceptance }) => acceptance.every((command) => passes.has(command)));
    record({ type: "mission_baseline", passing: passing.map(({ id }) => id) });
    return undefined;
  });
}
