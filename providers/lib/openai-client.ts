import { OpenAI } from "openai/client";
import type { Profile } from "../../core/model/profile.ts";
import type { ModelRequest } from "../../core/model/provider.ts";
import type { Usage } from "../../core/model/usage.ts";
import { keyFor, known, type Post, sdkOptions, type WireOptions } from "./stream.ts";

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, which not every server has. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    return super.makeStatusError(status, { error: body ?? text ?? "" }, text, headers);
  }
}

const clients = new Map<string, Client>();

export const isOpenAi = (profile: Profile): boolean => profile.host === "api.openai.com";

/** Whether to send explicit cache breakpoints, which other servers may refuse. */
export const takesBreakpoints = (profile: Profile): boolean =>
  profile.cache_marks ?? (isOpenAi(profile) && profile.facts?.cache_marks === true);

/** On these wires the prompt's count includes what the cache read and wrote. */
export function promptUsage(whole: unknown, read: unknown, written: unknown): Usage {
  const [prompt, cacheRead, cacheWrite] = [whole, read, written].map(known);
  const uncached =
    prompt === undefined || cacheRead === undefined ? undefined : known(prompt - cacheRead - (cacheWrite ?? 0));
  return { prompt, uncached, cacheRead, cacheWrite };
}

export async function openAiPost(path: string, request: ModelRequest, options: WireOptions<never>): Promise<Post> {
  const baseURL = options.baseUrl ?? request.profile.base_url;
  // The user's organisation and project are for OpenAI alone.
  const account =
    baseURL.startsWith("https://api.openai.com/") && !options.token ? {} : { organization: null, project: null };
  const name = `${baseURL} ${Object.keys(account)}`;
  const client =
    clients.get(name) ?? new Client({ ...sdkOptions(baseURL), ...account, apiKey: "unused", adminAPIKey: null });
  clients.set(name, client);
  const key = await keyFor(request, options.token);
  const authorization = key ? `Bearer ${key}` : null;
  return ({ headers, ...rest }) => client.post(path, { ...rest, headers: { authorization, ...headers } }).asResponse();
}
