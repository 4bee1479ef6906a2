/** The Anthropic Messages wire. */
import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { ContentBlock, RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import type { ModelRequest, Reply } from "../../core/model/provider.ts";
import type { Usage } from "../../core/model/usage.ts";
import { type MessagesBody, type MessagesReplay, messagesBody } from "./messages-request.ts";
import { argumentsOf, exchange, keyFor, known, type Post, sdkOptions, textOf, type WireOptions } from "./stream.ts";

type Counts = Partial<
  Record<"input_tokens" | "cache_read_input_tokens" | "cache_creation_input_tokens" | "output_tokens", number | null>
>;

const STOPS = new Map<string, Reply["stop"]>([
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["pause_turn", "pause"],
  ["refusal", "refused"],
  ["sensitive", "refused"],
]);

const clients = new Map<string, BaseAnthropic>();

async function anthropicPost(request: ModelRequest, options: WireOptions<never>): Promise<Post> {
  const baseURL = (options.baseUrl ?? request.profile.base_url).replace(/\/v1$/, "");
  // With no key of its own, the SDK would look for one in the environment and in its config files.
  const settings = { apiKey: "unused", openTelemetry: false, streamIdleTimeout: null } as const;
  const client = clients.getOrInsertComputed(baseURL, () => new BaseAnthropic({ ...sdkOptions(baseURL), ...settings }));
  const key = await keyFor(request, options.token);
  const own = {
    // The SDK's newer version and its bearer keys are not known to compatible servers; Anthropic takes both forms.
    "anthropic-version": "2023-06-01",
    "x-api-key": options.token ? null : (key ?? null),
    authorization: options.token ? `Bearer ${key}` : null,
  };
  return ({ headers, ...rest }) =>
    client.post("/v1/messages", { ...rest, headers: { ...own, ...headers } }).asResponse();
}

/** Counts are running totals, and a later event leaves out or nulls those that it does not update. */
function updated(usage: Usage, counts: Counts | undefined): Usage {
  const uncached = known(counts?.input_tokens) ?? usage.uncached;
  const cacheRead = known(counts?.cache_read_input_tokens) ?? usage.cacheRead;
  const cacheWrite = known(counts?.cache_creation_input_tokens) ?? usage.cacheWrite;
  const prompt = uncached === undefined ? undefined : uncached + (cacheRead ?? 0) + (cacheWrite ?? 0);
  return { prompt, uncached, cacheRead, cacheWrite, output: known(counts?.output_tokens) ?? usage.output };
}

/** A block's parts, whichever of them its type has. */
interface Block {
  start: ContentBlock;
  /** Its text, thinking or arguments. */
  body: string;
  signature: string;
}

function replyOf(blocks: Block[]): Pick<Reply, "calls" | "replay"> {
  const calls: Reply["calls"] = [];
  const replay: MessagesReplay = [];
  for (const { start, body, signature } of blocks) {
    if (start.type === "tool_use") {
      calls.push({ id: textOf(start.id), name: textOf(start.name), args: body || argumentsOf(start.input) });
      replay.push({ type: start.type });
    } else if (start.type === "text" && body.trim()) replay.push({ type: start.type, text: body });
    else if (start.type === "thinking") replay.push({ type: start.type, thinking: body, signature });
    else if (start.type === "redacted_thinking") replay.push(start);
  }
  return { calls, replay: replay.some(({ type }) => type.endsWith("thinking")) ? replay : undefined };
}

export async function completeMessages(request: ModelRequest, options: WireOptions<MessagesBody> = {}): Promise<Reply> {
  const blocks: Block[] = [];
  const open = new Map<number, Block>();
  const reply: Reply = { text: "", reasoning: "", calls: [], stop: "end" };
  let usage: Usage = {};
  /** A block's start and its deltas name their parts alike. */
  const add = (block: Block, parts: object): void => {
    const { text, thinking, partial_json, signature } = parts as Record<string, unknown>;
    const piece = textOf(text ?? thinking ?? partial_json);
    block.body += piece;
    block.signature += textOf(signature);
    if (!piece) return;
    if (block.start.type === "text") {
      reply.text += piece;
      request.onText(piece);
    } else if (block.start.type === "thinking") {
      reply.reasoning += piece;
      request.onReasoning(piece);
    } else request.onArguments(piece);
  };
  await exchange<MessagesBody, RawMessageStreamEvent>({
    request,
    options,
    post: await anthropicPost(request, options),
    body: messagesBody(request),
    onEvent(event, fail) {
      if (event.type === "message_start" || event.type === "message_delta") {
        // The output count at the start is a place holder.
        const counts = event.type === "message_start" ? { ...event.message.usage, output_tokens: null } : event.usage;
        usage = updated(usage, counts);
        request.onUsage(usage);
      }
      if (event.type === "message_delta") {
        const reason = textOf(event.delta.stop_reason);
        if (reason === "schema_enforcement_failed") fail(reason);
        reply.stop = STOPS.get(reason) ?? reply.stop;
      } else if (event.type === "content_block_start") {
        const block = { start: event.content_block, body: "", signature: "" };
        add(block, block.start);
        blocks.push(block);
        open.set(event.index, block);
      } else if (event.type === "content_block_delta") {
        add(open.get(event.index) ?? fail("a piece of a block that never began"), event.delta);
      }
      return event.type === "message_stop";
    },
  });
  return { ...reply, ...replyOf(blocks) };
}
