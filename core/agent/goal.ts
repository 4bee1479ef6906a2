/** A goal keeps an agent working, turn after turn, until it holds. */
import type { Outcome } from "../events.ts";
import { clip } from "../util/text.ts";
import { fingerprint } from "../workspace/fingerprint.ts";
import type { Agent, Input } from "./agent.ts";
import { check, judge } from "./verdict.ts";

export interface Goal {
  text: string;
  /** A command whose exit status decides, in place of a model. */
  until?: string;
}

const IDLE_TURNS = 3;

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

      const { met, why } = goal.until ? await check(agent, goal.until, signal) : await judge(agent, goal.text, signal);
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
