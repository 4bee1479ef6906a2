/** A model can repeat failing calls until the money runs out. It is told, and then stopped. */
import { Unfinished } from "../errors.ts";
import type { ToolCall } from "../messages.ts";
import type { Agent } from "./agent.ts";

const TELL_AT = 2;
const STOP_AT = 9;
const HINT =
  "You keep repeating a call that fails in the same way. Fix the cause if that is yours to fix, or report what stops you. " +
  "To wait for something, wait inside one command.";

export class Repeats {
  /** Each step so far: its calls with their results. */
  private readonly seen = new Set<number | bigint>();
  /** Steps that failed again, since the last one that brought anything new. */
  private count = 0;

  constructor(private readonly agent: Agent) {}

  /** Takes the calls of each reply, once their results are in. */
  note(calls: ToolCall[]): void {
    const { agent, seen } = this;
    if (!calls.length) return;
    const results = agent.memory.tail.slice(-calls.length).map(({ message }) => message);
    const sent = calls.map(({ name, args, malformed }) => [name, malformed ?? args]);
    const step = Bun.hash(JSON.stringify([sent, results.map(({ text }) => text)]));
    // A message from the user is news too.
    if (!seen.has(step) || agent.hasQueued) {
      seen.add(step);
      this.count = 0;
    } else if (results.some((result) => result.role === "tool" && result.status !== "ok")) {
      if (++this.count === TELL_AT) agent.queue({ text: HINT, runtime: true });
      if (this.count === STOP_AT)
        throw new Unfinished("The model keeps repeating a failing call. Tell it how to go on, or pick another model.");
    }
  }
}
