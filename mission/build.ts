/** From an approved plan to an audited commit. */
import { SuiError } from "../core/errors.ts";
import { clip } from "../core/util/text.ts";
import { pathBans } from "./bans.ts";
import type { Planned } from "./context.ts";
import { pauseIfFull } from "./disk.ts";
import type { Audit, Merge } from "./events.ts";
import { omitted } from "./gates/commands.ts";
import { doubtfulLines } from "./gates/inline.ts";
import { type Case, judge } from "./gates/judge.ts";
import { gainingSecrets } from "./gates/secrets.ts";
import { testReverts } from "./gates/tests.ts";
import { stacked } from "./layers.ts";
import { coversInAnyCase } from "./paths.ts";
import { auditSchema, parseResult, refuse } from "./results.ts";
import auditorRole from "./roles/auditor.md" with { type: "text" };
import { consult } from "./roles/consult.ts";
import { schedule } from "./schedule.ts";
import { TaskRun } from "./task.ts";
import { planText, warnings } from "./text.ts";

const AUDITED_DIFF_BYTES = 120_000;

/** All that the merged result must pass. */
export const finalChecks = ({ plan, request }: Planned): string[] => [
  ...new Set([...plan.tasks.flatMap((task) => task.acceptance), ...plan.integration_checks, ...request.acceptance]),
];

export async function build(mission: Planned): Promise<string> {
  const { state, record, base } = mission;
  for (;;) {
    await runTasks(mission);
    record({ type: "mission_phase", phase: "merging" });
    const lifted = state.accepted.flatMap((work) => work.lifted);
    const whole = { start: base.commit, commands: finalChecks(mission), lifted };
    const { commit } = state.merge ?? (await merge(mission, whole));
    await requireTrustedIntact(mission, commit);
    const evidence = await judge(mission, { ...whole, commit });
    if (evidence) pauseIfFull(mission.run.dir, evidence);
    const broken = evidence && `The merged result failed its checks. ${evidence}`;
    if (broken && state.fixRoundUsed) throw new SuiError(broken);

    const { verdict, fixes } = state.audit ?? (await audit(mission, commit, broken));
    if (verdict === "pass" && !broken) return commit;
    if (state.fixRoundUsed || !fixes.length) {
      const reasons = fixes.map(({ task, fix }) => `\n- ${task}: ${fix}`).join("");
      throw new SuiError(broken ?? `The auditor rejected the result.${reasons}`);
    }
    record({ type: "mission_fixes", fixes });
  }
}

async function runTasks(mission: Planned): Promise<void> {
  const { state, plan, request, signal } = mission;
  const open = new Map(state.tasks.filter(({ status }) => status !== "accepted").map((task) => [task.spec.id, task]));
  if (!open.size) return;
  mission.record({ type: "mission_phase", phase: "working" });
  const pool = { all: plan.tasks, open: plan.tasks.filter(({ id }) => open.has(id)), width: request.workers, signal };
  await schedule(pool, async ({ id }, stop) => {
    const task = open.get(id);
    if (task) await new TaskRun({ ...mission, signal: stop }, task).run();
  });
}

/** A resume can bring trusted paths and deny rules that the gates of earlier work never knew. */
async function requireTrustedIntact({ run, checkouts, base, request }: Planned, commit: string): Promise<void> {
  const changes = await checkouts.clone.changes(base.commit, commit);
  const changed = changes.find(({ path }) => coversInAnyCase(request.trusted, path));
  if (changed) throw new SuiError(`${changed.path} was changed before it became a trusted path. Start a new mission.`);
  const banOn = pathBans(run, ["edit", "read"]);
  const banned = changes.find(({ path }) => banOn(path));
  if (banned) throw new SuiError(`${banned.path} was changed before a deny rule covered it. Start a new mission.`);
}

async function merge(mission: Planned, whole: Omit<Case, "commit">): Promise<Merge> {
  const { clone } = mission.checkouts;
  const commit = await stacked(mission);
  const [stat, files, reverts] = await Promise.all([
    clone.diff(whole.start, commit, "--stat=100,70,40"),
    clone.patches(whole.start, commit),
    testReverts(clone, { ...whole, commit, lifted: [] }),
    clone.name("result", commit),
  ]);
  const mask = (text: string): string => mission.run.secrets.mask(text);
  const merged = {
    commit,
    stat,
    changedTests: reverts.map(({ path }) => path),
    doubtful: doubtfulLines(files, mask),
    secrets: gainingSecrets(files, mask),
  };
  mission.record({ type: "mission_merge", ...merged });
  return merged;
}

async function audit(mission: Planned, commit: string, broken: string | undefined): Promise<Audit> {
  const { state, run, request, base, checkouts, record } = mission;
  record({ type: "mission_phase", phase: "auditing" });
  const diff = run.secrets.mask(await checkouts.clone.diff(base.commit, commit, "--patch"));
  const cut = (bytes: number): string => `${omitted(bytes)}[See the rest with: git diff ${base.commit} HEAD -- PATH]\n`;
  const message = [
    state.fixRoundUsed ? "The fixes are in. This verdict is final." : `The user asked: ${request.task}`,
    planText(state),
    ...warnings(state),
    broken ? `${broken}\nIt cannot ship like this: require the fixes.` : "Every command passed on the merged result.",
    state.merge?.stat,
    `<diff>\n${clip(diff, AUDITED_DIFF_BYTES, cut)}\n</diff>`,
  ].join("\n\n");
  const result = await consult(mission, {
    id: "auditor",
    profile: mission.profiles.auditor,
    commit,
    briefing: auditorRole,
    message,
    accept(submitted): Audit {
      const { verdict, required_fixes: fixes } = parseResult(auditSchema, submitted);
      const unknown = fixes.filter(({ task }) => !mission.plan.tasks.some(({ id }) => id === task));
      refuse(unknown.map(({ task }) => `there is no task ${task}`));
      refuse(verdict === "pass" && fixes.length ? ["a pass has no required_fixes"] : []);
      return { verdict, fixes };
    },
  });
  record({ type: "mission_audit", ...result });
  return result;
}
