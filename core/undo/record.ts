/** Records what each turn of an interactive chat does to files. Importing this file turns it on. */
import type { Agent } from "../agent/agent.ts";
import { registerHook } from "../agent/hooks.ts";
import { JournalError, messageOf } from "../errors.ts";
import { MAIN } from "../events.ts";
import type { Run } from "../run.ts";
import { oneLine } from "../util/text.ts";
import { announce } from "./announce.ts";
import { changedSince, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { type ChangedFile, same, versionsOf } from "./versions.ts";

export interface TurnChanges {
  /** The id and start of the message that began the turn. */
  message: number;
  title: string;
  at: number;
  files: ChangedFile[];
  /** Something has run whose writes sui cannot see. */
  ran: boolean;
  /** There is no snapshot to find those writes by. */
  blind?: boolean;
}

/** Turns 1 to `top` are in effect. Those after it, up to `end`, have been undone. */
export interface Stack {
  top: number;
  end: number;
}

/** A turn that has begun to change things. It is journaled as it goes, so that a crash does not lose it. */
interface OpenTurn extends TurnChanges {
  /** How many of the files were edited before anything ran. What they were then is known better than a snapshot knows it. */
  early?: number;
}

export const stackOf = ({ run, id }: Agent): Stack => run.journal.get(id, "undo") ?? { top: 0, end: 0 };

/** By run, since the servers that a delegate calls may change files too. */
const starts = new WeakMap<Run, { agent: Agent; at: number; snapshot: Promise<Snapshot> }>();
const isRecorded = (agent: Agent): boolean => agent.id === MAIN && agent.run.info.kind === "chat";

function openTurn(agent: Agent, at: number, snapshot: Snapshot): OpenTurn {
  const { journal } = agent.run;
  const open = journal.get<OpenTurn>(MAIN, "undo open");
  if (open) return open;
  journal.set(MAIN, "undo snapshot", snapshot);
  const message = agent.lastTurn?.start ?? 0;
  return { message, title: oneLine(journal.message(MAIN, message)?.message.text ?? "", 60), at, files: [], ran: false };
}

/** Puts the open turn, if there is one, on the stack. */
export async function settle(agent: Agent): Promise<void> {
  const { journal } = agent.run;
  const open = journal.get<OpenTurn>(MAIN, "undo open");
  if (!open) return;
  const { early = 0, ...turn } = open;
  const versions = versionsOf(agent);
  const snapshot = (turn.ran && journal.get<Snapshot>(MAIN, "undo snapshot")) || [];
  const { changed: earlier, local } = await changedSince(agent, snapshot);
  for (const [index, file] of turn.files.entries()) {
    const now = await versions.read(file.path, false);
    const start = index < early ? undefined : earlier.get(file.path);
    // A copy from before the edit is better than none from before the turn.
    const kept = start && versions.has(start) ? start : file.before;
    const before = await versions.resolve(kept, file.before).catch(() => file.before);
    Object.assign(file, { before, after: now, own: file.own && same(before, file.before) && same(now, file.after) });
    earlier.delete(file.path);
  }
  const others: ChangedFile[] = [];
  for (const [path, before] of earlier)
    others.push({ path, before, after: await versions.read(path, false), own: false, ignored: local.has(path) });
  const differs = ({ before, after }: ChangedFile): boolean => !same(before, after);
  const files = [...turn.files, ...others].filter(differs);
  journal.atomically(() => {
    journal.set(MAIN, "undo open", undefined);
    journal.set(MAIN, "undo snapshot", undefined);
    if (!files.length) return;
    const top = stackOf(agent).top + 1;
    journal.set(MAIN, `undo ${top}`, { ...turn, files, blind: !snapshot.length });
    journal.set(MAIN, "undo", { top, end: top });
  });
  await announce(agent, "Changed while commands ran", others.filter(differs), "before");
}

/** A fault here costs the undo of commands, and must not cost the turn. */
const orWarn = <T>(agent: Agent, work: Promise<T>, fallback: T): Promise<T> =>
  work.catch((error) => {
    if (!(error instanceof JournalError))
      agent.run.notice("warning", `Undo may miss this turn's changes: ${messageOf(error)}`);
    return fallback;
  });

const written = new WeakMap<object, string[]>();

registerHook({
  async beforeTurn(agent) {
    if (!isRecorded(agent)) return undefined;
    await orWarn(agent, settle(agent), undefined);
    // Not awaited: it is taken while the model thinks.
    const start = { agent, at: Date.now(), snapshot: orWarn(agent, takeSnapshot(agent), []) };
    starts.set(agent.run, start);
    // Closing waits for it, or it would copy files into a run that has been unlocked or deleted.
    agent.resource(start, () => ({ close: async () => void (await start.snapshot) }));
    void start.snapshot.then(() => agent.release(start));
    return undefined;
  },
  async beforeCall(context, needs) {
    const { agent, permit } = context;
    const start = starts.get(agent.run);
    const paths = needs.flatMap((need) => (need.kind === "write" ? agent.workspace.locate(need.path).path : []));
    const runs = needs.some(({ kind }) => kind === "external" || (kind === "command" && !permit.inspection));
    if (!start || (!paths.length && !runs)) return;
    const turn = openTurn(start.agent, start.at, await start.snapshot);
    turn.ran ||= runs;
    for (const path of paths) {
      const now = await versionsOf(agent).read(path, true);
      const file = turn.files.find((other) => other.path === path);
      if (file) file.own &&= same(now, file.after);
      else turn.files.push({ path, before: now, after: now, own: true });
    }
    if (!turn.ran) turn.early = turn.files.length;
    written.set(context, paths);
    agent.run.journal.set(MAIN, "undo open", turn);
  },
  async afterCall(context) {
    const { agent } = context;
    const paths = written.get(context);
    const turn = paths?.length ? agent.run.journal.get<OpenTurn>(MAIN, "undo open") : undefined;
    if (!turn) return;
    for (const file of turn.files)
      if (paths?.includes(file.path)) file.after = await versionsOf(agent).read(file.path, false);
    agent.run.journal.set(MAIN, "undo open", turn);
  },
  afterTurn: (agent) => (isRecorded(agent) ? orWarn(agent, settle(agent), undefined) : undefined),
});
