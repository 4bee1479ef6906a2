/** Requests to a server that the user has signed in to. */

import type { FetchLike } from "@modelcontextprotocol/client";
import { findLogin } from "../../../core/accounts/logins.ts";
import { mcpAccount, mcpLoginId } from "../../../core/accounts/mcp.ts";
import { TokenRefused, withTokens } from "../../../core/accounts/refresh.ts";
import { ProviderError } from "../../../core/model/failure.ts";
import type { Secrets } from "../../../core/secrets.ts";
import { plainFetch } from "./http.ts";

/** The store is read for each request, so a sign-in or a refresh by another process counts at once. */
export const signedFetch =
  (url: string, secrets: Secrets): FetchLike =>
  async (input, init) => {
    const account = mcpLoginId(url);
    if (new URL(input).origin !== new URL(url).origin || !findLogin(mcpAccount, account))
      return plainFetch(input, init);
    const signal = init?.signal ?? new AbortController().signal;
    return withTokens(mcpAccount, { profile: { account }, secrets, signal }, async ({ access }) => {
      const headers = new Headers(init?.headers);
      headers.set("authorization", `Bearer ${access}`);
      const response = await plainFetch(input, { ...init, headers });
      if (response.status !== 401) return response;
      await response.body?.cancel();
      throw new TokenRefused(mcpAccount);
    }).catch((error) => {
      if (error instanceof ProviderError && error.kind === "auth") return new Response(null, { status: 401 });
      throw error;
    });
  };
