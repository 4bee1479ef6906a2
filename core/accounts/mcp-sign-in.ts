/** Signing in to an MCP server, and out. The SDK does the discovery, the registration and PKCE. */
import {
  assertSecureTokenEndpoint,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientInformationFull,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/client";
import { Config } from "../config/config.ts";
import { messageOf, SuiError, UsageError } from "../errors.ts";
import { expand, hasOwnKey, loadServers, type Server, serverNamed } from "../extensions/servers.ts";
import { oneLine } from "../util/text.ts";
import { isRemote, viaBrowser } from "./browser.ts";
import type { Dialog } from "./dialog.ts";
import { locked } from "./lock.ts";
import { mcpAccount, mcpLoginId } from "./mcp.ts";
import { fetchUntil, type McpTokens, tokensOf } from "./mcp-oauth.ts";
import { changeOwn, ownFile, ownLogins, saveOwn } from "./own-store.ts";

type Hosted = Pick<Server, "name" | "headers" | "oauth"> & { url: string };

const isAddress = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text);

/** An address stands for a server that only an editor's settings name. */
async function chooseServer(root: string, wanted: string | undefined, dialog: Dialog): Promise<Hosted> {
  if (wanted && isAddress(wanted)) return { name: new URL(wanted).host, url: wanted, headers: {} };
  const servers = loadServers(new Config(root));
  const options = servers.items.flatMap(({ name, url }) => (url ? { value: name, label: name } : []));
  if (!wanted && !(dialog.interactive && options.length))
    throw new UsageError("Name an MCP server that has a url. `sui extensions` lists them.");
  const { url, ...server } = serverNamed(servers, wanted ?? (await dialog.choose("Which server?", options)));
  if (!url) throw new UsageError(`"${server.name}" runs on this machine, so it has no sign-in.`);
  if (hasOwnKey(server.headers))
    throw new UsageError(
      `"${server.name}" has an Authorization header, which is sent in place of a sign-in. Remove it.`,
    );
  return { ...server, url };
}

/** The refusal of a request without a token says where the server's metadata is, and which scopes to ask for. */
async function challengeOf({ url, headers }: Hosted, signal: AbortSignal) {
  const response = await fetchUntil(signal)(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
    redirect: "manual",
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

async function obtainTokens(server: Hosted, listen: boolean, dialog: Dialog): Promise<McpTokens> {
  const { clientId, clientSecret, callbackPort, scopes } = server.oauth ?? {};
  assertSecureTokenEndpoint(server.url);
  const { resourceMetadataUrl, scope } = await challengeOf(server, dialog.signal);
  const options = {
    serverUrl: server.url,
    resourceMetadataUrl,
    scope: [scopes ?? scope].flat().join(" "),
    fetchFn: fetchUntil(dialog.signal),
  };
  /** What the SDK hands over on its way. */
  const held: {
    client?: Partial<OAuthClientInformationFull> & { client_id: string };
    found?: OAuthDiscoveryState;
    tokens?: Omit<McpTokens, "id">;
  } & Partial<Record<"redirect" | "state" | "page" | "verifier" | "resource", string>> = {
    client: clientId ? { client_id: expand(clientId), client_secret: clientSecret && expand(clientSecret) } : undefined,
  };
  const keep = (more: typeof held): void => void Object.assign(held, more);
  const provider = (): OAuthClientProvider => ({
    redirectUrl: held.redirect,
    clientMetadata: {
      client_name: "sui",
      redirect_uris: [held.redirect ?? ""],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    state: () => held.state ?? "",
    clientInformation: () => held.client,
    saveClientInformation: (client) => keep({ client }),
    discoveryState: () => held.found,
    saveDiscoveryState: (found) => keep({ found }),
    codeVerifier: () => held.verifier ?? "",
    saveCodeVerifier: (verifier) => keep({ verifier }),
    tokens: () => undefined,
    saveTokens: (tokens) => keep({ tokens: tokensOf(tokens) }),
    saveResourceUrl: (resource) => keep({ resource }),
    redirectToAuthorization: (page) => keep({ page: assertSecureTokenEndpoint(page).href }),
  });
  const pageFor = async (redirect: string, state: string): Promise<string> => {
    keep({ redirect, state });
    await auth(provider(), options);
    return held.page ?? "";
  };
  // Clients that were registered by hand for other agents name localhost.
  const redirect = callbackPort ? `http://localhost:${callbackPort}/callback` : "http://127.0.0.1:0/callback";
  const { code, query } = await viaBrowser({ redirect, listen, pageFor }, dialog);
  await auth(provider(), { ...options, authorizationCode: code, iss: query.get("iss") ?? undefined });
  const { client, found, tokens, resource } = held;
  if (!tokens) throw new Error("no token came back");
  return {
    ...tokens,
    id: mcpLoginId(server.url),
    user: server.name,
    issuer: found?.authorizationServerUrl,
    metadata: found?.authorizationServerMetadata,
    resource,
    clientId: client?.client_id,
    clientSecret: client?.client_secret,
    clientAuth: client?.token_endpoint_auth_method,
  };
}

/** Returns what to tell the user. */
export async function signInToMcp(
  root: string,
  name: string | undefined,
  dialog: Dialog,
  manual = isRemote(),
): Promise<string> {
  // A damaged file must stop this before the user goes through the browser.
  ownLogins(mcpAccount.name);
  const server = await chooseServer(root, name, dialog);
  const tokens = await obtainTokens(server, !manual, dialog).catch((error) => {
    dialog.signal.throwIfAborted();
    if (error instanceof SuiError) throw error;
    const cure = /registration/i.test(messageOf(error))
      ? "Register a client there and name it in oauth.clientId, or put a token in headers."
      : "Check its url, or put a token in headers.";
    throw new SuiError(`Cannot sign in to "${server.name}" (${oneLine(messageOf(error), 300)}). ${cure}`);
  });
  await saveOwn(mcpAccount.name, tokens);
  return `Signed in to the MCP server "${server.name}".`;
}

/** By its name at the sign-in, if the server is no longer configured. */
export async function signOutOfMcp(root: string, name: string): Promise<string> {
  const url = isAddress(name) ? name : loadServers(new Config(root)).items.find((one) => one.name === name)?.url;
  const store = mcpAccount.name;
  const all = ownLogins(store).map(({ tokens }) => tokens);
  const meant = all.find(({ id }) => url && id === mcpLoginId(url)) ?? all.find(({ user }) => user === name);
  if (!meant) return `sui holds no sign-in for the MCP server "${name}".`;
  await locked(ownFile(store), () => changeOwn(store, (now) => now.filter(({ id }) => id !== meant.id)));
  return `Deleted the sign-in to the MCP server "${name}".`;
}
