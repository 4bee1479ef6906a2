/** Undo and redo. Whatever either overwrites is kept first, so the other brings it back. */
import { readdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Agent } from "../agent/agent.ts";
import { addNote } from "../agent/notes.ts";
import { messageOf, SuiError } from "../errors.ts";
import { statOf } from "../util/files.ts";
import { listOf } from "../util/text.ts";
import { announce, shownPath } from "./announce.ts";
import { settle, stackOf, type TurnChanges } from "./record.ts";
import { type ChangedFile, same, versionsOf } from "./versions.ts";

export type Direction = "undo" | "redo";

export interface Step {
  file: ChangedFile;
  shown: string;
  action: "restore" | "delete";
  /** Why the user must agree first: their own work may be in it. */
  doubt?: string;
}

export interface Plan {
  direction: Direction;
  index: number;
  turn: TurnChanges;
  steps: Step[];
}

const SIDES = { undo: ["after", "before"], redo: ["before", "after"] } as const;
/** What an undo says that it has left, after a turn that ran commands. */
const UNSEEN = "commits, build output, large ignored folders and anything outside the workspace stay as they are";
const BLIND = "what commands changed stays as it is: the workspace has no snapshot";
/** File times can lag the clock by a tick. */
const CLOCK_SLACK_MS = 20;

/** What the next undo or redo would do; undefined if there is none. It changes no file. */
export async function plan(agent: Agent, direction: Direction): Promise<Plan | undefined> {
  await settle(agent);
  const { top, end } = stackOf(agent);
  const index = direction === "undo" ? top : top + 1;
  const turn = index <= end ? agent.run.journal.get<TurnChanges>(agent.id, `undo ${index}`) : undefined;
  if (!turn) return undefined;
  const [from, to] = SIDES[direction];
  const steps: Step[] = [];
  for (const file of turn.files) {
    const now = await versionsOf(agent).read(file.path, false);
    const other = direction === "undo" && !file.own ? "changed outside sui's edit tools" : undefined;
    const doubt = same(now, file[from]) ? other : `changed since the ${direction === "undo" ? "turn" : "undo"}`;
    const action = file[to].kind === "absent" ? "delete" : "restore";
    if (!same(now, file[to])) steps.push({ file, shown: shownPath(agent, file.path), action, doubt });
  }
  return { direction, index, turn, steps };
}

/** Removes the folders over `path` that the turn made and that are now empty. */
function prune(path: string, since: number): void {
  const folder = dirname(path);
  if ((statOf(folder)?.birthtimeMs ?? 0) < since - CLOCK_SLACK_MS || readdirSync(folder).length) return;
  rmdirSync(folder);
  prune(folder, since);
}

/** Carries out `steps`, which are some or all of the plan's. Returns a line for each file that it had to leave. */
export async function apply(agent: Agent, { direction, index, turn }: Plan, steps: Step[]): Promise<string[]> {
  const { journal } = agent.run;
  const versions = versionsOf(agent);
  const [from, to] = SIDES[direction];
  const problems: string[] = [];
  const each = async (list: Step[], work: (file: ChangedFile) => unknown): Promise<Step[]> => {
    const done: Step[] = [];
    for (const step of list) {
      try {
        await work(step.file);
        done.push(step);
      } catch (error) {
        problems.push(`${step.shown} was not ${step.action}d: ${messageOf(error)}.`);
      }
    }
    return done;
  };
  const ready = await each(steps, async (file) => {
    const now = await versions.read(file.path, true);
    if (!versions.has(now) || !versions.has(file[to]))
      throw new SuiError("sui has no copy of it, as it is too large, one of too many, or a repository");
    file[to] = await versions.resolve(file[to], now);
    // What the user wrote in it since comes back with the next redo, and is theirs from then on.
    file.own &&= same(now, file[from]);
    file[from] = now;
  });
  journal.set(agent.id, `undo ${index}`, turn);
  // Deletions first: a file may have taken a folder's place, or the other way round.
  const done = await each(
    ready.toSorted((a, b) => a.action.localeCompare(b.action)),
    (file) => {
      versions.restore(file.path, file[to]);
      if (file[to].kind === "absent" && dirname(file.path) !== agent.workspace.root) prune(file.path, turn.at);
    },
  );
  journal.set(agent.id, "undo", { ...stackOf(agent), top: direction === "undo" ? index - 1 : index });
  const verb = direction === "undo" ? "Undid" : "Redid";
  const rest = direction === "undo" && turn.ran ? ` (${turn.blind ? BLIND : UNSEEN})` : "";
  const files = done.map(({ file }) => file);
  await announce(agent, `${verb} "${turn.title}"`, files, from, rest);
  const names = done.map(({ shown }) => shown);
  if (done.length)
    addNote(
      agent,
      `The user ${verb.toLowerCase()} the file changes of the turn "${turn.title}", only in: ${listOf(names, 50)}${rest}.`,
    );
  return problems;
}
