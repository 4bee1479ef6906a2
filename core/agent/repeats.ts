/** A model can repeat a failing call until the money runs out. It is told, and then stopped. */
import { Unfinished } from "../errors.ts";
import type { ToolCall } from "../messages.ts";
import type { Agent } from "./agent.ts";

/** A result that changes may show progress, or only a test run's duration, so it gets more time. */
const TELL_AT = { alike: 3, any: 20 };
const STOP_AT = { alike: 10, any: 50 };
const HINT =
  "You keep repeating a call that fails. Fix the cause if that is yours to fix, or report what stops you. " +
  "To wait for something, wait inside one command.";

type Hash = ReturnType<typeof Bun.hash>;

const hashOf = (value: unknown): Hash => Bun.hash(JSON.stringify(value));

export class Repeats {
  private readonly sent = new Set<Hash>();
  /** How often each reply's calls have failed since the model last tried something new. */
  private readonly failures = new Map<Hash, { any: number; alike: number; result: Hash }>();

  constructor(private readonly agent: Agent) {}

  /** Takes the calls of each reply, once their results are in. */
  note(calls: ToolCall[]): void {
    const { agent, sent, failures } = this;
    if (!calls.length) return;
    const step = hashOf(calls.map(({ name, args, malformed }) => [name, malformed ?? args]));
    // A message from the user is news too.
    if (!sent.has(step) || agent.hasQueued) failures.clear();
    sent.add(step);
    const results = agent.memory.tail.slice(-calls.length).map(({ message }) => message);
    if (results.every((one) => one.role === "tool" && one.status === "ok")) return void failures.delete(step);

    const [before, result] = [failures.get(step), hashOf(results.map(({ text }) => text))];
    const [any, alike] = [(before?.any ?? 0) + 1, (before?.result === result ? before.alike : 0) + 1];
    failures.set(step, { any, alike, result });
    if (alike === STOP_AT.alike || any === STOP_AT.any)
      throw new Unfinished("The model keeps repeating a failing call. Tell it how to go on, or pick another model.");
    if (alike === TELL_AT.alike || any === TELL_AT.any) agent.queue({ text: HINT, runtime: true });
  }
}
