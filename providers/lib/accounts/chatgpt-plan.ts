/** A ChatGPT plan's requests, by either of its two sign-ins. */
import type { Account, Tokens } from "../../../core/accounts/account.ts";
import { residencyOf } from "../../../core/accounts/claims.ts";
import { TokenRefused, withTokens } from "../../../core/accounts/refresh.ts";
import type { ModelEntry } from "../../../core/model/catalog.ts";
import { ProviderError } from "../../../core/model/failure.ts";
import type { Profile } from "../../../core/model/profile.ts";
import type { Lookup, ModelRequest, Reply } from "../../../core/model/provider.ts";
import type { Refusal } from "../failures.ts";
import { completeResponses, type ResponsesBody } from "../responses.ts";
import { serviceTier, speedOfTier } from "../speed.ts";
import { errorOf, planLimit } from "./plan.ts";

interface Listed {
  slug: string;
  display_name?: string;
  visibility?: string;
  priority?: number;
  context_window?: number;
  input_modalities?: string[];
  supported_reasoning_levels?: { effort: string }[];
  default_reasoning_level?: ModelEntry["default_effort"];
  service_tiers?: { id: string }[];
}

const USAGE_PAGE = "https://chatgpt.com/settings/usage";
const NAMESPACE = "sui";

const isCodex = (account: Account): boolean => account.name === "codex";

function headersOf(account: Account, { access, workspace }: Tokens, session?: string): Record<string, string> {
  if (!isCodex(account)) return {};
  const region = residencyOf(access);
  return {
    originator: "sui",
    "openai-beta": "responses=experimental",
    ...(workspace && { "chatgpt-account-id": workspace }),
    ...(region && { "x-openai-internal-codex-residency": region }),
    // Newer clients spell it with a dash.
    ...(session && { "session-id": session, session_id: session }),
  };
}

/** The reset of the last window that is used up. */
function resetInHeaders(headers: Headers | undefined): number {
  const value = (window: string, name: string): number => Number(headers?.get(`x-codex-${window}-${name}`)) || 0;
  const spent = ["primary", "secondary"].filter((window) => value(window, "used-percent") >= 100);
  return Math.max(0, ...spent.map((window) => value(window, "reset-at")));
}

function explain(account: Account, profile: Profile, refusal: Refusal): Error | undefined {
  if (refusal.status === 401) return new TokenRefused(account);
  const { type, code, param, resets_at, resets_in_seconds } = errorOf(refusal);
  const name = `${type} ${code}`;
  if (/usage_limit_(?:reached|exceeded)/.test(name)) {
    const at = resets_at ?? resetInHeaders(refusal.headers);
    return planLimit(profile, resets_in_seconds ? resets_in_seconds * 1000 : at * 1000 - Date.now(), USAGE_PAGE);
  }
  if (name.includes("unsupported_capability"))
    return new ProviderError(
      "invalid",
      `This sign-in does not allow ${param ?? "that request"} with ${profile.model}. Pick another model or effort.`,
    );
  if (!/usage_not_included|user_not_eligible/.test(name)) return undefined;
  return new ProviderError(
    "quota",
    "This ChatGPT plan does not include use by sui. Upgrade it, or use another profile.",
  );
}

/** The other route takes function tools only inside a namespace, and calls that another model made have none. */
function namespaced({ tools, input, ...body }: ResponsesBody): object {
  return {
    ...body,
    tools: tools && [{ type: "namespace", name: NAMESPACE, description: "The tools of this coding agent.", tools }],
    input: (input as { type?: string }[]).map((item) =>
      item.type === "function_call" ? { ...item, namespace: NAMESPACE } : item,
    ),
  };
}

export function complete(account: Account, request: ModelRequest): Promise<Reply> {
  const { profile, cacheKey } = request;
  return withTokens(account, request, (tokens) =>
    completeResponses(request, {
      token: tokens.access,
      headers: { accept: "text/event-stream", ...headersOf(account, tokens, cacheKey) },
      amend({ max_output_tokens, prompt_cache_options, ...rest }) {
        const body = { ...rest, service_tier: serviceTier(profile.speed) } as ResponsesBody;
        return isCodex(account) ? { ...body, parallel_tool_calls: true } : namespaced(body);
      },
      explain: (refusal) => explain(account, profile, refusal),
    }),
  );
}

export async function listModels(account: Account, lookup: Lookup): Promise<ModelEntry[]> {
  const { bearer, fetchList, has } = await import("../list-models.ts");
  const { profile } = lookup;
  // The backend hides models from a client whose version is too low for them.
  const url = `${profile.base_url}/models${isCodex(account) ? "?client_version=1.0.0" : ""}`;
  const models = await withTokens(account, lookup, (tokens) =>
    fetchList<Listed>(lookup, url, "models", {
      headers: { ...bearer(tokens.access), ...headersOf(account, tokens) },
      explain: (refusal) => explain(account, profile, refusal),
    }),
  );
  return models
    .filter(({ visibility = "list" }) => visibility === "list")
    .sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0))
    .map((model) => ({
      id: model.slug,
      label: model.display_name,
      context_window: model.context_window,
      image_input: has(model.input_modalities, "image") ?? true,
      efforts: model.supported_reasoning_levels?.map(({ effort }) => effort),
      default_effort: model.default_reasoning_level,
      speeds: model.service_tiers?.map(({ id }) => speedOfTier(id)) ?? [],
    }));
}
