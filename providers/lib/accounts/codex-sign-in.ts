/** The sign-in of OpenAI's Codex client. */
import { type Authority, address } from "../../../core/accounts/account.ts";
import { chatGptTokens } from "../../../core/accounts/claims.ts";
import type { Dialog } from "../../../core/accounts/dialog.ts";
import { SuiError } from "../../../core/errors.ts";
import { fetchJson } from "../http.ts";
import { authorize, type Failure, isToken, type Poll, pollDevice, refusal, requestTokens } from "./oauth.ts";

const client_id = "app_EMoamEEZ73f0CkXaXp7hrann";

export const openAiIssuer = (): string => address("OPENAI_LOGIN", "https://auth.openai.com");

type Form = Record<string, string>;
type Started = Failure & Record<"device_auth_id" | "user_code" | "usercode" | "interval", string>;
type Approved = Failure & Record<"authorization_code" | "code_verifier", string>;

async function byDeviceCode(issuer: string, dialog: Dialog): Promise<Form> {
  const { signal } = dialog;
  const started = await fetchJson<Started>(`${issuer}/api/accounts/deviceauth/usercode`, {
    json: { client_id },
    signal,
  });
  if (started.status === 404)
    throw new SuiError("Sign-in by device code is turned off. Paste the address back instead: --manual.");
  const { device_auth_id, usercode, user_code = usercode, interval } = started.body;
  if (!started.ok || !isToken(user_code)) throw refusal(started, "a device code");
  dialog.visit({ text: "Enter the code at", url: `${issuer}/codex/device`, code: user_code });
  return pollDevice({ interval, lifetime: 900, signal }, async (): Promise<Poll<Form>> => {
    const json = { device_auth_id, user_code };
    const answer = await fetchJson<Approved>(`${issuer}/api/accounts/deviceauth/token`, { json, signal });
    const { authorization_code: code, code_verifier, error } = answer.body;
    if (answer.status === 429 || (Object(error).code ?? error) === "slow_down") return { slower: undefined };
    if (answer.status === 403 || answer.status === 404) return { pending: true };
    if (!answer.ok || !code || !code_verifier) throw refusal(answer, "the device code");
    return {
      value: { grant_type: "authorization_code", code, code_verifier, redirect_uri: `${issuer}/deviceauth/callback` },
    };
  });
}

async function byBrowser(issuer: string, listen: boolean, dialog: Dialog): Promise<Form> {
  const params = {
    client_id,
    scope: "openid profile email offline_access",
    id_token_add_organizations: "true",
    codex_cli_simplified_flow: "true",
    originator: "sui",
  };
  const redirect = address("CODEX_CALLBACK", "http://localhost:1455/auth/callback");
  return (await authorize({ url: `${issuer}/oauth/authorize`, params, redirect, listen }, dialog)).form;
}

export const authority: Authority = {
  methods: ["browser", "manual", "device"],
  async signIn(method, dialog) {
    const issuer = openAiIssuer();
    const form = await (method === "device"
      ? byDeviceCode(issuer, dialog)
      : byBrowser(issuer, method === "browser", dialog));
    const { tokens } = await requestTokens(`${issuer}/oauth/token`, { ...form, client_id }, dialog.signal);
    const named = chatGptTokens({ ...tokens, issuer });
    if (!named.workspace) throw new SuiError("That login has no ChatGPT account. Sign in with one that has a plan.");
    return named;
  },
  async refresh({ refresh = "", workspace, issuer = openAiIssuer() }) {
    const form = { grant_type: "refresh_token", client_id, refresh_token: refresh };
    return chatGptTokens({ ...(await requestTokens(`${issuer}/oauth/token`, form)).tokens, workspace });
  },
  async revoke({ refresh, issuer = openAiIssuer() }) {
    const json = { token: refresh, token_type_hint: "refresh_token", client_id };
    const answer = await fetchJson<Failure>(`${issuer}/oauth/revoke`, { json, timeoutMs: 10_000 });
    if (!answer.ok) throw refusal(answer, "the sign-out");
  },
};
