/** `GET /models`, as OpenAI, Anthropic and the servers that imitate them answer it. */
import { type ModelEntry, modelFacts } from "../../core/model/catalog.ts";
import { ProviderError } from "../../core/model/failure.ts";
import type { Lookup } from "../../core/model/provider.ts";
import { EFFORTS, type Effort, type Pricing } from "../../core/settings/profiles.ts";
import { failureOf } from "./failures.ts";
import { fetchJson } from "./http.ts";
import { keyFor, type WireOptions } from "./stream.ts";

type Prices = Partial<Record<"prompt" | "completion" | "input_cache_read" | "input_cache_write", string>>;

type Support = { supported?: boolean } | null;

interface Listed {
  id: string;
  name?: string;
  display_name?: string;
  context_length?: number;
  max_context_length?: number;
  max_model_len?: number;
  max_input_tokens?: number;
  max_tokens?: number;
  meta?: { n_ctx?: number; n_ctx_train?: number };
  top_provider?: { max_completion_tokens?: number };
  architecture?: { input_modalities?: string[] };
  supported_parameters?: string[];
  reasoning?: { supported_efforts?: string[] };
  capabilities?: { image_input?: Support; effort?: Partial<Record<Effort, Support>> };
  pricing?: Prices & { overrides?: (Prices & { min_prompt_tokens?: number })[] };
}

const NOT_CHAT =
  /embed|-decision|whisper|moderation|dall-e|transcribe|realtime|(?:^|[-/])(?:tts|imagen|veo|sora|audio)\b|gpt-image/;

/** The objects in a catalogue's array `key`. */
export async function fetchList<Item>(
  { profile, signal }: Lookup,
  url: string,
  key: "data" | "models",
  { headers, explain }: Pick<WireOptions<never>, "headers" | "explain">,
): Promise<Item[]> {
  const call = { headers: { ...headers, ...profile.headers }, signal, timeoutMs: 10_000 };
  const answer = await fetchJson<Record<string, Item[]>>(url, call);
  // A restricted key may run models that it may not list.
  if (answer.status === 403) throw new ProviderError("invalid", `${answer.host} refused to list them (HTTP 403).`);
  if (!answer.ok)
    throw explain?.(answer) ?? failureOf(answer, { ...profile, model: profile.model || "the list of models" });
  const list = answer.body[key];
  if (!Array.isArray(list)) throw new ProviderError("invalid", `${answer.host} did not answer with a list of models.`);
  return list.filter((item) => typeof item === "object" && item !== null);
}

export const bearer = (key: string | undefined): Record<string, string> =>
  key ? { authorization: `Bearer ${key}` } : {};

export const has = (list: unknown, item: string): boolean | undefined =>
  Array.isArray(list) ? list.includes(item) : undefined;

/** OpenRouter's prices are strings, in USD per single token. */
function pricesOf(prices: Prices): Omit<Pricing, "tiers"> {
  const perMillion = (price?: string): number => Number((Number(price) * 1e6).toPrecision(10));
  const optional = (price?: string): number | undefined => (price ? perMillion(price) : undefined);
  return {
    input: perMillion(prices.prompt),
    cached: optional(prices.input_cache_read),
    cache_write: optional(prices.input_cache_write),
    output: perMillion(prices.completion),
  };
}

function pricingOf({ pricing }: Listed): Pricing | undefined {
  if (!pricing) return undefined;
  const overrides = Array.isArray(pricing.overrides) ? pricing.overrides : [];
  const tiers = overrides.flatMap((tier) =>
    tier?.min_prompt_tokens ? { above: tier.min_prompt_tokens, ...pricesOf({ ...pricing, ...tier }) } : [],
  );
  return { ...pricesOf(pricing), tiers: tiers.length ? tiers : undefined };
}

/** For a model that is newer than the snapshot, which also knows whether thinking can be turned off. */
const claudeEfforts = ({ id, capabilities }: Listed): Effort[] | undefined =>
  capabilities?.effort && !modelFacts(id)
    ? EFFORTS.filter((level) => capabilities.effort?.[level]?.supported)
    : undefined;

const entryOf = (model: Listed): ModelEntry => ({
  // Gemini lists `models/NAME`, and takes the bare name.
  id: model.id.replace(/^models\/(?=gem)/, ""),
  label: model.display_name ?? model.name,
  context_window:
    model.context_length ??
    model.max_model_len ??
    model.max_input_tokens ??
    model.meta?.n_ctx ??
    model.max_context_length ??
    model.meta?.n_ctx_train,
  max_output_tokens: model.top_provider?.max_completion_tokens ?? model.max_tokens,
  image_input: has(model.architecture?.input_modalities, "image") ?? model.capabilities?.image_input?.supported,
  efforts: model.reasoning?.supported_efforts ?? claudeEfforts(model),
  pricing: pricingOf(model),
});

const entriesOf = (models: Listed[]): ModelEntry[] =>
  models
    .filter(({ id }) => typeof id === "string" && !NOT_CHAT.test(id))
    .filter((model) => has(model.supported_parameters, "tools") !== false)
    .map(entryOf);

export async function listCompatible(lookup: Lookup): Promise<ModelEntry[]> {
  const headers = bearer(await keyFor(lookup));
  return entriesOf(await fetchList(lookup, `${lookup.profile.base_url}/models`, "data", { headers }));
}

export async function listAnthropic(lookup: Lookup): Promise<ModelEntry[]> {
  const key = await keyFor(lookup);
  const headers = { "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) };
  const url = `${lookup.profile.base_url.replace(/\/v1$/, "")}/v1/models?limit=1000`;
  return entriesOf(await fetchList(lookup, url, "data", { headers }));
}
