/** The one loop: ask the model, run its calls, and repeat until it answers without any. */
import { SuiError, Unfinished } from "../errors.ts";
import type { ToolCall } from "../messages.ts";
import { isFailure } from "../model/failure.ts";
import { prepareProfile, replaySource } from "../model/profile.ts";
import { type Answer, askWithRetries } from "../model/request.ts";
import type { Agent } from "./agent.ts";
import { normalizeCalls } from "./arguments.ts";
import { runCalls } from "./calls.ts";
import { syncEpoch } from "./epoch.ts";
import { Repeats } from "./repeats.ts";

/** Requests left for one user message, or for one goal. */
export interface Allowance {
  limit: number;
  used: number;
}

/** How often one request may be reshaped after the provider refused its size or its replayed reasoning. */
const RESHAPES = 4;

/** Returns when the model has answered. A limit throws Unfinished, and a stop throws the signal's reason. */
export async function loop(agent: Agent, allowance: Allowance, signal: AbortSignal): Promise<void> {
  let wasEmpty = false;
  const repeats = new Repeats(agent);
  for (;;) {
    agent.deliverQueued();
    if (allowance.used++ >= allowance.limit) {
      throw new Unfinished(`Reached max_turns (${allowance.limit} requests). Resume to go on, or raise it in [agent].`);
    }
    const answer = await ask(agent, signal);
    // A reply that was cut short may end in half a call, so none of its calls is kept.
    const whole = answer.stop === "end" || answer.stop === "pause";
    const calls = whole ? normalizeCalls(answer.calls, agent.memory.nextId, agent.memory.callIds()) : [];
    const empty = answer.text.trim() === "" && calls.length === 0;
    if (!empty) keep(agent, { ...answer, replay: whole ? answer.replay : undefined }, calls);

    if (answer.cutByCap) throw answer.cutByCap;
    if (answer.stop === "length") {
      // Without it, a resume would buy the same reply again.
      agent.queue({
        text: "Your reply hit the output limit, and no call in it ran. Use smaller pieces.",
        runtime: true,
      });
      throw new SuiError("The reply hit the model's output limit. Ask for less at once, or raise max_output_tokens.");
    }
    if (answer.stop === "refused") throw new SuiError("The model or its content filter refused to answer.");
    if (empty && wasEmpty) throw new SuiError("The model sent two empty replies in a row.");
    wasEmpty = empty;

    if (empty) agent.queue({ text: "Your reply was empty. Go on with the task, or report.", runtime: true });
    const ended = calls.length ? await runCalls(agent, calls, signal) : answer.stop === "end";
    signal.throwIfAborted();
    if (ended && !agent.hasQueued) return;
    repeats.note(calls);
  }
}

async function ask(agent: Agent, signal: AbortSignal): Promise<Answer> {
  const { run, memory, switched } = agent;
  const prepared = await prepareProfile({ profile: agent.profile, secrets: run.secrets, signal });
  // The user may have picked another model meanwhile.
  if (switched.aborted) return ask(agent, signal);
  agent.profile = prepared;
  for (let reshapes = 0; ; reshapes++) {
    syncEpoch(agent);
    await memory.fit(signal);
    let partial = "";
    try {
      return await askWithRetries({
        run,
        agent: agent.id,
        purpose: "chat",
        profile: agent.profile,
        prompt: memory.prompt(),
        estimatedTokens: memory.tokens,
        reportedTokens: memory.reportedTokens,
        cacheKey: agent.cacheKey,
        miss: memory.expectedMiss(),
        signal,
        superseded: switched,
        onRetry: () => {
          partial = "";
        },
        onText(text) {
          partial += text;
          run.emit(agent.id, { type: "text_delta", text });
        },
        onReasoning: (text) => run.emit(agent.id, { type: "reasoning_delta", text }),
      });
    } catch (error) {
      if (switched.aborted && error === switched.reason) return ask(agent, signal);
      // The user has read this much, and may refer to it.
      if (signal.aborted && partial.trim()) memory.add({ role: "assistant", text: partial, calls: [] });
      if (!isFailure(error, "overflow", "stale_reasoning")) throw error;
      if (reshapes >= RESHAPES)
        throw error.kind === "overflow" ? new Unfinished(`Out of context: ${error.message}`) : error;
      if (error.kind === "stale_reasoning") memory.noteRewrite("fold");
      else if (!switched.aborted) memory.noteOverflow();
      run.emit(agent.id, { type: "retry", attempt: reshapes + 1, waitMs: 0, reason: error.message });
    }
  }
}

function keep(agent: Agent, { text, reasoning, replay, usage, profile }: Answer, calls: ToolCall[]): void {
  const opaque = replay === undefined ? undefined : Buffer.from(JSON.stringify(replay));
  // Not the agent's profile, which may have been switched while this reply streamed.
  const source = replaySource(profile);
  agent.memory.addReply(usage, {
    role: "assistant",
    text,
    reasoning: reasoning || undefined,
    calls,
    replay: opaque && { source, hash: agent.run.journal.putBlob(opaque), bytes: opaque.length },
  });
}
