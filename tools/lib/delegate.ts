import { Agent } from "../../core/agent/agent.ts";
import type { ToolContext, ToolResult } from "../../core/agent/tool.ts";
import { SuiError } from "../../core/errors.ts";
import { MAIN, type SuiEvent } from "../../core/events.ts";
import { compactorProfile, resolveProfile } from "../../core/model/profile.ts";
import { requirePrices } from "../../core/run.ts";
import { roleSettings } from "../../core/settings/profiles.ts";
import { callTitle, retryText } from "../../core/transcript.ts";
import { randomHex } from "../../core/util/hash.ts";
import { plural } from "../../core/util/text.ts";

const MAX_REQUESTS = 40;

const ROLE =
  "Another agent asks you the question below, and will see only your final reply. Read what you need; you cannot " +
  "change anything. Reply with the answer, not a plan: exact and complete, with path:line for each claim, and say " +
  "what you could not find.";

const WRAP_UP = "You can make no more calls. Answer now with what you have found, and say what is still open.";

/** Answers in a chat of its own, so that what it reads never enters the caller's context. */
export async function delegate(
  question: string,
  { agent: caller, signal, progress }: ToolContext,
): Promise<ToolResult> {
  const { run, workspace } = caller;
  if (caller.id !== MAIN) throw new SuiError("Refused: only a solo chat can delegate. Look it up yourself.");
  const profile = run.config.get(roleSettings).worker
    ? resolveProfile(run.config, "worker")
    : compactorProfile(run.config, caller.profile);
  requirePrices(profile, run.limits.maxCost);
  const agent = new Agent(run, {
    id: `delegate#${randomHex(6)}`,
    workspace,
    profile,
    mode: "plan",
    // The user may change it while the delegate works.
    get writersMode() {
      return caller.gate.mode;
    },
  });
  const watch = (event: SuiEvent): void => {
    const doing = event.agent === agent.id && activityOf(event);
    if (doing) progress(`${profile.model}: ${doing}`);
  };
  run.watchers.add(watch);
  const allowance = { limit: MAX_REQUESTS - 1, used: 0 };
  try {
    let outcome = await agent.turn({ text: `${ROLE}\n\n${question}` }, signal, allowance);
    if (allowance.used > allowance.limit) {
      // What it has read is paid for.
      Object.assign(allowance, { limit: MAX_REQUESTS, used: allowance.limit });
      outcome = await agent.turn({ text: WRAP_UP, runtime: true }, signal, allowance);
    }
    signal.throwIfAborted();
    if (allowance.used > MAX_REQUESTS)
      throw new SuiError(`${profile.model} had no answer after ${MAX_REQUESTS} requests. Ask something narrower.`);
    if (outcome.status !== "done") throw new SuiError(`${profile.model} gave no answer: ${outcome.reason}`);
    const summary = `${profile.model}, ${plural(allowance.used, "request")}`;
    return { text: agent.memory.tail.at(-1)?.message.text ?? "", details: { summary } };
  } finally {
    run.watchers.delete(watch);
    await agent.close();
  }
}

function activityOf(event: SuiEvent): string | undefined {
  if (event.type === "retry") return retryText(event);
  const [call] = event.type === "message" && event.message.role === "assistant" ? event.message.calls : [];
  return call && `${call.name} ${callTitle(call)}`;
}
