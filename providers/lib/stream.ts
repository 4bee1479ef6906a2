/** What the three wires share: sending a body through an SDK, and reading the events that come back. */
import { createParser } from "eventsource-parser";
import { SuiError } from "../../core/errors.ts";
import { ProviderError } from "../../core/model/failure.ts";
import { apiKey } from "../../core/model/key.ts";
import type { InlineImage, Lookup, ModelRequest } from "../../core/model/provider.ts";
import { routeTo } from "../../core/util/proxy.ts";
import { LONGEST_TIMER_MS } from "../../core/util/time.ts";
import { failureOf, type Refusal, unreachable } from "./failures.ts";
import { readUpTo, USER_AGENT } from "./http.ts";

/** How an account's provider adapts a wire. By default the profile's own address and key are used. */
export interface WireOptions<Body> {
  baseUrl?: string;
  /** Sent as `Authorization: Bearer`. */
  token?: string;
  headers?: Record<string, string>;
  /** The last word on the request's body. */
  amend?(body: Body): object;
  /** Sees each event before the wire does. */
  observe?(event: unknown): void;
  /** Recognises the service's own errors, ahead of the general rules. */
  explain?(refusal: Refusal): Error | undefined;
}

/** An SDK's `post`, with the key and address bound. */
export type Post = (options: {
  body: string;
  headers: Record<string, string>;
  signal: AbortSignal;
}) => Promise<Response>;

const MAX_ERROR_BYTES = 1 << 20;

/** The SDKs read an error's body to its end, however far off that is. If it breaks off, the status still tells. */
async function boundedFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.ok) return response;
  const { status, headers } = response;
  return new Response(await readUpTo(response, MAX_ERROR_BYTES).catch(() => null), { status, headers });
}

/** Options that both SDKs take: sui does its own retries, timing and reporting. */
export const sdkOptions = (baseURL: string) =>
  ({
    baseURL,
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: "off",
    fetch: boundedFetch,
    // A redirect would carry the key to another address. Bun's own idle limit would cut a model that is thinking.
    fetchOptions: { redirect: "manual", timeout: false, ...routeTo(baseURL) } as { redirect: "manual" },
  }) as const;

// The SDKs would send these to any address, and no option turns that off.
delete process.env.OPENAI_CUSTOM_HEADERS;
delete process.env.ANTHROPIC_CUSTOM_HEADERS;

const MAX_STREAM_BYTES = 256 << 20;
const MAX_EVENT_CHARS = 32 << 20;

export async function keyFor({ profile, secrets }: Lookup, token?: string): Promise<string | undefined> {
  const key = token ?? (await apiKey(profile));
  if (key) secrets.add(key, profile.key_env ?? `${profile.name}-key`);
  return key;
}

export const dataUrl = ({ mime, base64 }: InlineImage): string => `data:${mime};base64,${base64}`;

/** Servers report a missing count as null, or not at all. */
export const known = (count: unknown): number | undefined =>
  typeof count === "number" && count >= 0 && count < Number.POSITIVE_INFINITY ? count : undefined;

/** Servers send null, or nothing, where their own types promise text. */
export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** Some servers send a call's arguments parsed. */
export const argumentsOf = (value: unknown): string =>
  typeof value === "object" && value ? JSON.stringify(value) : textOf(value);

/** Half of a surrogate pair makes servers refuse a request, and so every later one. JSON.stringify escapes each. */
function serialize(body: object): string {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:ud[89a-f][\da-f]{2}|.)/g, (escaped) => (escaped.length > 2 ? "\ufffd" : escaped));
}

/** Chats whose earlier reasoning a server has refused, as it does to another account. */
const refusedReasoning = new Set<string | undefined>();

/** Whether to leave out reasoning that was written before the prompt changed. Where it is taken, it outlasts a fold. */
export const dropsOldReasoning = ({ profile, cacheKey }: ModelRequest): boolean =>
  // Behind a gateway too, Claude's thinking is bound to the prompt that it followed.
  profile.facts?.vendor === "anthropic" || refusedReasoning.has(cacheKey);

interface Exchange<Body, Event> {
  request: ModelRequest;
  options: WireOptions<Body>;
  post: Post;
  body: Body;
  /** Returns true for the event that completes the reply. */
  onEvent(event: Event, fail: (body: unknown) => never): boolean;
  /** Whether the reply is whole although the stream ended without its last event. */
  isWhole?(): boolean;
}

/** Resolves once the reply is complete. */
export async function exchange<Body extends object, Event>(exchange: Exchange<Body, Event>): Promise<void> {
  const { request, options, post, body, onEvent } = exchange;
  const { profile, signal } = request;
  const refuse = (refusal: Refusal): never => {
    const failure = failureOf(refusal, profile);
    if (failure.kind === "stale_reasoning") refusedReasoning.add(request.cacheKey);
    throw options.explain?.(refusal) ?? failure;
  };
  const headers = {
    "content-type": "application/json",
    "user-agent": USER_AGENT,
    ...options.headers,
    ...profile.headers,
  };
  const response = await post({ body: serialize(options.amend?.(body) ?? body), headers, signal }).catch((error) => {
    if (error.status)
      return refuse({ status: error.status, body: error.error ?? error.message, headers: error.headers });
    throw unreachable(profile.host, error.cause ?? error);
  });
  request.onBytes();

  let complete = false;
  let events = 0;
  const fail = (error: unknown): never => refuse({ body: error });
  const endless = (): ProviderError => new ProviderError("invalid", `${profile.host} sent a reply without end.`);
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARS,
    onError({ type }) {
      if (type === "max-buffer-size-exceeded") throw endless();
    },
    onEvent({ data }) {
      events++;
      if (complete || data === "") return;
      const event = data === "[DONE]" ? undefined : JSON.parse(data);
      if (event?.error || event?.type === "error" || event?.[0]?.error) fail(event);
      if (event) options.observe?.(event);
      complete = event === undefined ? exchange.isWhole !== undefined : onEvent(event, fail);
    },
  });
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let start = "";
  let bytes = 0;
  try {
    while (reader && !complete) {
      const { value } = await reader.read();
      request.onBytes();
      bytes += value?.length ?? 0;
      if (bytes > MAX_STREAM_BYTES) throw endless();
      // Some servers leave out the blank line after their last event.
      const text = value ? decoder.decode(value, { stream: true }) : "\n\n";
      if (!events && start.length < 8192) start += text;
      parser.feed(text);
      if (!value) break;
    }
  } catch (error) {
    reader?.cancel().catch(() => {});
    if (error instanceof SuiError) throw error;
    // Only the usage is missing, which is not worth paying for the reply again.
    if (!signal.aborted && exchange.isWhole?.()) return;
    const what = error instanceof SyntaxError ? "held a broken event" : "broke off";
    throw new ProviderError("transient", `The stream from ${profile.host} ${what}`);
  }
  // Read to the end in the background: cancelling would close a connection that the next request can use.
  if (complete && reader) return release(reader);
  if (exchange.isWhole?.()) return;
  if (!events && /^\s*[[{<]/.test(start)) {
    if (/"error"\s*:/.test(start)) fail(Bun.JSONL.parseChunk(start.replaceAll("\n", "")).values[0] ?? start);
    throw new ProviderError(
      "invalid",
      `${profile.host} did not answer with a stream. Check base_url and kind in profile "${profile.name}".`,
    );
  }
  throw new ProviderError("transient", `The stream from ${profile.host} ended before the reply was complete`);
}

function release(reader: { read(): Promise<{ done: boolean }>; cancel(): Promise<void> }): void {
  const cancel = (): void => void reader.cancel().catch(() => {});
  const timer = setTimeout(cancel, 2000).unref();
  const drain = async (): Promise<void> => {
    while (!(await reader.read()).done);
  };
  drain().then(() => clearTimeout(timer), cancel);
}
