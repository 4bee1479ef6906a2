import { SuiError } from "../errors.ts";

export type FailureKind =
  /** Worth sending again as it is. */
  | "transient"
  /** No HTTP response at all. */
  | "unreachable"
  | "auth"
  | "quota"
  /** A subscription's limit is spent. `retryAfterMs` is the time until it resets, if that is known. */
  | "plan_limit"
  | "invalid"
  /** The prompt is larger than the window. */
  | "overflow"
  /** Replayed reasoning no longer matches what precedes it. */
  | "stale_reasoning";

export class ProviderError extends SuiError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export const isFailure = (error: unknown, ...kinds: FailureKind[]): error is ProviderError =>
  error instanceof ProviderError && kinds.includes(error.kind);
