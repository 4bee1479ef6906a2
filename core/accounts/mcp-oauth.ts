/** The tokens of an MCP server's authorization server, through the protocol's own SDK. */
import {
  type AuthorizationServerMetadata,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import { ProviderError } from "../model/failure.ts";
import { routeTo } from "../util/proxy.ts";
import type { Authority, Tokens } from "./account.ts";

const TIMEOUT_MS = 30_000;
const PASSING = ["server_error", "temporarily_unavailable", "too_many_requests"];

/** What was discovered at the sign-in is kept, so that the server cannot send the refresh token elsewhere later. */
export interface McpTokens extends Tokens {
  metadata?: AuthorizationServerMetadata;
  resource?: string;
  /** How the client proves itself at the token endpoint. */
  clientAuth?: string;
}

export const fetchUntil =
  (...signals: AbortSignal[]) =>
  (url: string | URL, init?: RequestInit): Promise<Response> =>
    fetch(url, { ...init, ...routeTo(url), signal: AbortSignal.any([...signals, AbortSignal.timeout(TIMEOUT_MS)]) });

export function tokensOf({ access_token, refresh_token, expires_in }: OAuthTokens): Omit<Tokens, "id"> {
  const after = (share: number): number | undefined =>
    expires_in ? Date.now() + expires_in * 1000 * share : undefined;
  // Some last only minutes, and would be due for a refresh from the start.
  return { access: access_token, refresh: refresh_token, expires: after(1), notBefore: after(0.5) };
}

export const authority: Authority = {
  methods: ["browser", "manual"],
  async refresh({ refresh = "", issuer = "", clientId = "", clientSecret, clientAuth, metadata, resource }: McpTokens) {
    const clientInformation = {
      client_id: clientId,
      client_secret: clientSecret,
      token_endpoint_auth_method: clientAuth,
    };
    const request = { metadata, clientInformation, refreshToken: refresh, resource, fetchFn: fetchUntil() };
    try {
      return tokensOf(await refreshAuthorization(issuer, request));
    } catch (error) {
      // The error's own words may quote a token.
      const { host } = new URL(issuer);
      if (error instanceof OAuthError && !PASSING.includes(error.code))
        throw new ProviderError("auth", `${host} refused the refresh`);
      throw new ProviderError("transient", `${host} did not refresh the sign-in. Try again later`);
    }
  },
};
