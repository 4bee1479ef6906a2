/** What a headless chat and a headless mission share: their start, their approvals and their exit code. */
import { EXIT } from "../../core/errors.ts";
import type { Outcome, SuiEvent } from "../../core/events.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../../core/gate/access.ts";
import type { Run } from "../../core/run.ts";
import { agentSettings } from "../../core/settings/agent.ts";
import { onInterrupt } from "./interrupt.ts";
import { canAsk, printError, printJson } from "./output.ts";

export function begin(run: Run, json: boolean, stop: (reason: string) => void): void {
  // Nobody may be there to stop the retries.
  run.limits.retryForMs = run.config.get(agentSettings).retry_seconds * 1000;
  if (json) printJson({ type: "run", at: Date.now(), ...run.info });
  onInterrupt(stop);
}

/** Answers approvals one at a time: on the terminal if there is one, else with a refusal that names the cure. */
export class Approver {
  /** Whether a call was denied because nobody could be asked. */
  unasked = false;
  private queue = Promise.resolve();
  private readonly open = new Map<string, AbortController>();

  /** `answer` gets undefined when the user cancels the prompt. */
  constructor(private readonly answer: (id: string, answer: ApprovalAnswer | undefined) => void) {}

  onEvent(event: SuiEvent): void {
    if (event.type === "approval_closed") this.open.get(event.id)?.abort();
    if (event.type !== "approval") return;
    const closed = new AbortController();
    this.open.set(event.id, closed);
    this.queue = this.queue.then(async () => {
      const answer = closed.signal.aborted ? undefined : await this.ask(event, closed.signal);
      this.open.delete(event.id);
      if (!closed.signal.aborted) this.answer(event.id, answer);
    });
  }

  private async ask(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    if (canAsk()) return (await import("./approve.ts")).askOnTerminal(request, signal);
    this.unasked = true;
    printError(`Denied, as there is no terminal to ask on: ${request.title}. To allow it, use ${request.cure}`);
    return { choice: "nobody" };
  }
}

export function exitCodeOf({ status }: Outcome, unasked: boolean): number {
  if (status === "done") return unasked ? EXIT.denied : EXIT.done;
  return status === "stopped" ? EXIT.interrupted : EXIT.failed;
}
