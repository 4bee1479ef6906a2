/** What both web tools share: consent, the request cap, the cache, and the call to Exa. */
import type { Agent } from "../../../core/agent/agent.ts";
import type { ToolContext } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import type { Access } from "../../../core/gate/access.ts";
import { Denied } from "../../../core/gate/decision.ts";
import { configFile } from "../../../core/paths.ts";
import type { Run } from "../../../core/run.ts";
import { type WebSettings, webSettings } from "../../../core/settings/web.ts";
import { oneLine } from "../../../core/util/text.ts";
import { duration } from "../../../core/util/time.ts";

/** Failures that come without `isError`. */
const FAILURE = /^(?:Error fetching|No content found|\s*$)/;
const CACHE_MS = 15 * 60_000;

interface Shared {
  requests: number;
  cache: Map<string, { text: string; at: number }>;
}

const shared = new WeakMap<Run, Shared>();
/** The settings under which each run last asked. */
const consentedTo = new WeakMap<Run, string>();

/** Throws while web access is off. */
export function settingsOf(run: Run): WebSettings {
  const settings = run.refreshConfig().get(webSettings);
  if (settings.access === "off")
    throw new Denied(
      `Web access is off. Only the user can turn it on, with access = "ask" under [web] in ${configFile()}.`,
    );
  const api_key = process.env.SUI_EXA_API_KEY?.trim() || settings.api_key;
  if (api_key && !/^[\x21-\x7e]+$/.test(api_key))
    throw new SuiError("The Exa key holds a space or a non-ASCII character; copy it again.");
  if (api_key) run.secrets.add(api_key, "exa-key");
  return { ...settings, api_key };
}

export function consent(agent: Agent, what: string): Access[] {
  const settings = settingsOf(agent.run);
  const now = JSON.stringify(settings);
  if (consentedTo.get(agent.run) !== now) agent.gate.revoke("web");
  consentedTo.set(agent.run, now);
  const detail = `${what}\nThis is sent to ${new URL(settings.endpoint).host}.`;
  return [{ kind: "consent", capability: "web", granted: settings.access === "auto", detail }];
}

/** The text of a tool's result. `cached` says how old it is, if no request was made. */
export async function askExa(
  name: string,
  args: Record<string, unknown>,
  { agent, signal }: ToolContext,
): Promise<{ text: string; cached?: string }> {
  const { run } = agent;
  const { refusalStatus, withServer } = await import("../mcp/connection.ts");
  const { endpoint: url, api_key, max_requests, timeout_seconds } = settingsOf(run);
  const state = shared.getOrInsert(run, { requests: 0, cache: new Map() });
  for (const [key, { at }] of state.cache) if (Date.now() - at > CACHE_MS) state.cache.delete(key);
  const key = JSON.stringify([url, name, args]);
  const hit = state.cache.get(key);
  if (hit) return { text: hit.text, cached: `cached ${duration(Date.now() - hit.at)} ago` };
  if (state.requests >= max_requests)
    throw new Denied(
      `Not sent: this run has made its ${max_requests} web requests. The user can raise max_requests under [web].`,
    );
  state.requests++;

  const headers: Record<string, string> = api_key ? { authorization: `Bearer ${api_key}` } : {};
  const { content, isError } = await withServer(
    agent,
    "Exa",
    { type: "http", url, headers, timeout_seconds },
    signal,
    async (client, options) => {
      const tool = (await client.listTools(undefined, options)).tools.find((one) => one.name === name);
      // Some versions of the service require what others do not know.
      const extra = tool?.inputSchema.properties?.objective && args.query ? { objective: args.query } : {};
      return client.callTool({ name, arguments: { ...args, ...extra } }, options);
    },
  ).catch((error: Error) => {
    const status = refusalStatus(error);
    if (status === 429 && !api_key) error.message += ". An Exa key in SUI_EXA_API_KEY raises the limit.";
    if (status === 401 || status === 403) error.message += ". Check SUI_EXA_API_KEY, or api_key under [web].";
    throw error;
  });
  const text = run.secrets.mask(
    content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n---\n\n"),
  );
  if (isError || FAILURE.test(text))
    throw new SuiError(`Exa reported an error: ${oneLine(text, 500) || "its reply was empty"}`);
  state.cache.set(key, { text, at: Date.now() });
  return { text };
}
