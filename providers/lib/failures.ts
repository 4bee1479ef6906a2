/** Sorts what servers say when they refuse, so that only what can succeed is tried again. */
import { codeOf, messageOf } from "../../core/errors.ts";
import { type FailureKind, ProviderError } from "../../core/model/failure.ts";
import type { Profile } from "../../core/model/profile.ts";
import { proxyVariable } from "../../core/util/proxy.ts";
import { oneLine } from "../../core/util/text.ts";

export interface Refusal {
  /** Absent for an error inside a stream that began with 200. */
  status?: number;
  /** Parsed JSON or plain text. */
  body: unknown;
  headers?: Headers;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** The request can never be served at its size, whatever the status: throttling by the minute included. */
const TOO_LARGE = /request.too.large|decoded body exceeds/i;
const OVERFLOW = anyOf(
  /context.(?:length|window|size).exceeded|exceed_context_size|max_prompt_tokens_exceeded/,
  /maximum (?:context|prompt|allowed input|model) length/,
  /(?:exceeds?|(?:longer|greater) than) (?:the )?(?:available |model's )?context/,
  /(?:prompt|input) (?:is )?too long|(?:input|prompt) token count.{0,40}exceeds/,
  /context window exceeds|exceeded model token limit|reduce the length of the messages|range of input length/,
);
const QUOTA = anyOf(
  /insufficient.(?:quota|balance|credits)|billing.(?:hard_limit|error|not_active)|credit balance/,
  /usage.?limit|usage_not_included|budget.exceeded|out of budget|key limit exceeded/,
  // Gemini's, for a model that the free tier lacks and for a day's allowance.
  /limit: 0\b|RequestsPerDay/,
);
const STALE = anyOf(
  /bound to a different conversation|invalid `?signature`? in `?thinking/,
  /invalid_encrypted_content|encrypted content.{0,120}could not be/,
  /(?:corrupted|invalid) thought.signature|thought.signature is not valid/,
);
const AUTH = /authentication_error|permission_error|invalid_api_key|API key not valid|pass a valid API key/i;
const INVALID = /invalid_(?:request|prompt|argument)|image_|_image|not_found|_policy|data_residency/i;
/** llama.cpp answers 500 to what it was not started for. */
const UNFIT = /requires --jinja|Jinja Exception|input is not supported/;

/** No response at all. */
export function unreachable(host: string, cause: unknown): ProviderError {
  const why = codeOf(cause) ?? messageOf(cause);
  if (/SELF_SIGNED|UNABLE_TO_(?:GET_ISSUER|VERIFY)/.test(why)) {
    const cure = "If its issuer is one that you trust, name that certificate's PEM file in NODE_EXTRA_CA_CERTS.";
    return new ProviderError("invalid", `The certificate of ${host} is not trusted (${why}). ${cure}`);
  }
  const proxy = proxyVariable(`https://${host}`);
  const message = `Cannot reach ${host} (${why}${proxy ? `, with a proxy in ${proxy}` : ""})`;
  // A connection that was accepted and then dropped has a server behind it.
  return new ProviderError(why === "ECONNRESET" ? "transient" : "unreachable", message);
}

// biome-ignore lint/suspicious/noExplicitAny: every server has its own shape
function partsOf(body: any): { code: string; message: string; details: string; status?: number } {
  const outer = Array.isArray(body) ? body[0] : body;
  const error = outer?.error ?? outer;
  const text = (value: unknown): string => (typeof value === "string" ? value : value ? JSON.stringify(value) : "");
  const said = typeof error === "string" ? error : text(error?.message ?? error?.detail ?? outer?.message);
  const names = [error?.code, error?.type, error?.status].filter(
    (name) => typeof name === "string" && name !== "error",
  );
  return {
    code: oneLine([...new Set(names)].join(", "), 200),
    message: [/^\s*</.test(said) ? "a web page" : said, text(error?.metadata?.raw)].filter(Boolean).join(": "),
    details: text(error?.details),
    status: typeof error?.code === "number" && error.code >= 400 && error.code < 600 ? error.code : undefined,
  };
}

function kindOf(status: number | undefined, said: string, headers: Headers | undefined): FailureKind {
  if (status === 402 || QUOTA.test(said)) return "quota";
  if (status === 413 || TOO_LARGE.test(said) || (status !== 429 && OVERFLOW.test(said))) return "overflow";
  if (STALE.test(said)) return "stale_reasoning";
  if (UNFIT.test(said)) return "invalid";
  if (status === 401 || status === 403 || AUTH.test(said)) return "auth";
  const told = headers?.get("x-should-retry");
  if (status !== undefined && told) return told === "true" ? "transient" : "invalid";
  if (status === undefined) return INVALID.test(said) ? "invalid" : "transient";
  return status >= 500 || [408, 409, 429].includes(status) ? "transient" : "invalid";
}

/** Gemini, and any error inside a stream, can say it only in words. */
function retryAfterMs(headers: Headers | undefined, said: string): number | undefined {
  const after = headers?.get("retry-after") ?? /(?:try again|retry) in ([\d.]+) ?s/i.exec(said)?.[1] ?? "";
  const afterMs = /[a-z]/i.test(after) ? Date.parse(after) - Date.now() : Number(after) * 1000;
  return [Number(headers?.get("retry-after-ms")), afterMs].map(Math.ceil).find((ms) => ms > 0 && Number.isFinite(ms));
}

/** What a server says about a key often quotes part of it. */
const withoutKeys = (message: string): string =>
  oneLine(message, 400).replace(/\S*(?:[*…]|\.{3})\S*|(?=[\w-]*\d)[\w-]{12,}/g, "…");

export function failureOf({ status, body, headers }: Refusal, profile: Profile): ProviderError {
  const { code, message, details, status: inner } = partsOf(body);
  const kind = kindOf(status ?? inner, `${code} ${oneLine(message, 4000)} ${oneLine(details, 4000)}`, headers);
  const label = [status && `HTTP ${status}`, code].filter(Boolean).join(", ") || "an error in the stream";
  const where = `profile "${profile.name}"`;
  if (kind === "auth") {
    // A 403 has many causes, such as the region or terms to accept, which only its text tells apart.
    const why = status === 403 && message ? `: ${withoutKeys(message)}` : "";
    const key = profile.key_env ? `the key in ${profile.key_env} (${where})` : `the credentials of ${where}`;
    return new ProviderError(
      kind,
      `${profile.host} refused access (${label}${why}). Check ${key}, and that the account may use ${profile.model}.`,
    );
  }
  const said = `${profile.host} answered ${label}${message ? `: ${oneLine(message, 2000).replace(/\.$/, "")}` : ""}`;
  if (kind === "quota")
    return new ProviderError(kind, `Out of quota or credit; add some, or use another profile. ${said}.`);
  const moved = status !== undefined && status >= 300 && status < 400;
  const cure = moved
    ? `. A redirect is not followed with a key: correct base_url in ${where}.`
    : status === 404
      ? `. Check model and base_url in ${where}.`
      : "";
  return new ProviderError(kind, said + cure, retryAfterMs(headers, said));
}
