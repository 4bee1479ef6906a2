/** "Sign in with ChatGPT", the route that OpenAI documents for open-source apps. */
import { join } from "node:path";
import { createLocalJWKSet, type JSONWebKeySet, jwtVerify } from "jose";
import type { Authority } from "../../../core/accounts/account.ts";
import { chatGptTokens } from "../../../core/accounts/claims.ts";
import { messageOf, SuiError } from "../../../core/errors.ts";
import { ProviderError } from "../../../core/model/failure.ts";
import { stateDir } from "../../../core/paths.ts";
import { readJson, writePrivate } from "../../../core/util/files.ts";
import { randomHex } from "../../../core/util/hash.ts";
import { fetchJson } from "../http.ts";
import { openAiIssuer } from "./codex-sign-in.ts";
import { authorize, type Failure, refusal, requestTokens } from "./oauth.ts";

const resource = "https://api.openai.com/v1";
const PLAN_SCOPE = "chatgpt.tokens.use.direct";

const endpoint = (issuer: string, name: string): string => `${issuer}/api/accounts/${name}`;

/** OpenAI tells a user's machines apart by it. */
function hostId(): string {
  const path = join(stateDir(), "host-id.json");
  const id = readJson<string>(path) ?? `urn:uuid:${crypto.randomUUID()}`;
  writePrivate(path, JSON.stringify(id));
  return id;
}

async function verify(
  idToken: string,
  expected: Record<"issuer" | "audience" | "nonce", string>,
  signal: AbortSignal,
): Promise<void> {
  const { issuer, audience, nonce } = expected;
  const { body } = await fetchJson<JSONWebKeySet>(`${issuer}/.well-known/jwks.json`, { signal });
  try {
    const keys = createLocalJWKSet(body as JSONWebKeySet);
    const checks = { issuer: [issuer, `${issuer}/`], audience, algorithms: ["RS256"], clockTolerance: 300 };
    if ((await jwtVerify(idToken, keys, checks)).payload.nonce !== nonce) throw new Error("its nonce differs");
  } catch (error) {
    throw new SuiError(
      `The ID token is not valid (${messageOf(error)}), so nothing was saved. Check the clock, and sign in again.`,
    );
  }
}

export const authority: Authority = {
  methods: ["browser", "manual"],
  async signIn(method, dialog, previous) {
    const issuer = openAiIssuer();
    const nonce = randomHex(16);
    // The first sign-in registers sui, and the callback names the client that later ones use.
    const registered = previous?.issuer === issuer ? previous.clientId : undefined;
    const params = {
      client_id: registered ?? "dynamic_agent_client",
      ...(!registered && { agent_name_hint: "sui" }),
      ext_agent_host_id: hostId(),
      scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
      resource,
      nonce,
    };
    const way = { redirect: "http://127.0.0.1:0/auth/callback", listen: method === "browser" };
    const { query, form } = await authorize({ url: endpoint(issuer, "authorize"), params, ...way }, dialog);
    const clientId = registered ?? query.get("client_id");
    if (!clientId)
      throw new SuiError("The address that came back has no client_id. Sign in again, and paste all of it.");
    const redeem = { ...form, client_id: clientId, resource };
    const { tokens, scope } = await requestTokens(endpoint(issuer, "oauth/token"), redeem, dialog.signal).catch(
      (error) => {
        if (!(error instanceof ProviderError) || !error.message.includes("invalid_grant")) throw error;
        throw new SuiError(`${error.message}. A Free account cannot share its plan; with a paid one, sign in again.`);
      },
    );
    await verify(tokens.idToken ?? "", { issuer, audience: clientId, nonce }, dialog.signal);
    if (!String(scope).split(" ").includes(PLAN_SCOPE))
      throw new SuiError("sui was not allowed to use the plan. Sign in again, and allow that on the consent page.");
    return chatGptTokens({ ...tokens, issuer, clientId });
  },
  async refresh({ refresh = "", clientId = "", issuer = openAiIssuer() }) {
    const form = { grant_type: "refresh_token", client_id: clientId, refresh_token: refresh, resource };
    return chatGptTokens((await requestTokens(endpoint(issuer, "oauth/token"), form)).tokens);
  },
  async revoke({ refresh = "", clientId = "", issuer = openAiIssuer() }) {
    const form = { token: refresh, token_type_hint: "refresh_token", client_id: clientId };
    const answer = await fetchJson<Failure>(endpoint(issuer, "oauth/revoke"), { form, timeoutMs: 10_000 });
    if (!answer.ok) throw refusal(answer, "the sign-out");
  },
};
