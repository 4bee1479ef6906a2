/** A model can send the same failing call until the money runs out. It is told, and then stopped. */
import { Unfinished } from "../errors.ts";
import type { ToolCall } from "../messages.ts";
import type { Agent } from "./agent.ts";

const TELL_AT = 3;
const STOP_AT = 10;

export class Repeats {
  private last = "";
  private count = 0;

  constructor(private readonly agent: Agent) {}

  /** Takes the calls of each reply, once their results are in. */
  note(calls: ToolCall[]): void {
    const { agent } = this;
    const results = calls.length ? agent.memory.tail.slice(-calls.length) : [];
    const failed =
      results.length > 0 && results.every(({ message }) => message.role === "tool" && message.status !== "ok");
    const step = failed ? JSON.stringify(calls.map(({ name, args, malformed }) => [name, malformed ?? args])) : "";
    this.count = failed && step === this.last ? this.count + 1 : 1;
    this.last = step;
    if (this.count === TELL_AT) {
      const text = `The same call has failed ${TELL_AT} times in a row. Try another way, or report what stops you. To wait for something, wait inside one command.`;
      agent.queue({ text, runtime: true });
    } else if (this.count >= STOP_AT && !agent.hasQueued) {
      throw new Unfinished(
        `The model sent the same failing call ${STOP_AT} times in a row. Tell it how to go on, or pick another model.`,
      );
    }
  }
}
