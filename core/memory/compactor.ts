/** Writes the tree's lines in the background. Whatever goes wrong here, the chat goes on with excerpts. */
import type { Agent } from "../agent/agent.ts";
import { messageOf, Unfinished } from "../errors.ts";
import { compactorProfile, type Profile } from "../model/profile.ts";
import { askOnce, lonePrompt } from "../model/request.ts";
import { byteLength, clip, oneLine, sum } from "../util/text.ts";
import { within } from "../util/time.ts";
import instructions from "./compactor.md" with { type: "text" };
import { address, halves, type Line, type Node, ownLine, roots, type Source } from "./tree.ts";
import { viewBytes } from "./view.ts";

type Job = Node & Source;

export const BATCH = { nodes: 48, bytes: 96_000, sourceBytes: 8000 };
/** Fewer nodes than this wait for company, unless the view needs them. */
const WORTH_A_CALL = 8;
const PARALLEL_CALLS = 3;
const TRIES_PER_NODE = 3;
/** How long a fold waits for missing lines. */
const FOLD_WAIT_MS = 1500;
const FIRST_PAUSE_MS = 15_000;
const LONGEST_PAUSE_MS = 600_000;

export class Compactor {
  /** Lines that the model has written in this process. */
  written = 0;
  private readonly closed = new AbortController();
  private readonly calls = new Set<Promise<void>>();
  private readonly inFlight = new Set<string>();
  private readonly tries = new Map<string, number>();
  /** Nodes that a fold is waiting for. */
  private urgent: Node[] = [];
  private failures = 0;
  private pausedUntil = 0;
  private scannedAt: number | undefined;
  private draining = false;

  constructor(private readonly agent: Agent) {}

  /** Called as the chat grows. It looks for work only when the tail has grown by a good step. */
  keepAhead(): void {
    const { memory } = this.agent;
    const bytes = memory.tailBytes;
    try {
      if (this.scannedAt !== undefined && Math.abs(bytes - this.scannedAt) < memory.budget().tail / 8) return;
    } catch {
      // The window is too small, which the next request reports.
      return;
    }
    this.scannedAt = bytes;
    this.work();
  }

  /** Waits a short while for the lines that a fold is about to send. */
  async fill(lines: Line[], signal: AbortSignal): Promise<void> {
    this.urgent = lines.filter((line) => line.excerpt);
    const { tree } = this.agent.memory;
    const deadline = Date.now() + FOLD_WAIT_MS;
    const missing = (): boolean => this.urgent.some((node) => !this.isSkipped(node) && tree.stored(node) === undefined);
    this.work();
    while (this.calls.size && Date.now() < deadline && !signal.aborted && missing()) {
      await within(Promise.race(this.calls), deadline - Date.now(), signal);
    }
    this.urgent = [];
  }

  /** Works, on imported history too, until nothing is left, the compactor fails or `signal` aborts. */
  async drain(signal?: AbortSignal, afterCall?: () => void): Promise<void> {
    this.draining = true;
    this.work();
    while (this.calls.size && !signal?.aborted) {
      await within(Promise.race(this.calls), Number.POSITIVE_INFINITY, signal);
      afterCall?.();
    }
    this.draining = false;
  }

  /** Never waits: each line was saved as it arrived. */
  close(): void {
    this.closed.abort();
  }

  private work(): void {
    try {
      while (!this.closed.signal.aborted && Date.now() >= this.pausedUntil && this.calls.size < PARALLEL_CALLS) {
        const { needed, ahead } = this.wanted();
        if (!needed.length && !ahead.length) return;
        const profile = compactorProfile(this.agent.run.config, this.agent.profile);
        if (this.agent.run.limits.maxCost !== undefined && !profile.pricing && !profile.included)
          throw new Error("it has no prices for --max-cost");
        const { jobs, full, pressing } = this.agent.run.journal.atomically(() => this.collect(needed, ahead, profile));
        if (!jobs.length || (!pressing && !full && jobs.length < WORTH_A_CALL)) return;
        const call = this.summarize(jobs, profile).then(() => {
          this.calls.delete(call);
          this.work();
        });
        this.calls.add(call);
      }
    } catch (error) {
      this.pause(error);
    }
  }

  /** `needed` nodes are in the view as excerpts; the next fold or merge will want those `ahead`. */
  private wanted(): { needed: Node[]; ahead: Node[] } {
    const { memory } = this.agent;
    const { view, upTo } = memory.folded;
    const budget = memory.budget();
    const foldNears = memory.tailBytes > budget.tail / 2;
    const leaves = foldNears ? memory.tail.map(({ id }) => ({ id, n: 1 })) : [];
    const mergeNears = viewBytes(view) + leaves.length * 170 > budget.view * 0.6;
    return {
      needed: [...this.urgent, ...view.flat().filter((line) => line.excerpt)],
      ahead: [...leaves, ...(mergeNears ? roots(foldNears ? memory.nextId : upTo) : [])],
    };
  }

  /** Imported history stays as excerpts until the user agrees to pay for it, and so does a node that keeps failing. */
  private isSkipped(node: Node, from = this.summarizeFrom()): boolean {
    return node.id + node.n <= from || (this.tries.get(address(node)) ?? 0) >= TRIES_PER_NODE;
  }

  private summarizeFrom(): number {
    return this.draining ? 0 : (this.agent.run.journal.get<number>(this.agent.id, "summarize_from") ?? 0);
  }

  /** One batch: the missing nodes under the wanted ones whose sources are ready. */
  private collect(needed: Node[], ahead: Node[], profile: Profile): { jobs: Job[]; full: boolean; pressing: boolean } {
    const { tree } = this.agent.memory;
    const from = this.summarizeFrom();
    const jobs = new Map<string, Job>();
    const maxNodes = Math.min(BATCH.nodes, Math.max(1, Math.floor(profile.reply_tokens / 100)));
    let room = Math.min(BATCH.bytes, profile.context_window - profile.reply_tokens);
    const sourceBytes = Math.min(BATCH.sourceBytes, Math.floor(room / 2));
    const isFull = (): boolean => jobs.size >= maxNodes || room < sourceBytes;
    /** Whether the node has all the line that it will get. */
    const visit = (node: Node): boolean => {
      const at = address(node);
      if (isFull() || jobs.has(at) || this.inFlight.has(at)) return false;
      if (this.isSkipped(node, from) || tree.stored(node) !== undefined) return true;
      if (node.n > 1 && halves(node).map(visit).includes(false)) return false;
      const source = tree.source(node);
      const own = ownLine(source);
      if (own !== undefined) {
        tree.store(node, own);
        return true;
      }
      const text = clip(source.text, sourceBytes).replace(/<(?=\/?node\b)/g, "‹");
      jobs.set(at, { id: node.id, n: node.n, text, limit: source.limit });
      room -= byteLength(text) + 50;
      return false;
    };
    needed.forEach(visit);
    const pressing = jobs.size > 0;
    ahead.forEach(visit);
    return { jobs: [...jobs.values()], full: isFull(), pressing };
  }

  private async summarize(jobs: Job[], profile: Profile): Promise<void> {
    const { run, memory, id } = this.agent;
    const open = new Map(jobs.map((job) => [address(job), job]));
    for (const at of open.keys()) this.inFlight.add(at);
    const save = (line: string): void => {
      const [, at = "", text = ""] = /^\W*(\d+\+\d+)\s*\|(.*)/.exec(line) ?? [];
      const job = open.get(at);
      if (!job || !text.trim() || this.closed.signal.aborted) return;
      memory.tree.store(job, oneLine(run.secrets.mask(text), Math.max(job.limit, 240)));
      open.delete(at);
      this.written++;
    };
    const nodes = jobs.map((job) => `<node at="${address(job)}" max="${job.limit}">\n${job.text}\n</node>`);
    let unfinished = "";
    try {
      const reply = await askOnce({
        run,
        agent: id,
        purpose: "compactor",
        profile,
        prompt: lonePrompt(instructions, nodes.join("\n")),
        estimatedTokens: sum(nodes.map(byteLength)) / 3,
        signal: this.closed.signal,
        onText(text) {
          const lines = (unfinished + text).split("\n");
          unfinished = lines.pop() ?? "";
          lines.forEach(save);
        },
      });
      if (reply.stop === "end") save(unfinished);
      for (const at of open.keys()) this.tries.set(at, (this.tries.get(at) ?? 0) + 1);
      if (open.size === jobs.length) throw new Error("its reply had no usable line");
      this.failures = 0;
    } catch (error) {
      this.pause(error);
    }
    for (const job of jobs) this.inFlight.delete(address(job));
  }

  private pause(error: unknown): void {
    if (this.closed.signal.aborted || Date.now() < this.pausedUntil) return;
    this.pausedUntil = Date.now() + Math.min(FIRST_PAUSE_MS * 2 ** this.failures, LONGEST_PAUSE_MS);
    const text = `The compactor failed, so excerpts stand in for summaries until it recovers: ${messageOf(error)}`;
    // A chat reports a limit that it has reached by itself.
    const isNews = this.draining || !(error instanceof Unfinished);
    if (this.failures++ === 0 && isNews) this.agent.run.notice("warning", text, this.agent.id);
    const resume = setTimeout(() => this.work(), this.pausedUntil - Date.now() + 1);
    resume.unref();
  }
}
