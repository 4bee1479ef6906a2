/** Keeps an invocation under `--max-cost`: a request is sent only if the most that it can cost is still there. */
import { Unfinished } from "../errors.ts";
import type { Pricing } from "../settings/profiles.ts";
import { sum } from "../util/text.ts";
import { within } from "../util/time.ts";
import type { Profile } from "./profile.ts";
import { estimateCost, SPEED_PRICES } from "./usage.ts";
import { formatUsd } from "./usage-text.ts";

/** A shorter reply than this would be paid for and be of no use. */
const LEAST_REPLY_TOKENS = 256;

/** Money that is set aside for one request. */
export interface Hold {
  /** The profile, with a limit on its reply that the money covers. */
  profile: Profile;
  /** Whether that limit is below the usual one. */
  shortened: boolean;
  release(): void;
}

export class Wallet {
  spent = 0;
  private short = false;
  /** The requests under way: when each ends, and the most that it can cost. */
  private readonly holds = new Map<Promise<void>, number>();

  constructor(private readonly cap = Number.POSITIVE_INFINITY) {}

  /** Undefined where no cap applies. */
  pricesOf({ pricing }: Profile): Pricing | undefined {
    return this.cap === Number.POSITIVE_INFINITY ? undefined : pricing;
  }

  /** Near the cap, it first waits to learn what other requests really cost. */
  async hold(profile: Profile, pricing: Pricing, promptTokens: number, signal: AbortSignal): Promise<Hold> {
    const { speed = "", reply_tokens: usual } = profile;
    // Nobody can promise a cache hit, so the whole prompt counts as written to the cache.
    const worst = { cacheWrite: pricing.cache_write ? promptTokens : 0, priceFactor: SPEED_PRICES[speed] };
    const costWith = (output: number): number => estimateCost(worst, { prompt: promptTokens, output }, pricing);
    const left = (): number => this.cap - this.spent - sum([...this.holds.values()]);
    while (this.holds.size && left() < costWith(usual)) {
      await within(Promise.race(this.holds.keys()), Number.POSITIVE_INFINITY, signal);
      signal.throwIfAborted();
    }
    const least = costWith(Math.min(usual, LEAST_REPLY_TOKENS));
    if (left() < least) throw this.runShort(` The next request needs ${formatUsd(least)} set aside.`);
    const shortened = left() < costWith(usual);
    const tokens = shortened ? Math.floor((usual * (left() - costWith(0))) / (costWith(usual) - costWith(0))) : usual;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.holds.set(promise, costWith(tokens));
    const release = (): void => {
      this.holds.delete(promise);
      resolve();
    };
    return { profile: { ...profile, reply_tokens: tokens, max_output_tokens: tokens }, shortened, release };
  }

  /** The error for work that the cap has stopped. */
  runShort(detail = ""): Unfinished {
    this.short = true;
    return new Unfinished(`Spent ${formatUsd(this.spent)}, and going on could pass --max-cost ${this.cap}.${detail}`);
  }

  /** Throws once the cap has stopped any work. */
  check(): void {
    if (this.short) throw this.runShort();
  }
}
