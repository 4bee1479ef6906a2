import type { Run } from "../run.ts";
import { randomHex } from "../util/hash.ts";
import type { ApprovalAnswer, ApprovalRequest } from "./access.ts";

/** `review`: the mode has changed, so the gate should decide again. */
export type Settled = ApprovalAnswer | { choice: "review" };

/** The questions that are waiting for the user, and the answers that last. */
export class Approvals {
  /** Rules and consents that the user granted until sui exits. They hold for every agent of the run. */
  readonly granted = new Set<string>();
  private readonly waiting = new Map<string, (answer: Settled) => void>();

  constructor(private readonly run: Run) {}

  ask(agent: string, question: Omit<ApprovalRequest, "id">, signal: AbortSignal): Promise<Settled> {
    signal.throwIfAborted();
    const id = randomHex(4);
    const { promise, resolve } = Promise.withResolvers<Settled>();
    const onAbort = (): void => this.answer(id, { choice: "deny" });
    signal.addEventListener("abort", onAbort);
    this.waiting.set(id, (answer) => {
      this.waiting.delete(id);
      signal.removeEventListener("abort", onAbort);
      this.run.emit(agent, { type: "approval_closed", id });
      resolve(answer);
    });
    this.run.emit(agent, { type: "approval", id, ...question });
    return promise;
  }

  /** An answer to a question that is no longer open is ignored. */
  answer(id: string, answer: Settled): void {
    this.waiting.get(id)?.(answer);
  }

  reviewAll(): void {
    for (const id of [...this.waiting.keys()]) this.answer(id, { choice: "review" });
  }
}
