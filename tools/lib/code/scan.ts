/** One call of `inventory` or `code_context`: its files, its workers, its time limit, and what it had to leave out. */
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import { oneLine, sum } from "../../../core/util/text.ts";
import { duration } from "../../../core/util/time.ts";
import { type WalkSkip, walk } from "../../../core/workspace/walk.ts";
import type { ScanFacts } from "../facts.ts";
import { mustExist } from "../missing.ts";
import type { Outline } from "./outline.ts";
import { Pool, TooSlow } from "./pool.ts";
import type { FileSkip, Hit, Sifted, SiftJob } from "./sift.ts";
import { emptyTally } from "./tally.ts";

type Gap = WalkSkip | FileSkip | NonNullable<Outline["problem"]> | "denied" | "unsupported";

const SCAN_MS = 30_000;
const NAMED = 2;
/** For an empty result, which must not pass for proof. */
export const IGNORED_HINT = " Ignored files count only where path names them.";
/** With `true`, examples are named. */
const GAPS: Record<Gap, [label: string, named: boolean]> = {
  slow: ["not finished, because the pattern ran away on them or their batch; simplify it", true],
  unreadable: ["unreadable", true],
  rules: ["ignore file(s) that could not be read", true],
  huge: ["over 256 MiB", true],
  unparsed: ["too large to parse", true],
  minified: ["minified, so not parsed", true],
  syntax: ["parsed with syntax errors", true],
  unsupported: ["in other languages", false],
  generated: ["installed or built", true],
  binary: ["binary", false],
  link: ["link(s)", false],
  credential: ["credential file(s)", false],
  denied: ["denied by a rule", false],
};
/** These could hold a match. The others are left out by rule. */
const MISSED: Gap[] = ["slow", "unreadable", "huge"];
const SKIPPED: Gap[] = [...MISSED, "generated", "binary", "link", "credential", "denied"];

export class Scan {
  readonly pool: Pool;
  /** Files that the walk has given so far. */
  total = 0;
  private readonly tally = emptyTally();
  private readonly gaps = new Map<Gap, string[]>();
  /** Ends the first pass. What it has found by then is still shown. */
  private readonly cut = new AbortController();
  private timedOut = false;

  private constructor(
    private readonly context: ToolContext,
    private readonly path: string | undefined,
    private readonly wanted: (path: string) => boolean,
    private readonly signal: AbortSignal,
  ) {
    this.pool = this.poolUntil(signal);
  }

  /** Runs `work`, and leaves no worker busy after it. */
  static async run(
    context: ToolContext,
    { path, wanted = () => true }: { path?: string; wanted?(path: string): boolean },
    work: (scan: Scan) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    mustExist(context.agent.workspace.locate(path ?? "."));
    const end = new AbortController();
    const scan = new Scan(context, path, wanted, AbortSignal.any([context.signal, end.signal]));
    const late = new SuiError(`The scan did not finish in ${duration(2 * SCAN_MS)}. Narrow path or query.`);
    const timers = [setTimeout(() => scan.cutShort(), SCAN_MS), setTimeout(() => end.abort(late), 2 * SCAN_MS)];
    try {
      const { text, details } = await work(scan);
      return { text, details: { ...details, ...scan.facts() } };
    } catch (error) {
      if (!context.signal.aborted) throw error;
      return { status: "stopped", text: "The scan was stopped. It changed nothing." };
    } finally {
      for (const timer of timers) clearTimeout(timer);
      end.abort();
    }
  }

  /** The files that may be read, in batches. */
  async *files(): AsyncGenerator<string[]> {
    const { workspace, commands, gate } = this.context.agent;
    const denied = gate.deniedReads();
    const allowed = (path: string): boolean => {
      if (!denied(path)) return true;
      this.note("denied", path);
      return false;
    };
    const onSkip = (why: WalkSkip, path: string): void => this.note(denied(path) ? "denied" : why, path);
    for await (const batch of walk(workspace, { path: this.path, env: commands.env, signal: this.signal, onSkip })) {
      if (this.cut.signal.aborted) return;
      const paths = batch.filter((path) => this.wanted(path) && allowed(path));
      this.total += paths.length;
      if (paths.length) yield paths;
    }
  }

  /** The files in which a pattern occurs, by path. `choose` sees each batch, and says which of it to read. */
  async sift(job: Omit<SiftJob, "paths">, choose = (paths: string[]): string[] => paths): Promise<Hit[]> {
    const pool = this.poolUntil(AbortSignal.any([this.signal, this.cut.signal]));
    const found: Hit[] = [];
    const pending: Promise<void>[] = [];
    const failures: unknown[] = [];
    let runaways = 0;
    const keep = ({ hits, skipped }: Sifted): void => {
      found.push(...hits);
      for (const [why, path] of skipped) this.note(why, path);
    };
    for await (const batch of this.files()) {
      const paths = choose(batch);
      const lose = (error: unknown): void => {
        if (!(error instanceof TooSlow)) failures.push(error);
        else for (const path of paths) this.note("slow", path);
        // Once may be an odd file. Twice is the pattern, and the other batches would go the same way.
        if (error instanceof TooSlow && ++runaways > 1) this.cut.abort();
      };
      pending.push(pool.run("sift", { ...job, paths }).then(keep, lose));
    }
    await Promise.all(pending);
    this.signal.throwIfAborted();
    if (failures.length && !this.isCut) throw failures[0];
    return found.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** The result of a job on one file, or nothing if the file could not be read after all. */
  async about<T>(path: string, job: Promise<T>): Promise<T | undefined> {
    try {
      return await job;
    } catch (error) {
      if (this.signal.aborted || !(error instanceof SuiError)) throw error;
      this.note(
        error instanceof TooSlow ? "slow" : error.message.includes("binary file") ? "binary" : "unreadable",
        path,
      );
      return undefined;
    }
  }

  get isCut(): boolean {
    return this.cut.signal.aborted;
  }

  count(...kinds: Gap[]): number {
    return sum(kinds.map((why) => this.gaps.get(why)?.length ?? 0));
  }

  note(why: Gap, path: string): void {
    const paths = this.gaps.get(why);
    if (paths) paths.push(path);
    else this.gaps.set(why, [path]);
  }

  /** The closing line of a result: `summary`, and then all that limits it. */
  footer(summary: string): string {
    const gaps = Object.entries(GAPS).flatMap(([why, [label, named]]) => {
      const paths = this.gaps.get(why as Gap)?.sort();
      if (!paths) return [];
      const names = paths.slice(0, NAMED).map((path) => oneLine(path, 70));
      return `${paths.length} ${label.replace("(s)", paths.length > 1 ? "s" : "")}${named ? ` (${names.join(", ")}${paths.length > NAMED ? ", …" : ""})` : ""}`;
    });
    if (this.timedOut) gaps.unshift(`all that was not reached in ${duration(SCAN_MS)}; narrow path or query`);
    else if (this.isCut) gaps.unshift("the rest of the tree");
    return `[${this.isCut || this.gaps.has("slow") ? "Partial: " : ""}${summary}${gaps.length ? ` Not covered: ${gaps.join("; ")}.` : ""}]`;
  }

  private facts(): ScanFacts {
    const complete = !this.isCut && !this.count(...MISSED, "rules");
    return { ...this.tally, skipped_files: this.count(...SKIPPED), scan_complete: complete };
  }

  private cutShort(): void {
    this.timedOut = !this.isCut;
    this.cut.abort();
  }

  private poolUntil(signal: AbortSignal): Pool {
    const { workspace, run } = this.context.agent;
    return new Pool({ root: workspace.root, secrets: run.secrets }, this.tally, signal);
  }
}

/** Tests, samples and other people's code, which rank below the project's own. */
export const isSideline = (path: string): boolean =>
  /(?:^|\/)(?:tests?|__tests__|testdata|testing|specs?|fixtures?|examples?|samples?|bench(?:es)?|vendor|third_party|dist)\/|[._-](?:tests?|spec|min|d)\.\w+$|(?:^|\/)test_[^/]*$/i.test(
    path,
  );

/** A name with a line break in it must not pass for two rows. */
export const showPath = (path: string): string => (/[\n\r\t]/.test(path) ? JSON.stringify(path) : path);
