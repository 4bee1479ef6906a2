/** What happens around every tool call: validation, approval, journaling, masking, bounds and cancellation. */
import { JournalError, messageOf } from "../errors.ts";
import type { Access } from "../gate/access.ts";
import { Denied } from "../gate/decision.ts";
import type { CallStatus, ToolCall } from "../messages.ts";
import { storeImages } from "../workspace/image.ts";
import { maskProjectSecrets } from "../workspace/project-secrets.ts";
import type { Agent } from "./agent.ts";
import { checkCall } from "./arguments.ts";
import { hooks } from "./hooks.ts";
import { bound } from "./outputs.ts";
import type { ToolContext, ToolResult } from "./tool.ts";

type Settled = Omit<ToolResult, "status"> & { status?: CallStatus; maxBytes?: number };

interface Prepared {
  onlyReads: boolean;
  run(): Promise<Settled>;
}

const NOT_RUN = "Not run: the turn was interrupted before this call started.";
const UNKNOWN =
  "Outcome unknown: sui was interrupted while this call ran, and did not run it again. " +
  "It may have had none, some or all of its effect; check before you repeat it.";
const SIDE_BY_SIDE = 8;

const undeclared = ({ name, args }: ToolCall): Access => ({
  kind: "command",
  command: `${name} ${args}`,
  unsandboxed: true,
  title: "Call a plugin's tool, which runs with your rights",
});

/** Runs a reply's calls and gives each one a result, in order. Returns whether one of them ends the turn. */
export async function runCalls(agent: Agent, calls: ToolCall[], signal: AbortSignal): Promise<boolean> {
  let endsTurn = false;
  const running: [ToolCall, Promise<Settled>][] = [];
  const finish = async (): Promise<void> => {
    for (const [call, pending] of running.splice(0)) {
      const result = await pending;
      endsTurn ||= result.endsTurn === true;
      record(agent, call, result);
    }
  };
  for (const call of calls) {
    const { onlyReads, run } = await prepare(agent, call, signal);
    if (!onlyReads) await finish();
    const pending = run();
    // It is awaited in `finish`; until then a journal failure must not count as unhandled.
    pending.catch(() => {});
    running.push([call, pending]);
    if (!onlyReads || running.length >= SIDE_BY_SIDE) await finish();
  }
  await finish();
  return endsTurn;
}

async function prepare(agent: Agent, call: ToolCall, signal: AbortSignal): Promise<Prepared> {
  const { run } = agent;
  try {
    signal.throwIfAborted();
    const { tool, args } = checkCall(call);
    const needs = (await tool.access?.(args, agent)) ?? [undeclared(call)];
    maskProjectSecrets(agent.workspace.root, run.secrets);
    const permit = await agent.gate.permit(call, needs, signal);
    const progress = (text: string): void =>
      run.emit(agent.id, { type: "call_output", callId: call.id, text: agent.freshSecrets().mask(text) });
    const context: ToolContext = { agent, call, permit, signal, progress };
    return {
      onlyReads: needs.every(({ kind }) => kind === "read" || (kind === "command" && permit.inspection)),
      async run() {
        let started = false;
        try {
          for (const hook of hooks) await hook.beforeCall?.(context, needs);
          signal.throwIfAborted();
          run.journal.append(agent.id, { type: "call_start", callId: call.id, name: call.name });
          started = true;
          const result = await tool.run(args, context);
          for (const hook of hooks) await hook.afterCall?.(context, result, needs);
          return { ...result, maxBytes: tool.maxBytes };
        } catch (error) {
          return failure(error, signal, started);
        }
      },
    };
  } catch (error) {
    return { onlyReads: true, run: async () => failure(error, signal, false) };
  }
}

function failure(error: unknown, signal: AbortSignal, started: boolean): Settled {
  if (error instanceof JournalError) throw error;
  if (signal.aborted && started) return { status: "stopped", text: "Interrupted while running; outcome unknown." };
  if (signal.aborted) return { status: "not_run", text: NOT_RUN };
  return { status: error instanceof Denied ? "denied" : "error", text: messageOf(error) };
}

function record(agent: Agent, call: ToolCall, result: Settled): void {
  const secrets = agent.freshSecrets();
  const masked = (_key: string, value: unknown): unknown => (typeof value === "string" ? secrets.mask(value) : value);
  agent.memory.add({
    role: "tool",
    callId: call.id,
    name: call.name,
    status: result.status ?? "ok",
    text: bound(agent, secrets.mask(result.text), result.maxBytes) || "(no output)",
    images: storeImages(agent.run.journal, result.images),
    details: result.details && JSON.parse(JSON.stringify(result.details, masked)),
  });
}

/** Gives a result to each call that a crash left without one. None of them is ever run again. */
export function settleOpenCalls(agent: Agent): void {
  const { tail } = agent.memory;
  const at = tail.findLastIndex(({ message }) => message.role !== "tool");
  const last = tail[at];
  if (last?.message.role !== "assistant") return;
  const open = last.message.calls.slice(tail.length - at - 1);
  if (!open.length) return;
  const { journal } = agent.run;
  const starts = journal.events({ agent: agent.id, type: "call_start", after: journal.seqOf(agent.id, last.id) });
  for (const call of open) {
    const started = starts.some((event) => event.type === "call_start" && event.callId === call.id);
    record(agent, call, started ? { status: "unknown", text: UNKNOWN } : { status: "not_run", text: NOT_RUN });
  }
}
