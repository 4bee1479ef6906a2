/** A mission in plain words, the same for every front end. */
import type { Outcome, SuiEvent } from "../core/events.ts";
import type { UsageLine } from "../core/model/usage.ts";
import { formatCost } from "../core/model/usage-text.ts";
import { totalOf } from "../core/model/usage-total.ts";
import { columns } from "../core/util/columns.ts";
import { listOf, oneLine, plural, shellQuote } from "../core/util/text.ts";
import { duration } from "../core/util/time.ts";
import type { GateResult, Phase } from "./events.ts";
import { ATTEMPTS, type MissionState, type TaskState } from "./state.ts";

const NAMED_PATHS = 12;
const EVIDENCE_LINES = 6;

const some = (paths: string[]): string => listOf(paths, NAMED_PATHS);

/** Later lines are set in, so that a command cannot pass for another part of the plan. */
const field = (label: string, values: string[]): string[] =>
  values.map((value) => `${label} ${value.replaceAll("\n", `\n${" ".repeat(label.length + 1)}`)}`);

/** All that the user approves. No command or owned path is shortened. */
export function planText({ plan, base, request }: MissionState): string {
  if (!plan || !base || !request) return "";
  const joined = (values: string[]): string[] => (values.length ? [values.join(", ")] : []);
  return [
    ...field("Plan:", [plan.objective]),
    ...field("Set-up: $", plan.setup),
    ...plan.tasks.flatMap((task) => [
      ...field(`[${task.id}]`, [task.objective]),
      ...field("    after:", joined(task.depends_on)),
      ...field("    owns:", joined(task.owned_paths)),
      ...field("    MAY CHANGE TESTS:", joined(task.may_change_tests)),
      ...field("    accept: $", task.acceptance),
    ]),
    ...field("On the result: $", [...plan.integration_checks, ...request.acceptance]),
    ...field("Never changed:", joined(request.trusted)),
    ...(base.uncommitted.length ? [`Uncommitted work, as the first commit: ${some(base.uncommitted)}`] : []),
    ...(base.leftOut.length
      ? [`Uncommitted and left out (secret, denied, over 50 MB or a repository): ${some(base.leftOut)}`]
      : []),
    ...(request.compare ? ["Then the strong model does the task alone, in a clone of its own."] : []),
  ].join("\n");
}

const provesLittle = (tasks: string[]): string =>
  `Acceptance already passes before any work, so it proves little, for: ${tasks.join(", ")}`;

/** What the gates let through, but a reviewer should know. */
export function warnings({ passing = [], merge }: MissionState): string[] {
  return [
    ...(passing.length ? [provesLittle(passing)] : []),
    ...(merge?.changedTests.length ? [`Tests, or what runs them, were changed: ${some(merge.changedTests)}`] : []),
    ...(merge?.doubtful.length ? [`A test may have been weakened: ${some(merge.doubtful)}`] : []),
    ...(merge?.secrets.length ? [`What looks like a secret was added to: ${some(merge.secrets)}`] : []),
  ];
}

export const gateText = ({ gate, command, passed, ms }: GateResult): string =>
  `${passed ? "✓" : "✗"} ${gate}${command ? `: ${oneLine(command, 160)}` : ""}${ms >= 1000 ? ` · ${duration(ms)}` : ""}`;

export function statusText({ status, failures, fix }: TaskState): string {
  const again = failures > 0 && (status === "working" || status === "checking");
  return `${fix && status === "working" ? "fixing" : status}${again ? ` (attempt ${failures + 1} of ${ATTEMPTS})` : ""}`;
}

export const PHASES: Record<Phase, string> = {
  planning: "Planning",
  approval: "Waiting for approval",
  baseline: "Checking the base",
  working: "Working",
  merging: "Checking the merged result",
  auditing: "Auditing",
  comparing: "Running the strong model alone",
};

/** A test runner ends with counts and times, so the lines that name a fault come first. */
function gist(output: string): string[] {
  const lines = output.split("\n").filter((line) => line.trim());
  const faults = lines.filter((line) => /^\s*(?:not ok|[✖✗●]|fail|E )|error\b|panicked/i.test(line));
  if (lines.length <= EVIDENCE_LINES || !faults.length) return lines.slice(-EVIDENCE_LINES);
  return [...new Set([...faults.slice(0, EVIDENCE_LINES - 1), ...lines.slice(-1)])];
}

export interface Line {
  tone: "plain" | "dim" | "good" | "warning" | "bad";
  text: string;
}

/** What to say of an event that `state` has taken in. */
export function eventLine(event: SuiEvent, state: MissionState): Line | undefined {
  switch (event.type) {
    case "mission_phase":
      return event.phase === "approval" ? undefined : { tone: "plain", text: `${PHASES[event.phase]}…` };
    case "mission_baseline":
      return event.passing.length ? { tone: "warning", text: provesLittle(event.passing) } : undefined;
    case "mission_task": {
      const task = state.tasks.find(({ spec }) => spec.id === event.task);
      if (!task || event.commit) return undefined;
      const tone = event.status === "accepted" ? "good" : /rejected|failed/.test(event.status) ? "bad" : "plain";
      const cut = event.evidence && task.gates.every(({ passed }) => passed) ? `: ${oneLine(event.evidence, 200)}` : "";
      return { tone, text: `[${event.task}] ${statusText(task)}${cut}` };
    }
    case "mission_gate": {
      // The base has shown that set-up works, and it runs again before every gate.
      if (event.task && event.gate === "setup" && event.passed) return undefined;
      const said = gist(event.output);
      const title = `${event.task ? `[${event.task}] ` : ""}${gateText(event)}`;
      return {
        tone: event.passed ? "dim" : "bad",
        text: [title, ...said.map((line) => `    ${oneLine(line, 200)}`)].join("\n"),
      };
    }
    case "mission_escalation":
      return {
        tone: "warning",
        text: `[${event.task}] escalation says ${event.action}: ${oneLine(event.guidance, 400)}`,
      };
    case "mission_audit": {
      const fixes = event.fixes.map(({ task, fix }) => `\n    [${task}] ${oneLine(fix, 400)}`).join("");
      return { tone: event.verdict === "pass" ? "good" : "bad", text: `Audit: ${event.verdict}${fixes}` };
    }
    default:
      return undefined;
  }
}

export function comparisonRows({ comparison }: MissionState, usage: UsageLine[]): string[][] {
  const rows = (comparison?.arms ?? []).map(({ name, passed, ms, agents, place }) => {
    const totals = totalOf(usage.filter(({ agent }) => agents.includes(agent)));
    return [name, passed ? "passed" : "failed", duration(ms), formatCost(totals), `${totals.requests}`, place];
  });
  return rows.length ? [["Run", "Outcome", "Time", "Cost", "Requests", "Work"], ...rows] : [];
}

function comparisonText(state: MissionState, usage: UsageLine[]): string[] {
  const rows = comparisonRows(state, usage);
  if (!rows.length) return [];
  const lines = columns(rows).map((line) => line.trimEnd());
  return ["", ...lines, `Both had to pass: ${state.comparison?.checks.join("; ")}`];
}

/** How it ended, and the commands for what comes next. `cwd` is where the user will type them. */
export function summaryText(
  state: MissionState,
  outcome: Outcome,
  run: { id: string; cwd: string; usage: UsageLine[] },
  command = "sui mission --resume",
): string {
  const { branch, base, request, tasks, end, merge } = state;
  const resume = `${command} ${run.id}`;
  const accepted = tasks.filter(({ status }) => status === "accepted").length;
  const lines: string[] = [];
  if (branch && base && request) {
    const from = base.commit.slice(0, 12);
    // `git apply` skips what is outside the folder that it runs in.
    const git = run.cwd === request.root ? "git" : `git -C ${shellQuote(request.root)}`;
    lines.push(
      `Mission accepted: ${plural(tasks.length, "task")} on branch ${branch}`,
      merge?.stat ?? "",
      ...warnings(state),
      "",
    );
    lines.push(`Review:  git log -p --reverse ${from}..${branch}`);
    if (!base.uncommitted.length) lines.push(`Merge:   git merge ${branch}`);
    lines.push(`Apply:   ${git} diff-tree -p --binary ${from} ${branch} | ${git} apply`);
    lines.push("         (changes files only, and keeps uncommitted work)");
    if (base.uncommitted.length)
      lines.push(
        "",
        `Before you push the branch: its first commit is your uncommitted work (${some(base.uncommitted)}).`,
      );
    if (outcome.status !== "done") lines.push("", `Comparison ${outcome.status}: ${outcome.reason}`);
  } else if (outcome.status === "done") {
    lines.push(planText(state), "", `Plan mode ends here. To carry it out, in another mode: ${resume}`);
  } else {
    lines.push(`Mission ${outcome.status}: ${outcome.reason}`, "");
    if (tasks.length) lines.push(`${accepted} of ${plural(tasks.length, "task")} accepted. No branch was made.`);
    if (end?.clone) lines.push(`Its clone is kept in ${end.clone}`);
    lines.push(`To go on: ${resume}`);
  }
  return [...lines, ...comparisonText(state, run.usage)].join("\n");
}
