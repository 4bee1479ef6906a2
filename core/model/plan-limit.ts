import type { Run } from "../run.ts";
import { sleep } from "../util/time.ts";
import { ProviderError } from "./failure.ts";

/** How often to ask again when the service does not say when its limit resets. */
const RECHECK_MS = 10 * 60_000;

/** Returns once it is worth asking again. Throws, unless the user said to wait. */
export async function waitForPlan(
  { run, agent, profile, signal }: { run: Run; agent: string; profile: { name: string }; signal: AbortSignal },
  { message: reason, retryAfterMs }: ProviderError,
  attempt: number,
): Promise<void> {
  if (!run.options.waitForPlan) {
    const resetsAt = retryAfterMs && Date.now() + retryAfterMs;
    run.emit(agent, { type: "plan_limit", profile: profile.name, reason, resetsAt });
    throw new ProviderError("plan_limit", `${reason}. Wait for it (--wait-for-limit), or go on with another profile.`);
  }
  const waitMs = Math.max(1000, retryAfterMs ?? RECHECK_MS);
  run.emit(agent, { type: "retry", attempt, waitMs, reason });
  // By the clock, since a timer stands still while the machine sleeps.
  for (const until = Date.now() + waitMs; Date.now() < until && !signal.aborted; )
    await sleep(Math.min(until - Date.now(), 30_000), signal);
}
