/** `/undo`, `/redo` and `/rewind`. */
import type { Agent } from "../agent/agent.ts";
import { goalMessage } from "../agent/goal.ts";
import { UsageError } from "../errors.ts";
import { turnStarts, undoSince } from "../undo/rewind.ts";
import { apply, type Direction, type Plan, plan } from "../undo/undo.ts";
import { oneLine, plural } from "../util/text.ts";
import { ago } from "../util/time.ts";
import type { Option, Question, User } from "./user.ts";

type Steps = Plan["steps"];

/** Asked when some files may hold the user's own work. Those come first in `steps`. */
export interface Doubts extends Required<Question> {
  steps: Steps;
  all: Option<Steps>;
  /** Absent if every file is in doubt. */
  sure?: Option<Steps>;
}

export type Settle = (doubts: Doubts) => Promise<Steps | undefined>;

const OFFERED = 500;

function doubtsOf({ direction, turn, steps }: Plan): Doubts {
  const [verb, back] = direction === "undo" ? ["Undo", "/redo"] : ["Redo", "/undo"];
  const sure = steps.filter(({ doubt }) => !doubt);
  return {
    title: `${verb} "${turn.title}"?`,
    detail: `Your own edits may be in the files marked ?. ${back} brings back whatever this overwrites.`,
    steps: [...steps.filter(({ doubt }) => doubt), ...sure],
    all: { label: `${verb} ${plural(steps.length, "file")}`, value: steps },
    sure: sure.length ? { label: "Only the unmarked", value: sure } : undefined,
  };
}

/** Returns false if the user backs out. */
async function carryOut(agent: Agent, planned: Plan, user: User, settle: Settle): Promise<boolean> {
  const { turn, steps } = planned;
  const chosen = steps.some(({ doubt }) => doubt) ? await settle(doubtsOf(planned)) : steps;
  if (!chosen) return false;
  const problems = await apply(agent, planned, chosen);
  if (problems.length) user.say(problems.slice(0, 20).join("\n"), "warning");
  if (!steps.length) user.say(`The files of "${turn.title}" were already as they should be.`);
  return true;
}

export async function stepBack(agent: Agent, direction: Direction, user: User, settle: Settle): Promise<void> {
  const planned = await plan(agent, direction);
  if (!planned) throw new UsageError(`There is nothing to ${direction}.`);
  await carryOut(agent, planned, user, settle);
}

/** Resolves with the message to fork before, once the files are as the user wants them. */
export async function rewind(
  agent: Agent,
  user: User,
  settle: Settle,
): Promise<{ id: number; text: string } | undefined> {
  const starts = turnStarts(agent.run, OFFERED).map((value) => ({
    value,
    label: oneLine(value.text, 200),
    hint: ago(value.at),
  }));
  if (!starts.length) throw new UsageError("This chat has no messages yet.");
  const start = await user.choose({ title: "Rewind to before which message?" }, starts);
  if (!start) return undefined;
  const nextUndo = (): Promise<Plan | undefined> => undoSince(agent, start.id);
  const ways = [
    { value: true, label: "Undo them too" },
    { value: false, label: "Keep the files as they are" },
  ];
  const undoing = (await nextUndo()) ? await user.choose({ title: "Files have changed since" }, ways) : false;
  if (undoing === undefined) return undefined;
  for (let planned = undoing && (await nextUndo()); planned; planned = await nextUndo())
    if (!(await carryOut(agent, planned, user, settle))) return undefined;
  const { journal } = agent.run;
  const [set] = journal.events({ agent: agent.id, type: "goal", before: journal.seqOf(agent.id, start.id), last: 1 });
  if (set?.type !== "goal" || start.text !== goalMessage(set)) return start;
  return { ...start, text: `/goal ${set.text}${set.until ? ` --until ${set.until}` : ""}` };
}
