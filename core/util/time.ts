/** A timer that is set for longer fires at once, or throws. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return within(new Promise<never>(() => {}), ms, signal);
}

/** The promise's value, or undefined if `ms` passes or `signal` aborts first. */
export function within<T>(promise: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | undefined> {
  return new Promise<T | undefined>((resolve, reject) => {
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    };
    const giveUp = (): void => {
      release();
      resolve(undefined);
    };
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : Math.min(ms, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", giveUp);
    promise.finally(release).then(resolve, reject);
  });
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 3_600_000) return `${Math.round(ms / 60_000)} min`;
  return ms < 172_800_000 ? `${Math.round(ms / 3_600_000)} h` : `${Math.round(ms / 86_400_000)} days`;
}

export const ago = (at: number): string => (Date.now() - at < 60_000 ? "just now" : `${duration(Date.now() - at)} ago`);
