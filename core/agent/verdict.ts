/** Whether a goal holds: by the user's command, or else by a model. */
import { SuiError } from "../errors.ts";
import type { Access } from "../gate/access.ts";
import { Denied } from "../gate/decision.ts";
import { leafSource } from "../memory/tree.ts";
import { askWithRetries, lonePrompt } from "../model/request.ts";
import { byteLength, clip, tail } from "../util/text.ts";
import type { Agent } from "./agent.ts";
import judgeText from "./judge.md" with { type: "text" };

interface Verdict {
  met: boolean;
  why: string;
}

const CHECK_TIMEOUT_MS = 1_800_000;

/** The command is the user's, but the code that it runs is the model's. Without a sandbox, the user is asked. */
async function needsSandbox(agent: Agent, command: string, signal: AbortSignal): Promise<boolean> {
  const { gate } = agent;
  const need: Access = { kind: "command", command };
  if (gate.mode === "yolo" || (gate.mode !== "auto" && (await gate.allows(need, "bash")))) return false;
  if (await agent.sandbox().then(Boolean, () => false)) return true;
  await gate.permit({ id: "goal", name: "bash", args: JSON.stringify({ command }) }, [need], signal).catch((error) => {
    throw error instanceof Denied
      ? new SuiError("The goal's check has no sandbox to run in, and was not approved.")
      : error;
  });
  return false;
}

export async function check(agent: Agent, command: string, signal: AbortSignal): Promise<Verdict> {
  const sandboxed = await needsSandbox(agent, command, signal);
  const { exit, output } = await agent.commands.run(command, { sandboxed, timeoutMs: CHECK_TIMEOUT_MS, signal });
  signal.throwIfAborted();
  const { secrets } = agent.run;
  const ending = `${exit === null ? "timed out" : `exited ${exit}`}${sandboxed && exit !== 0 ? " in the sandbox" : ""}`;
  const shown = exit === 0 ? "" : `\n${clip(secrets.mask(output), 8000)}`;
  return { met: exit === 0, why: `\`${secrets.mask(command)}\` ${ending}.${shown}` };
}

export async function judge(agent: Agent, goal: string, signal: AbortSignal): Promise<Verdict> {
  const { run, profile, memory } = agent;
  const recent = memory.tail.map(({ message }) => clip(leafSource(message).text, 3000)).join("\n\n");
  const text = `<goal>\n${goal}\n</goal>\n<transcript>\n${tail(recent, Math.min(32_000, memory.budget().tail))}\n</transcript>`;
  const reply = await askWithRetries({
    run,
    agent: agent.id,
    purpose: "goal",
    profile,
    prompt: lonePrompt(judgeText, text),
    estimatedTokens: byteLength(text) / 3,
    signal,
  });
  return { met: /^\W*yes\b/i.test(reply.text), why: clip(reply.text.replace(/^\W*(yes|no)\b\W*/i, ""), 1000) };
}
