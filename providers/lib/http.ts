/** JSON calls beside the wires: sign-ins and catalogues. */
import { ProviderError } from "../../core/model/failure.ts";
import { routeTo } from "../../core/util/proxy.ts";
import { parseJson } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import { version } from "../../package.json";
import { unreachable } from "./failures.ts";

export const USER_AGENT = `sui/${version}`;

const MAX_BYTES = 32 << 20;

export interface Call {
  /** Either makes it a POST. */
  json?: object;
  form?: Record<string, string>;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface Answer<Body> {
  host: string;
  ok: boolean;
  status: number;
  headers: Headers;
  /** Empty if it was not JSON. Nothing has checked its fields. */
  body: Partial<Body>;
}

/** A body, or its start if it is longer than `maxBytes`. */
export async function readUpTo(response: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    chunks.push(chunk);
    if (bytes >= maxBytes) break;
  }
  return Buffer.concat(chunks, Math.min(bytes, maxBytes));
}

async function jsonOf(response: Response, host: string): Promise<object> {
  const bytes = await readUpTo(response, MAX_BYTES + 1);
  if (bytes.length > MAX_BYTES) throw new ProviderError("invalid", `${host} sent over ${MAX_BYTES >> 20} MiB`);
  return Object(parseJson(new TextDecoder().decode(bytes)));
}

/** Never follows a redirect, which would carry credentials to another address. */
export async function fetchJson<Body>(url: string, call: Call = {}): Promise<Answer<Body>> {
  const { json, form, signal, timeoutMs = 30_000 } = call;
  const host = URL.parse(url)?.host ?? url;
  const type = json ? "application/json" : form && "application/x-www-form-urlencoded";
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, {
      method: type ? "POST" : "GET",
      headers: {
        accept: "application/json",
        "user-agent": USER_AGENT,
        ...(type && { "content-type": type }),
        ...call.headers,
      },
      body: json ? JSON.stringify(json) : form && String(new URLSearchParams(form)),
      redirect: "manual",
      ...routeTo(url),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    const { ok, status, headers } = response;
    return { host, ok, status, headers, body: await jsonOf(response, host) };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ProviderError) throw error;
    throw unreachable(host, timeout.aborted ? `no answer in ${duration(timeoutMs)}` : error);
  }
}
