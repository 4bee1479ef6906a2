/** Forks a chat from an earlier message. The chat itself stays as it is. */
import type { Agent } from "../agent/agent.ts";
import { MAIN } from "../events.ts";
import { copySnapshots } from "../journal/snapshots.ts";
import { FirstFold } from "../memory/first-fold.ts";
import type { Folded } from "../memory/fold.ts";
import { Run } from "../run.ts";
import { memorySettings } from "../settings/memory.ts";
import { type Plan, plan } from "./undo.ts";

const BATCH = 1000;
/** State that tells of the chat's end. The rest is kept, since earlier messages name outputs, sources and previews in it. */
const OF_THE_END = `key IN ('turn', 'queued', 'goal', 'todo', 'notes', 'folded', 'meter', 'indexed') OR key LIKE 'seen:%'`;

/** The messages that began a turn, newest first: a chat can be forked before any of them. */
export function turnStarts({ journal }: Run, most: number): { id: number; at: number; text: string }[] {
  const sql = `SELECT next.message AS id, next.at, next.data ->> '$.message.text' AS text
    FROM events next LEFT JOIN events start ON start.seq = next.seq - 1 AND start.type = 'message'
    WHERE next.agent = ? AND next.message IS NOT NULL AND next.data ->> '$.message.role' = 'user'
      AND next.data ->> '$.message.runtime' IS NULL AND coalesce(start.data ->> '$.message.role', '') != 'tool'
    ORDER BY next.message DESC LIMIT ?`;
  return journal.rows(sql, MAIN, most);
}

/** The next undo, if its turn began at message `id` or later. */
export async function undoSince(agent: Agent, id: number): Promise<Plan | undefined> {
  const planned = await plan(agent, "undo");
  return planned && planned.turn.message >= id ? planned : undefined;
}

/** Makes a run that holds all that came before message `id`, and returns its id. */
export function forkBefore(source: Run, id: number): string {
  const seq = source.journal.seqOf(MAIN, id) ?? 0;
  const [previous] = source.journal.events({ before: seq, last: 1 });
  const { kind, cwd, title } = source.info;
  const fork = Run.create({ kind, cwd, title: id ? title : "" }, source.config, { onEvent() {} });
  const { journal } = fork;
  try {
    copySnapshots(source.dir, fork.dir);
    journal.run("ATTACH ? AS source", source.journal.db.filename);
    journal.atomically(() => {
      journal.run(
        "INSERT INTO events SELECT * FROM source.events WHERE seq < ?",
        previous?.type === "turn_start" ? previous.seq : seq,
      );
      journal.run("INSERT INTO blobs SELECT * FROM source.blobs");
      journal.run("INSERT INTO lines SELECT * FROM source.lines WHERE agent = ? AND id + n <= ?", MAIN, id);
      journal.run(`INSERT INTO state SELECT * FROM source.state WHERE NOT (${OF_THE_END})`);
      const held = journal.get<number>(MAIN, "summarize_from");
      if (held !== undefined) journal.set(MAIN, "summarize_from", Math.min(held, id));
      const [todo] = journal.events({ agent: MAIN, type: "todo", last: 1 });
      if (todo?.type === "todo") journal.set(MAIN, "todo", todo.items);
      journal.set(MAIN, "folded", foldedBefore(source, fork, id));
    });
    // Not at its creation, which would copy the whole chat.
    fork.info.forkOf = source.info.id;
    fork.relabel({});
    return fork.info.id;
  } finally {
    fork.close();
  }
}

function foldedBefore(source: Run, fork: Run, id: number): Folded | undefined {
  const folded = source.journal.get<Folded>(MAIN, "folded");
  if (!folded) return undefined;
  // The same view keeps the provider's cache warm. Marks on messages that are gone must not fall on new ones.
  const marks = Object.entries(folded).flatMap(([key, value]) =>
    typeof value === "number" ? [[key, Math.min(value, id)]] : [],
  );
  const clips = Object.fromEntries(Object.entries(folded.clips).filter(([clipped]) => Number(clipped) < id));
  if (folded.upTo <= id) return { ...folded, ...Object.fromEntries(marks), clips };
  const fold = new FirstFold(source.config.get(memorySettings));
  for (let from = 0; from < id; from += BATCH)
    for (const entry of fork.journal.messages(MAIN, from, from + BATCH)) fold.add(entry);
  return { ...fold.finish(fork.journal), importedBefore: Math.min(folded.importedBefore ?? 0, id) };
}
