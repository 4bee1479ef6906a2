/** Sign-ins to MCP servers. They share one store, in which each server is an account. */
import { sha256 } from "../util/hash.ts";
import type { Account } from "./account.ts";

export const mcpAccount: Account = {
  name: "mcp",
  authority: async () => (await import("./mcp-oauth.ts")).authority,
};

/** A token is for one address, whatever a project calls it. Hashed, since an address may hold a key. */
export const mcpLoginId = (url: string): string => sha256(new URL(url).href);
