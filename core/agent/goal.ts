/** A goal keeps an agent working, turn after turn, until it holds. */
import type { Outcome } from "../events.ts";
import { leafSource } from "../memory/tree.ts";
import { askWithRetries, lonePrompt } from "../model/request.ts";
import { byteLength, clip, tail } from "../util/text.ts";
import { fingerprint } from "../workspace/fingerprint.ts";
import type { Agent, Input } from "./agent.ts";
import judgeText from "./judge.md" with { type: "text" };

export interface Goal {
  text: string;
  /** A command whose exit status decides, in place of a model. */
  until?: string;
}

interface Verdict {
  met: boolean;
  why: string;
}

const IDLE_TURNS = 3;
const CHECK_TIMEOUT_MS = 1_800_000;

export const activeGoal = ({ run, id }: Agent): Goal | undefined => run.journal.get(id, "goal");

export function setGoal({ run, id }: Agent, goal: Goal, status: "active" | "met" | "halted", reason?: string): void {
  run.journal.atomically(() => {
    run.journal.set(id, "goal", status === "active" ? goal : undefined);
    run.journal.append(id, { type: "goal", ...goal, status, reason });
  });
}

/** From what follows `/goal`: `TEXT`, `--until COMMAND`, or both. */
export function parseGoal(typed: string): Goal | undefined {
  const [text, until] = typed.split(/(?:^|\s)--until\s+(.*)/s).map((part) => part.trim());
  return text || until ? { text: text || `\`${until}\` succeeds`, until } : undefined;
}

export const goalMessage = ({ text, until }: Goal): string =>
  `Goal: ${text}${until ? `\nIt holds when this command exits 0: ${until}` : ""}`;

/** Runs turns while a goal is active, and one turn otherwise. A goal outlives a stop, a failure and a limit. */
export async function pursue(agent: Agent, input: Input | undefined, signal: AbortSignal): Promise<Outcome> {
  const allowance = agent.allowance();
  let next = input;
  if (!activeGoal(agent)) {
    const outcome = await agent.turn(input, signal, allowance);
    // A goal may have been set while the turn ran.
    if (outcome.status !== "done" || !activeGoal(agent)) return outcome;
    next = undefined;
  }
  let idle = 0;
  try {
    for (;;) {
      const before = await fingerprint(agent);
      // After a restart between two turns there is nothing to go on with: the check comes first.
      const resting = !next && !agent.hasQueued && agent.lastTurn?.outcome?.status === "done";
      const outcome: Outcome = resting ? { status: "done" } : await agent.turn(next, signal, allowance);
      const goal = activeGoal(agent);
      if (outcome.status !== "done" || !goal) return outcome;
      if (!resting) idle = before === (await fingerprint(agent)) ? idle + 1 : 0;

      const { met, why } = goal.until ? await check(agent, goal.until, signal) : await judge(agent, goal, signal);
      if (!activeGoal(agent)) return outcome;
      next = undefined;
      // The verdict is on a goal that has been replaced, or on work that the user has more to say about.
      if (agent.hasQueued) {
        idle = 0;
        continue;
      }
      if (met) {
        setGoal(agent, goal, "met", why);
        return outcome;
      }
      if (idle >= IDLE_TURNS) {
        const reason = `${IDLE_TURNS} turns changed nothing, and the goal does not hold.`;
        setGoal(agent, goal, "halted", reason);
        return { status: "unfinished", reason: `${reason} ${clip(why, 600)}` };
      }
      next = { text: `The goal does not hold yet. ${why}\nKeep working. ${goalMessage(goal)}`, runtime: true };
    }
  } catch (error) {
    // What the user typed during the check is kept, as it is when a turn ends early.
    if (agent.hasQueued) agent.deliverQueued();
    return agent.outcomeOf(error, signal);
  }
}

async function check(agent: Agent, command: string, signal: AbortSignal): Promise<Verdict> {
  // The command is the user's, but in auto the code that it runs is the model's.
  const sandboxed = agent.gate.mode === "auto" && (await agent.sandbox().then(Boolean, () => false));
  const { exit, output } = await agent.commands.run(command, { sandboxed, timeoutMs: CHECK_TIMEOUT_MS, signal });
  signal.throwIfAborted();
  const ending = exit === null ? "timed out" : `exited ${exit}`;
  const shown = exit === 0 ? "" : `\n${clip(agent.run.secrets.mask(output), 8000)}`;
  return { met: exit === 0, why: `\`${agent.run.secrets.mask(command)}\` ${ending}.${shown}` };
}

async function judge(agent: Agent, goal: Goal, signal: AbortSignal): Promise<Verdict> {
  const { run, profile, memory } = agent;
  const recent = memory.tail.map(({ message }) => clip(leafSource(message).text, 3000)).join("\n\n");
  const text = `<goal>\n${goal.text}\n</goal>\n<transcript>\n${tail(recent, Math.min(32_000, memory.budget().tail))}\n</transcript>`;
  const reply = await askWithRetries({
    run,
    agent: agent.id,
    purpose: "goal",
    profile,
    prompt: lonePrompt(judgeText, text),
    estimatedTokens: byteLength(text) / 3,
    signal,
  });
  return { met: /^\W*yes\b/i.test(reply.text), why: clip(reply.text.replace(/^\W*(yes|no)\b\W*/i, ""), 1000) };
}
