/** What sign-ins share: PKCE, the token endpoint, and waiting for a device code to be approved. */
import type { Tokens } from "../../../core/accounts/account.ts";
import { viaBrowser, type Way } from "../../../core/accounts/browser.ts";
import type { Dialog } from "../../../core/accounts/dialog.ts";
import { SuiError } from "../../../core/errors.ts";
import { isFailure, ProviderError } from "../../../core/model/failure.ts";
import { isSendable } from "../../../core/model/key.ts";
import { randomHex } from "../../../core/util/hash.ts";
import { sleep } from "../../../core/util/time.ts";
import { type Answer, fetchJson } from "../http.ts";

export interface Failure {
  error: string | { code?: string };
}

export interface Grant extends Failure {
  access_token: string;
  refresh_token: string;
  id_token: string;
  expires_in: number;
  scope: string;
  earliest_refresh_at: number;
}

/** Only the status and the error's code are repeated, since the rest may quote a token. */
export function refusal({ host, status, body }: Answer<Failure>, what: string): ProviderError {
  const code = typeof body.error === "string" ? body.error : body.error?.code;
  const said = `HTTP ${status}${typeof code === "string" && /^\w{1,40}$/.test(code) ? `, ${code}` : ""}`;
  const kind = status === 408 || status === 429 || status >= 500 ? "transient" : status >= 400 ? "auth" : "invalid";
  return new ProviderError(kind, `${host} refused ${what} (${said})`);
}

export const isToken = (value: unknown): value is string => typeof value === "string" && isSendable(value);

/** Returns the callback's query, and the fields that redeem its code. */
export async function authorize(
  { url, params, ...way }: Way & { url: string; params: Record<string, string> },
  dialog: Dialog,
): Promise<{ query: URLSearchParams; form: Record<string, string> }> {
  const code_verifier = randomHex(48);
  const proof = {
    code_challenge: Bun.CryptoHasher.hash("sha256", code_verifier, "base64url"),
    code_challenge_method: "S256",
  };
  const pageFor = async (redirect_uri: string, state: string): Promise<string> =>
    `${url}?${new URLSearchParams({ response_type: "code", ...params, redirect_uri, state, ...proof })}`;
  const { code, query, redirect } = await viaBrowser({ ...way, pageFor }, dialog);
  return { query, form: { grant_type: "authorization_code", code, code_verifier, redirect_uri: redirect } };
}

export async function requestTokens(
  url: string,
  form: Record<string, string>,
  signal?: AbortSignal,
): Promise<{ tokens: Omit<Tokens, "id">; scope?: string }> {
  const answer = await fetchJson<Grant>(url, { form, signal });
  const { access_token, refresh_token, id_token, expires_in, earliest_refresh_at, scope } = answer.body;
  if (!answer.ok || !isToken(access_token)) throw refusal(answer, form.refresh_token ? "the refresh" : "the sign-in");
  const tokens = {
    access: access_token,
    refresh: isToken(refresh_token) ? refresh_token : undefined,
    idToken: isToken(id_token) ? id_token : undefined,
    expires: Number(expires_in) > 0 ? Date.now() + Number(expires_in) * 1000 : undefined,
    notBefore: Number(earliest_refresh_at) * 1000 || undefined,
  };
  return { tokens, scope };
}

/** `slower` is the new interval in seconds, if the service names one. */
export type Poll<T> = { value: T } | { pending: true } | { slower: number | undefined };

export const codeExpired = (): SuiError => new SuiError("The code expired before it was approved. Sign in again.");

export async function pollDevice<T>(
  { interval, lifetime, signal }: { interval: unknown; lifetime: unknown; signal: AbortSignal },
  poll: () => Promise<Poll<T>>,
): Promise<T> {
  let seconds = Number(interval) > 0 ? Number(interval) : 5;
  for (const deadline = Date.now() + (Number(lifetime) || 900) * 1000; Date.now() < deadline; ) {
    await sleep(seconds * 1000, signal);
    signal.throwIfAborted();
    // A network hiccup must not void a code that the user is typing.
    const result = await poll().catch((error): Poll<T> => {
      if (isFailure(error, "transient", "unreachable")) return { pending: true };
      throw error;
    });
    if ("value" in result) return result.value;
    if ("slower" in result) seconds = Number(result.slower) > seconds ? Number(result.slower) : seconds + 5;
  }
  throw codeExpired();
}
