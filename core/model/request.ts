/** One model request: its attempts, their accounting, and when to give up. */
import { messageOf } from "../errors.ts";
import { providers } from "../registry.ts";
import type { Run } from "../run.ts";
import { tidyHeap } from "../util/heap.ts";
import { oneLine, sum } from "../util/text.ts";
import { duration, sleep } from "../util/time.ts";
import { isFailure, ProviderError } from "./failure.ts";
import { idleSeconds, type Profile } from "./profile.ts";
import type { Prompt, Reply } from "./provider.ts";
import { costOf, estimateCost, type MissCause, type Usage } from "./usage.ts";

export interface Ask {
  run: Run;
  agent: string;
  purpose: string;
  profile: Profile;
  prompt: Prompt;
  /** The prompt's size, for a spending cap. */
  estimatedTokens: number;
  /** The provider's count of the prompt that this one extends. */
  reportedTokens?: number;
  cacheKey?: string;
  miss?: MissCause;
  signal: AbortSignal;
  /** Once it aborts, a failed attempt is not repeated, and its reason is thrown. One that is under way goes on. */
  superseded?: AbortSignal;
  /** What was streamed before is void. */
  onRetry?(): void;
  onText?(text: string): void;
  onReasoning?(text: string): void;
}

export type Answer = Reply & { usage: Usage; profile: Profile; cutByCap?: Error };

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** Attempts at an address that has never answered: a typo or a server that is off should not cost ten minutes. */
const ATTEMPTS_UNANSWERED = 3;
const PROBE_AFTER_MS = 5000;

const answered = new Set<string>();
/** When a model's rate limit lifts. One agent's refusal holds back the others, who would only be refused too. */
const limitedUntil = new Map<string, number>();

/** A prompt outside any chat: one message, and no tools. */
export const lonePrompt = (system: string, text: string): Prompt => ({
  tools: [],
  system,
  head: [],
  messages: [{ role: "user", text, images: [] }],
});

/** Sends the same request until it succeeds, fails for good, or has been failing for the run's `retryForMs`. */
export async function askWithRetries(ask: Ask): Promise<Answer> {
  const { run, profile, signal, superseded } = ask;
  /** Ends a wait between attempts. */
  const impatient = (): AbortSignal => (superseded ? AbortSignal.any([signal, superseded]) : signal);
  let failingSince: number | undefined;
  const limit = `${profile.name} ${profile.model} ${ask.purpose}`;
  const heldMs = (): number => (limitedUntil.get(limit) ?? 0) - Date.now();
  for (let attempt = 1; ; attempt++) {
    while (heldMs() > 0 && !impatient().aborted) await sleep(heldMs(), impatient());
    signal.throwIfAborted();
    superseded?.throwIfAborted();
    try {
      return await askOnce(ask);
    } catch (error) {
      signal.throwIfAborted();
      if (isFailure(error, "plan_limit")) {
        ask.onRetry?.();
        await (await import("./plan-limit.ts")).waitForPlan({ ...ask, signal: impatient() }, error, attempt);
        failingSince = undefined;
        continue;
      }
      if (!isFailure(error, "transient", "unreachable")) throw error;
      if (error.kind === "unreachable" && !answered.has(profile.base_url) && attempt >= ATTEMPTS_UNANSWERED) {
        const cure = `Check the network, that the server is running, and base_url in profile "${profile.name}".`;
        throw new ProviderError(error.kind, `${error.message}. Nothing has answered at ${profile.base_url}. ${cure}`);
      }
      failingSince ??= Date.now();
      const waitMs = Math.max(error.retryAfterMs ?? 0, Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS));
      if (Date.now() + waitMs - failingSince > run.limits.retryForMs) {
        const asked = error.retryAfterMs ? `; the provider asks for a wait of ${duration(error.retryAfterMs)}` : "";
        throw new ProviderError(error.kind, `${error.message}. Gave up after attempt ${attempt}${asked}.`);
      }
      ask.onRetry?.();
      run.emit(ask.agent, { type: "retry", attempt, waitMs, reason: error.message });
      const limited = error.retryAfterMs !== undefined || /\bHTTP 429\b/.test(error.message);
      if (limited) limitedUntil.set(limit, Date.now() + Math.max(waitMs, heldMs()));
      await sleep(waitMs, impatient());
      // The user may stop a long wait in order to try again at once.
      if (impatient().aborted) limitedUntil.delete(limit);
    }
  }
}

/** One attempt, recorded in the journal however it ends. */
export async function askOnce(ask: Ask): Promise<Answer> {
  const { wallet } = ask.run;
  const pricing = wallet.pricesOf(ask.profile);
  if (!pricing) return send(ask);
  const { mostTokens } = await import("./prompt-size.ts");
  const tokens = mostTokens(ask.prompt, ask.estimatedTokens, ask.reportedTokens);
  const hold = await wallet.hold(ask.profile, pricing, tokens, ask.signal);
  const answer = await send({ ...ask, profile: hold.profile }).finally(hold.release);
  return hold.shortened && answer.stop === "length" ? { ...answer, cutByCap: wallet.runShort() } : answer;
}

async function send(ask: Ask): Promise<Answer> {
  const { run, profile, prompt, cacheKey } = ask;
  ask.signal.throwIfAborted();
  const provider = providers.get(profile.kind);
  if (!provider) throw new ProviderError("invalid", `There is no provider of kind "${profile.kind}".`);

  const startedAt = performance.now();
  const watch = watchSilence(profile, ask.signal);
  let usage: Usage = {};
  let firstDeltaMs: number | undefined;
  let written = 0;
  const delta = (listener?: (text: string) => void) => (text: string) => {
    firstDeltaMs ??= Math.round(performance.now() - startedAt);
    written += text.length;
    listener?.(text);
  };
  const account = (error?: string): void => {
    const included = profile.included || undefined;
    const cost = included ? undefined : costOf(usage, profile.pricing);
    const ms = Math.round(performance.now() - startedAt);
    const { purpose, miss } = ask;
    // A request that was refused outright costs nothing; one that began to stream does.
    const billable = !error || written > 0 || usage.prompt !== undefined;
    const guess = { prompt: ask.estimatedTokens, output: Math.ceil(written / 3) };
    const charge = cost ?? (billable && profile.pricing ? estimateCost(usage, guess, profile.pricing) : 0);
    const record = {
      purpose,
      profile: profile.name,
      model: profile.model,
      usage,
      cost,
      included,
      ms,
      firstDeltaMs,
      miss,
      error,
    };
    run.account(ask.agent, record, charge);
  };

  // Recorded at the moment of the abort, since the process may be about to exit.
  const onAbort = (): void => run.unlessJournalFails(() => account("cancelled"));
  ask.signal.addEventListener("abort", onAbort);
  tidyHeap(ask.estimatedTokens * 4);
  let reply: Reply;
  try {
    reply = await provider.complete({
      profile,
      prompt,
      cacheKey,
      secrets: run.secrets,
      signal: watch.signal,
      onBytes: watch.heard,
      onText: delta(ask.onText),
      onReasoning: delta(ask.onReasoning),
      onArguments: delta(),
      onUsage: (known) => {
        usage = known;
      },
    });
  } catch (caught) {
    ask.signal.throwIfAborted();
    const error = watch.signal.aborted ? watch.signal.reason : caught;
    const message = oneLine(run.secrets.mask(messageOf(error)), 600);
    if (!(error instanceof ProviderError)) throw error;
    if (error.kind !== "unreachable") answered.add(profile.base_url);
    account(message);
    throw new ProviderError(error.kind, message, error.retryAfterMs);
  } finally {
    watch.end();
    ask.signal.removeEventListener("abort", onAbort);
  }
  ask.signal.throwIfAborted();
  // Some servers send a call, or the whole reply, in the last event alone.
  written = Math.max(written, reply.text.length + sum(reply.calls.map(({ args }) => args.length)));
  account();
  return { ...reply, usage, profile };
}

/** A signal that also aborts when the server goes silent, or when packets to a new address vanish. */
function watchSilence(profile: Profile, outer: AbortSignal): { signal: AbortSignal; heard(): void; end(): void } {
  const controller = new AbortController();
  const idleMs = 1000 * idleSeconds(profile);
  const fail = (kind: "transient" | "unreachable", text: string): void =>
    controller.abort(new ProviderError(kind, text));
  const idle = setTimeout(() => fail("transient", `${profile.host} sent nothing for ${duration(idleMs)}`), idleMs);
  const probe = setTimeout(async () => {
    if (answered.has(profile.base_url)) return;
    const { acceptsConnections } = await import("./probe.ts");
    if (!(await acceptsConnections(profile.base_url))) fail("unreachable", `Connecting to ${profile.host} timed out`);
  }, PROBE_AFTER_MS);
  const forward = (): void => controller.abort(outer.reason);
  outer.addEventListener("abort", forward);
  return {
    signal: controller.signal,
    heard() {
      answered.add(profile.base_url);
      idle.refresh();
    },
    end() {
      clearTimeout(idle);
      clearTimeout(probe);
      outer.removeEventListener("abort", forward);
    },
  };
}
