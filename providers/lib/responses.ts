/** The OpenAI Responses wire. Nothing is stored at the server, so reasoning travels back encrypted. */
import type {
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
  ResponseUsage,
} from "openai/resources/responses/responses";
import { isFailure, ProviderError } from "../../core/model/failure.ts";
import type { InlineImage, ModelRequest, PromptMessage, Reply } from "../../core/model/provider.ts";
import type { Usage } from "../../core/model/usage.ts";
import { openAiPost, promptUsage, takesBreakpoints } from "./openai-client.ts";
import { argumentsOf, dataUrl, dropsOldReasoning, exchange, known, textOf, type WireOptions } from "./stream.ts";

export type ResponsesBody = ResponseCreateParamsStreaming;

type Terminal = Extract<ResponseStreamEvent, { type: "response.completed" }>;
/** The Codex backend has its own name for the last event. */
type Event = ResponseStreamEvent | (Omit<Terminal, "type"> & { type: "response.done" });

/** A reply's items in order, without their ids: an id would refer to something that the server did not keep. */
type Replay = Record<string, unknown>[];

const content = (text: string, images: InlineImage[]): ResponseInputContent[] => [
  ...(text ? [{ type: "input_text" as const, text }] : []),
  ...images.map((image) => ({ type: "input_image" as const, image_url: dataUrl(image), detail: "auto" as const })),
];

const said = (text: string): Replay[number] => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text, annotations: [] }],
});

function itemsOf(message: PromptMessage, request: ModelRequest): object[] {
  if (message.role === "user")
    return [{ type: "message", role: "user", content: content(message.text, message.images) }];
  if (message.role === "tool") {
    const output = message.images.length ? content(message.text, message.images) : message.text;
    return [{ type: "function_call_output", call_id: message.callId, output }];
  }
  const calls = message.calls.map(({ id, name, args }) => ({
    type: "function_call",
    call_id: id,
    name,
    arguments: args,
  }));
  const items = (message.replay as Replay | undefined) ?? (message.text ? [said(message.text)] : []);
  const replay =
    message.rewritten && dropsOldReasoning(request) ? items.filter(({ type }) => type !== "reasoning") : items;
  return [...replay.map((item) => (item.type === "function_call" ? { ...item, ...calls.shift() } : item)), ...calls];
}

/** Servers that have refused to summarise reasoning, as OpenAI does for an organisation that it has not verified. */
const unsummarised = new Set<string>();

function responsesBody(request: ModelRequest): ResponsesBody {
  const { profile, prompt, cacheKey } = request;
  const mark = cacheKey && takesBreakpoints(profile) ? { prompt_cache_breakpoint: { mode: "explicit" } } : undefined;
  const head = prompt.head.map(({ text, stable }) => ({ type: "input_text", text, ...(stable && mark) }));
  // From GPT-6.2 on, `instructions` follow the input, where they keep the cache from matching. Other models' chat
  // templates may not know the developer role.
  const leads = /^(?:openai\/)?gpt-\d/.test(profile.model);
  const input = [
    ...(leads ? [{ type: "message", role: "developer", content: content(prompt.system, []) }] : []),
    ...(head.length ? [{ type: "message", role: "user", content: head }] : []),
    ...prompt.messages.flatMap((message) => itemsOf(message, request)),
  ];
  const tools = prompt.tools.map((tool) => ({
    type: "function" as const,
    ...tool,
    parameters: { ...tool.parameters },
    strict: false,
  }));
  const reasons = profile.effort !== undefined || profile.facts?.reasoning !== undefined;
  const summary = profile.effort === "none" || unsummarised.has(profile.base_url) ? undefined : "auto";
  return {
    model: profile.model,
    stream: true,
    store: false,
    // A model that does not reason refuses to be asked for it.
    include: profile.facts && !reasons ? undefined : ["reasoning.encrypted_content"],
    reasoning: reasons ? { effort: profile.effort, summary } : undefined,
    max_output_tokens: profile.max_output_tokens,
    prompt_cache_key: profile.cache_marks === false ? undefined : cacheKey,
    // With no marks this turns caching off, and with it the surcharge for a write that nothing will read.
    prompt_cache_options: !cacheKey && takesBreakpoints(profile) ? { mode: "explicit" } : undefined,
    tools: tools.length ? tools : undefined,
    instructions: leads ? undefined : prompt.system,
    input: input as ResponseInputItem[],
  };
}

const usageOf = ({ input_tokens, input_tokens_details: details, output_tokens }: ResponseUsage): Usage => ({
  ...promptUsage(input_tokens, details?.cached_tokens, details?.cache_write_tokens),
  output: known(output_tokens),
});

function replyOf(items: ResponseOutputItem[], streamed: Reply): Reply {
  const reply: Reply = { ...streamed, calls: [] };
  const replay: Replay = [];
  const texts: string[] = [];
  for (const item of items) {
    if (item.type === "function_call") {
      reply.calls.push({ id: textOf(item.call_id), name: textOf(item.name), args: argumentsOf(item.arguments) });
      replay.push({ type: item.type, namespace: item.namespace });
    } else if (item.type === "message") {
      const parts = item.content ?? [];
      const text = parts.map((part) => textOf(part.type === "refusal" ? part.refusal : part.text)).join("");
      if (parts.some((part) => part.type === "refusal")) reply.stop = "refused";
      texts.push(text);
      if (text) replay.push({ ...said(text), phase: item.phase ?? undefined });
    } else if (item.type === "reasoning" && (item.encrypted_content || item.content?.length)) {
      const { id, status, ...kept } = item;
      replay.push(kept);
    }
  }
  // Reasoning is refused without the item that followed it.
  while (replay.at(-1)?.type === "reasoning") replay.pop();
  if (!texts.some(Boolean) && streamed.text) replay.push(said(streamed.text));
  const worthKeeping = replay.some((item) => item.type === "reasoning" || item.phase || item.namespace);
  return {
    ...reply,
    text: texts.filter(Boolean).join("\n\n") || streamed.text,
    replay: worthKeeping ? replay : undefined,
  };
}

export function completeResponses(request: ModelRequest, options: WireOptions<ResponsesBody> = {}): Promise<Reply> {
  const { base_url } = request.profile;
  const mayRefuse = !unsummarised.has(base_url);
  return respond(request, options).catch((error) => {
    if (!mayRefuse || !isFailure(error, "invalid") || !/reasoning.summar/i.test(error.message)) throw error;
    unsummarised.add(base_url);
    return respond(request, options);
  });
}

/** Codex's last event may list no items, and Azure's is the only one with their encrypted content. */
const isFuller = (last: ResponseOutputItem[], items: ResponseOutputItem[]): boolean =>
  last.length > items.length ||
  (last.length === items.length && items.some((item) => item.type === "reasoning" && !item.encrypted_content));

async function respond(request: ModelRequest, options: WireOptions<ResponsesBody>): Promise<Reply> {
  let reply: Reply = { text: "", reasoning: "", calls: [], stop: "end" };
  const items: ResponseOutputItem[] = [];
  let begunCalls = 0;
  const think = (text: string): void => {
    reply.reasoning += text;
    request.onReasoning(text);
  };
  await exchange<ResponsesBody, Event>({
    request,
    options,
    post: await openAiPost("/responses", request, options),
    body: responsesBody(request),
    onEvent(event, fail) {
      switch (event.type) {
        case "response.output_text.delta":
        case "response.refusal.delta":
          reply.text += textOf(event.delta);
          request.onText(textOf(event.delta));
          return false;
        case "response.reasoning_summary_part.added":
          if (reply.reasoning) think("\n\n");
          return false;
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          think(textOf(event.delta));
          return false;
        case "response.function_call_arguments.delta":
          request.onArguments(textOf(event.delta));
          return false;
        case "response.output_item.added":
          if (event.item.type === "function_call") begunCalls++;
          return false;
        case "response.output_item.done":
          items.push(event.item);
          return false;
        case "response.completed":
        case "response.done":
        case "response.incomplete":
        case "response.failed": {
          const { usage, error, output, status, incomplete_details } = event.response;
          if (usage) request.onUsage(usageOf(usage));
          if (event.type === "response.failed" || status === "failed") fail(error ?? "the response failed");
          if (event.type === "response.incomplete" || status === "incomplete") {
            const reason = incomplete_details?.reason ?? "max_output_tokens";
            if (reason !== "max_output_tokens" && reason !== "content_filter") {
              throw new ProviderError("invalid", `${request.profile.host} ended the reply early (${reason}).`);
            }
            reply.stop = reason === "content_filter" ? "refused" : "length";
          }
          reply = replyOf(output && isFuller(output, items) ? output : items, reply);
          if (reply.stop === "end" && reply.calls.length < begunCalls) fail("a call was left unfinished");
          return true;
        }
        default:
          return false;
      }
    },
  });
  return reply;
}
