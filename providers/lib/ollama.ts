/** Ollama drops the start of a prompt that is too long and says nothing, so the window must be its real one. */
import { UsageError } from "../../core/errors.ts";
import type { ModelEntry } from "../../core/model/catalog.ts";
import { ProviderError } from "../../core/model/failure.ts";
import { LEAST_WINDOW, prepareProfile } from "../../core/model/profile.ts";
import type { Lookup, ModelRequest, Reply } from "../../core/model/provider.ts";
import type { Usage } from "../../core/model/usage.ts";
import { completeChat } from "./chat.ts";
import { type ChatBody, chatBody } from "./chat-request.ts";
import { failureOf } from "./failures.ts";
import { fetchJson } from "./http.ts";
import { bearer, has } from "./list-models.ts";
import { keyFor } from "./stream.ts";

interface Installed {
  name: string;
  /** Only of a model that is loaded. */
  context_length?: number;
}

interface Shown {
  capabilities: string[];
  model_info: Record<string, unknown>;
  remote_host: string;
}

type Described = ModelEntry & { tools: boolean; cloud: boolean };

const IN_CLOUD = "runs in Ollama's cloud";
const MARK = "<sui-start>";

/** Servers too old to show the prompt that they would run. */
const blind = new Set<string>();

const rootOf = ({ profile }: Lookup): string => profile.base_url.replace(/\/v1$/, "");

async function api<Body>(lookup: Lookup, path: string, json?: Pick<ChatBody, "model">): Promise<Partial<Body>> {
  const { profile, signal } = lookup;
  const headers = { ...bearer(await keyFor(lookup)), ...profile.headers };
  // Loading a large model from disk takes minutes.
  const call = { json, headers, signal, timeoutMs: /generate|completions/.test(path) ? 600_000 : 10_000 };
  const answer = await fetchJson<Body>(`${rootOf(lookup)}/${path}`, call).catch((error) => {
    if (!(error instanceof ProviderError)) throw error;
    throw new ProviderError(error.kind, `${error.message}. Start Ollama with \`ollama serve\`.`);
  });
  if (answer.status === 404 && json)
    throw new UsageError(
      `Ollama does not have ${json.model}. Run \`ollama pull ${json.model}\`, or pick one from \`sui models\`.`,
    );
  if (!answer.ok) throw failureOf(answer, profile);
  return answer.body;
}

const modelsAt = async (lookup: Lookup, path: "tags" | "ps"): Promise<Installed[]> =>
  (await api<{ models: Installed[] }>(lookup, `api/${path}`)).models ?? [];

const fullName = (name: string): string => (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();

const windowIn = (loaded: Installed[], model: string): number | undefined =>
  loaded.find(({ name }) => fullName(name) === fullName(model))?.context_length;

/** A local model's window is known only while it is loaded. One in Ollama's cloud has all that it was trained for. */
async function describe(lookup: Lookup, id: string, loaded: Installed[]): Promise<Described> {
  const { capabilities, model_info = {}, remote_host } = await api<Shown>(lookup, "api/show", { model: id });
  const trained = model_info[`${model_info["general.architecture"]}.context_length`] as number | undefined;
  const cloud = Boolean(remote_host) || lookup.profile.host === "ollama.com";
  const context_window = cloud ? trained : windowIn(loaded, id);
  const note = cloud ? IN_CLOUD : context_window ? "loaded" : undefined;
  return {
    id,
    context_window,
    note,
    image_input: has(capabilities, "vision"),
    efforts: has(capabilities, "thinking") === false ? [] : undefined,
    tools: has(capabilities, "tools") ?? true,
    cloud,
  };
}

/** Loaded models first, then the newest, and those that send code off the machine last. Those that cannot call tools are left out. */
export async function listModels(lookup: Lookup): Promise<Described[]> {
  const [installed, loaded] = await Promise.all([modelsAt(lookup, "tags"), modelsAt(lookup, "ps")]);
  const names = new Set([...loaded, ...installed].map(({ name }) => name));
  const models = await Promise.all([...names].map((name) => describe(lookup, name, loaded)));
  return models.filter(({ tools }) => tools).sort((a, b) => Number(a.cloud) - Number(b.cloud));
}

async function anyLocalModel(lookup: Lookup): Promise<string> {
  const local = (await listModels(lookup)).find(({ cloud }) => !cloud);
  if (local) return local.id;
  throw new UsageError(
    "Ollama has no local model that can call tools. Get one with `ollama pull`, such as qwen3-coder.",
  );
}

/** Loads the model if it must, which the request would have waited for anyway. */
export async function prepare(lookup: Lookup): Promise<ModelEntry> {
  const { profile } = lookup;
  const model = profile.model === "auto" ? await anyLocalModel(lookup) : profile.model;
  const { tools, cloud, ...entry } = await describe(lookup, model, await modelsAt(lookup, "ps"));
  if (!tools) throw new UsageError(`${model} cannot call tools. Pick one from \`sui models\`.`);
  if (cloud) return entry;
  if (!entry.context_window) {
    await api(lookup, "api/generate", { model });
    entry.context_window = windowIn(await modelsAt(lookup, "ps"), model) ?? profile.settings.context_window;
  }
  if (!entry.context_window)
    throw new UsageError(
      `Ollama does not tell the window of ${model}. Update it, or set context_window in profile "${profile.name}".`,
    );
  if (entry.context_window >= LEAST_WINDOW) return entry;
  throw new UsageError(
    `Ollama runs ${model} with a window of ${entry.context_window} tokens, and would cut the prompt without a word. ` +
      "Restart it with OLLAMA_CONTEXT_LENGTH=64000, or raise the context length in its settings.",
  );
}

/**
 * Ollama leaves out the oldest messages until the rest fit, and its usage then looks like that of any short prompt. So it
 * is asked to render the prompt without running it, behind a mark that is the first thing to go.
 */
async function wouldBeCut(request: ModelRequest): Promise<boolean> {
  const { profile } = request;
  if (profile.listed.note === IN_CLOUD || blind.has(profile.base_url)) return false;
  const { model, tools, messages } = chatBody(request);
  const marked = messages.toSpliced(1, 0, { role: "user", content: MARK });
  const probe = { model, tools, messages: marked, max_tokens: 1, _debug_render_only: true };
  // No token is shorter than a byte.
  if (Buffer.byteLength(JSON.stringify(probe)) < profile.context_window) return false;
  const shown = await api<{ _debug_info: { rendered_template?: string } }>(request, "v1/chat/completions", probe);
  const rendered = shown._debug_info?.rendered_template;
  if (rendered === undefined) blind.add(profile.base_url);
  return rendered?.includes(MARK) === false;
}

export async function complete(request: ModelRequest): Promise<Reply> {
  // Only a chat's request has been prepared already.
  const profile = request.cacheKey ? request.profile : await prepareProfile(request);
  // A reply that outgrows the window would push the prompt out of it.
  const bounded = { ...profile, max_output_tokens: profile.reply_tokens };
  const overflow = new ProviderError("overflow", `The prompt outgrew the window of ${profile.context_window} tokens`);
  if (await wouldBeCut({ ...request, profile })) throw overflow;
  let filled = false;
  const onUsage = (usage: Usage): void => {
    filled = (usage.prompt ?? 0) + (usage.output ?? 0) >= profile.context_window;
    request.onUsage(usage);
  };
  const reply = await completeChat({ ...request, profile: bounded, onUsage }, { baseUrl: `${rootOf(request)}/v1` });
  // A last message that is too long by itself is cut in the middle, and so is the prompt of a reply that runs out of room.
  if (filled) throw overflow;
  return reply;
}
