/** A run as an export sees it: one moment of its journal, with secrets redacted and blobs left out. */
import { join } from "node:path";
import { Config } from "../core/config/config.ts";
import { type JournalEvent, MAIN, type Outcome } from "../core/events.ts";
import { type EventQuery, Journal } from "../core/journal/journal.ts";
import { tryLock } from "../core/journal/lock.ts";
import { type RunInfo, runDir } from "../core/journal/runs.ts";
import type { UsageLine } from "../core/model/usage.ts";
import { secretsOf } from "../core/run.ts";
import type { Secrets } from "../core/secrets.ts";
import { DIFF_KEY } from "../mission/events.ts";
import { MissionState } from "../mission/state.ts";

const PAGE_EVENTS = 200;

export interface Summary {
  run: RunInfo;
  /** The latest recorded outcome. `interrupted`: sui died before there was one. */
  status: Outcome["status"] | "running" | "interrupted" | "empty";
  reason?: string;
  partial: boolean;
  startedAt?: number;
  endedAt?: number;
  usage: UsageLine[];
  /** A mission's accepted work. */
  diff?: string;
}

export class Source {
  readonly summary: Summary;
  readonly mission: MissionState | undefined;
  private readonly journal: Journal;
  private readonly secrets: Secrets;
  private readonly lastSeq: number;

  constructor(
    { id, kind, cwd, title, forkOf }: RunInfo,
    private readonly withDiffs: boolean,
  ) {
    this.secrets = secretsOf(new Config(cwd));
    const lock = tryLock(join(runDir(id), "lock"));
    lock?.release();
    const journal = Journal.read(runDir(id));
    this.journal = journal;
    // Every read then sees the same moment of a run that goes on.
    journal.run("BEGIN");
    const latest = (type?: JournalEvent["type"]): JournalEvent | undefined =>
      journal.events({ agent: type && MAIN, type, last: 1 })[0];
    this.lastSeq = latest()?.seq ?? 0;
    const start = latest(kind === "mission" ? "mission_start" : "turn_start");
    const end = latest(kind === "mission" ? "mission_end" : "turn_end");
    const ended = (end?.type === "turn_end" || end?.type === "mission_end") && end.seq > (start?.seq ?? 0) && end;
    const partial = !ended && start !== undefined;
    this.summary = this.redacted<Summary>({
      run: { id, kind, cwd, title, forkOf },
      status: ended ? ended.status : !partial ? "empty" : lock ? "interrupted" : "running",
      reason: ended ? ended.reason : undefined,
      partial,
      startedAt: journal.events({ before: 2 })[0]?.at,
      endedAt: latest()?.at,
      usage: journal.get("", "usage") ?? [],
      diff: withDiffs ? journal.get(MAIN, DIFF_KEY) : undefined,
    });
    if (kind !== "mission") return;
    this.mission = new MissionState();
    for (const event of this.events({ agent: MAIN })) this.mission.apply(event);
  }

  /** Each agent's events, in order of first appearance. Thousands of delegates cost no pass each over the journal. */
  *transcripts(): Generator<[agent: string, events: Iterable<JournalEvent>]> {
    const sql = `SELECT agent, min(seq) - 1 AS after, max(seq) + 1 AS before FROM events
      GROUP BY agent HAVING count(message) ORDER BY min(seq)`;
    for (const span of this.journal.rows<{ agent: string; after: number; before: number }>(sql))
      yield [span.agent, this.events(span)];
  }

  /** A page at a time, so that a run's length costs no memory. */
  *events({ after = 0, before = this.lastSeq + 1, ...query }: EventQuery = {}): Generator<JournalEvent> {
    for (let at = after; at < before; at += PAGE_EVENTS) {
      const page = this.journal.events({ ...query, after: at, before: Math.min(before, at + PAGE_EVENTS + 1) });
      for (const event of page) {
        this.trim(event);
        yield this.redacted(event);
      }
    }
  }

  /** Takes out what no report holds, and what this one was not asked for. */
  private trim(event: JournalEvent): void {
    const message = event.type === "message" ? event.message : undefined;
    if (message?.role === "assistant") {
      message.replay = undefined;
      // A call's arguments are JSON text, in which escapes would hide a secret.
      for (const call of message.calls) call.args = JSON.stringify(this.redacted(JSON.parse(call.args)));
    }
    const changes = event.type === "files" ? event.changes : message?.role === "tool" && message.details?.changes;
    if (changes && !this.withDiffs) for (const change of changes) Object.assign(change, { diff: undefined });
  }

  private redacted<T>(value: T): T {
    if (typeof value === "string") return this.secrets.redact(value) as T;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.redacted(item)) as T;
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [this.redacted(key), this.redacted(part)]),
    ) as T;
  }

  close(): void {
    this.journal.close();
  }
}
