/** The Chat Completions wire, as the many servers that speak it really do. */
import type { ModelRequest, Reply } from "../../core/model/provider.ts";
import type { Usage } from "../../core/model/usage.ts";
import { parseJson } from "../../core/util/text.ts";
import { type ChatBody, type ChatReplay, chatBody } from "./chat-request.ts";
import { openAiPost, promptUsage } from "./openai-client.ts";
import { argumentsOf, exchange, known, textOf, type WireOptions } from "./stream.ts";

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string | object };
  extra_content?: unknown;
}

type Detail = Record<string, unknown>;

interface Delta {
  content?: string | { type: string; text?: string }[];
  refusal?: string;
  tool_calls?: CallDelta[];
  reasoning_content?: string;
  reasoning?: string;
  reasoning_text?: string;
  reasoning_opaque?: string;
  reasoning_details?: Detail[];
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cost?: number;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number };
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string; usage?: ChatUsage; error?: unknown }[];
  usage?: ChatUsage;
  timings?: { cache_n?: number };
}

type Call = Reply["calls"][number] & { index?: number; extra?: unknown };

/** Servers have finish reasons of their own, and some add a detail after a colon. */
const CUT = /^(?:length|max_(?:output_)?tokens|model_length|model_context_window_exceeded)/i;
const FILTERED = /^(?:content_filter|sensitive|safety|recitation|refusal)/i;
const FAILED = /error|abort|malformed|insufficient_system_resource/i;

/** With the user's own key at the vendor, OpenRouter's `cost` is only its fee. */
const billedOf = ({ cost, is_byok, cost_details }: ChatUsage): number | undefined =>
  known(is_byok ? Number(known(cost)) + Number(known(cost_details?.upstream_inference_cost)) : cost);

function usageOf(usage: ChatUsage, cachedByTimings: number | undefined): Usage {
  const details = usage.prompt_tokens_details;
  const input = promptUsage(
    usage.prompt_tokens,
    details?.cached_tokens ??
      usage.prompt_cache_hit_tokens ??
      usage.cached_tokens ??
      usage.cache_read_input_tokens ??
      cachedByTimings,
    details?.cache_write_tokens ?? usage.cache_creation_input_tokens,
  );
  const written = known(usage.completion_tokens);
  // Gemini and xAI count reasoning, which is billed as output, only in the total.
  const output =
    written === undefined
      ? undefined
      : Math.max(written, known(Number(usage.total_tokens) - Number(input.prompt)) ?? 0);
  return { ...input, output, billed: billedOf(usage) };
}

/** How arguments begin. Testing it first spares parsing all that has come at every delta. */
const OPENING = /^\s*\{\s*(?:["}]|$)/;

/** Adds a delta to its call, and returns what it added. Servers leave out `index` or `id`, or give every call the same. */
function addCallDelta(calls: Call[], { index, id, function: part, extra_content }: CallDelta): string {
  const name = textOf(part?.name);
  const args = argumentsOf(part?.arguments);
  const candidates = calls.filter((call) => index === undefined || index === null || call.index === index);
  const sameId = id ? candidates.findLast((other) => other.id === id) : undefined;
  // Only a delta with a name can open a call: some servers put a new id on every piece.
  let call = sameId ?? (id && name ? candidates.find((other) => !other.name) : candidates.at(-1));
  // Some servers repeat the name in every delta, so a name starts a new call only after whole arguments.
  if (!call || (name && call.name && (name !== call.name || (OPENING.test(args) && isWhole(call.args))))) {
    call = { id: "", name: "", args: "", index };
    calls.push(call);
  }
  call.id ||= textOf(id);
  call.name ||= name;
  call.args += args;
  call.extra = extra_content ?? call.extra;
  return args;
}

const isWhole = (json: string): boolean => json.trimEnd().endsWith("}") && parseJson(json) !== undefined;

/** OpenRouter streams one reasoning block as many details; it wants the block back. */
function addDetail(details: Detail[], next: Detail): void {
  const last = details.at(-1);
  const field = next.type === "reasoning.text" ? "text" : next.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== next.type || last.index !== next.index || last.signature)
    details.push({ ...next });
  else Object.assign(last, next, { [field]: `${last[field] ?? ""}${next[field] ?? ""}` });
}

export async function completeChat(request: ModelRequest, options: WireOptions<ChatBody> = {}): Promise<Reply> {
  const reply: Reply = { text: "", reasoning: "", calls: [], stop: "end" };
  const calls: Call[] = [];
  const kept: Record<string, string> = {};
  const details: Detail[] = [];
  let finished = false;
  let cachedByTimings: number | undefined;

  const onDelta = (delta: Delta): void => {
    const thought = textOf(delta.reasoning_content || delta.reasoning || delta.reasoning_text);
    if (thought) {
      reply.reasoning += thought;
      request.onReasoning(thought);
    }
    for (const field of ["reasoning_content", "reasoning", "reasoning_text"] as const) {
      if (typeof delta[field] === "string") kept[field] = (kept[field] ?? "") + delta[field];
    }
    // Each of Copilot's is whole, and stands for all the reasoning so far.
    if (delta.reasoning_opaque) kept.reasoning_opaque = textOf(delta.reasoning_opaque);
    for (const detail of delta.reasoning_details ?? []) addDetail(details, detail);
    const { content, refusal } = delta;
    const text = textOf(
      (Array.isArray(content) ? content.map((part) => textOf(part.text)).join("") : content) || refusal,
    );
    if (text) {
      reply.text += text;
      request.onText(text);
    }
    if (refusal) reply.stop = "refused";
    for (const call of delta.tool_calls ?? []) request.onArguments(addCallDelta(calls, call));
  };

  await exchange<ChatBody, Chunk>({
    request,
    options,
    post: await openAiPost("/chat/completions", request, options),
    body: chatBody(request),
    isWhole: () => finished,
    onEvent(chunk, fail) {
      const choice = chunk.choices?.[0];
      const reason = textOf(choice?.finish_reason);
      cachedByTimings = chunk.timings?.cache_n ?? cachedByTimings;
      const usage = chunk.usage ?? choice?.usage;
      if (usage) request.onUsage(usageOf(usage, cachedByTimings));
      if (choice?.error || FAILED.test(reason)) fail(choice?.error ?? `the provider failed in mid-reply (${reason})`);
      // A last chunk may repeat the whole message beside an empty delta.
      onDelta(choice?.delta ?? choice?.message ?? {});
      finished ||= reason !== "";
      if (CUT.test(reason)) reply.stop = "length";
      if (FILTERED.test(reason)) reply.stop = "refused";
      return false;
    },
  });

  // Beside another field, `reasoning` is only a copy for show.
  const { reasoning, ...others } = kept;
  const named = { ...others, ...(details.length > 0 && { reasoning_details: details }) };
  const fields = Object.keys(named).length || !reasoning ? named : { reasoning };
  const replay: ChatReplay = { fields, calls: calls.map(({ extra }) => extra ?? null) };
  const worthKeeping = Object.keys(fields).length > 0 || replay.calls.some(Boolean);
  return {
    ...reply,
    calls: calls.map(({ id, name, args }) => ({ id, name, args })),
    replay: worthKeeping ? replay : undefined,
  };
}
