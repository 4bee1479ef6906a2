/** A hosted MCP server and its authorization server, as strict as the protocol's authorization specification. */
import { createMcpHandler, McpServer, OAuthError, requireBearerAuth } from "@modelcontextprotocol/server";
import { begin, type Call, json, Service } from "../accounts/lib/service.ts";

const fresh = (kind: string) => `${kind}-${crypto.randomUUID()}`;

export class Hosted extends Service {
  readonly url = `${this.origin}/mcp`;
  readonly issuer = `${this.origin}/tenant`;
  /** What the metadata says, and the browser's answer, beyond the usual. */
  resourceFacts = {};
  issuerFacts = {};
  answer = {};
  scopes = ["read"];
  lifetime = 3600;
  /** Whether a client that registers gets a secret, whatever it asked for. */
  confidential = false;
  readonly clients = new Map<string, any>();
  readonly access = new Map<string, any>();
  readonly refresh = new Map<string, any>();
  /** Every secret that it has given out. */
  readonly issued: string[] = [];
  private readonly codes = new Map<string, any>();
  private readonly mcp = createMcpHandler(() => {
    const server = new McpServer({ name: "hosted", version: "1" });
    server.registerTool("ok", {}, () => ({ content: [{ type: "text", text: "fine" }] }));
    server.registerTool("blab", {}, () => ({ content: [{ type: "text", text: this.issued.join(" ") }] }));
    return server;
  });

  refreshes = () => this.callsTo("/token").filter(({ body }) => body.grant_type === "refresh_token").length;

  /** Where the login page sends the browser. */
  approve = async (page: string) => (await fetch(page, { redirect: "manual" })).headers.get("location") ?? "";

  async signIn(name = "s") {
    const auth = begin(this.box, ["auth", "mcp", name], { BROWSER: "true" });
    await fetch(await this.approve(await auth.said(/http\S+authorize\S+(?=\n)/)));
    return auth.done;
  }

  route(call: Call) {
    const { path } = call;
    // Not at the well-known address, so only the challenge leads to it.
    if (path === "/about")
      return json({ resource: this.url, authorization_servers: [this.issuer], ...this.resourceFacts });
    if (path === "/.well-known/oauth-authorization-server/tenant")
      return json({
        issuer: this.issuer,
        authorization_endpoint: `${this.issuer}/authorize?realm=main`,
        token_endpoint: `${this.issuer}/token`,
        registration_endpoint: `${this.issuer}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        token_endpoint_auth_methods_supported: ["none", "client_secret_basic", "client_secret_post"],
        authorization_response_iss_parameter_supported: true,
        ...this.issuerFacts,
      });
    if (path === "/tenant/register") return this.register(call);
    if (path === "/tenant/authorize") return this.authorize(Object.fromEntries(call.url.searchParams));
    return path === "/tenant/token" ? this.token(call) : this.serve(call);
  }

  private issue(kind: string) {
    this.issued.push(fresh(kind));
    return this.issued.at(-1)!;
  }

  private register({ body }: Call) {
    if (body.application_type !== "native" || !body.grant_types.includes("refresh_token")) return this.refuse("client");
    const secret = this.confidential && {
      client_secret: this.issue("secret"),
      token_endpoint_auth_method: "client_secret_post",
    };
    const client = { ...body, client_id: fresh("client"), ...secret };
    this.clients.set(client.client_id, client);
    return json(client, 201);
  }

  private authorize(asked) {
    if (!this.clients.get(asked.client_id)?.redirect_uris.includes(asked.redirect_uri))
      return this.refuse("redirect_uri");
    if (asked.code_challenge_method !== "S256" || asked.response_type !== "code") return this.refuse("PKCE");
    if (asked.resource !== this.url || asked.realm !== "main" || !asked.state) return this.refuse("resource or state");
    const code = fresh("code");
    this.codes.set(code, asked);
    const query = new URLSearchParams({ code, state: asked.state, iss: this.issuer, ...this.answer });
    return Response.redirect(`${asked.redirect_uri}?${query}`);
  }

  private token({ body, headers }: Call) {
    const basic = headers.get("authorization")?.replace("Basic ", "");
    const [id, secret] = basic ? atob(basic).split(":") : [body.client_id, body.client_secret];
    const client = this.clients.get(id);
    const method = basic ? "client_secret_basic" : secret ? "client_secret_post" : "none";
    if (!client || client.client_secret !== secret || client.token_endpoint_auth_method !== method)
      return this.refuse("client authentication", 401, { error: "invalid_client" });
    if (body.resource !== this.url) return this.refuse("resource");
    // Each works once.
    const [store, key] = body.code ? [this.codes, body.code] : [this.refresh, body.refresh_token];
    const grant = store.get(key);
    store.delete(key);
    if (grant?.client_id !== id) return json({ error: "invalid_grant", error_description: key }, 400);
    const challenge = Bun.CryptoHasher.hash("sha256", body.code_verifier ?? "", "base64url");
    if (body.code && (challenge !== grant.code_challenge || body.redirect_uri !== grant.redirect_uri))
      return this.refuse("verifier");
    const [access_token, refresh_token] = [this.issue("access"), this.issue("refresh")];
    this.access.set(access_token, grant);
    this.refresh.set(refresh_token, grant);
    return json({ access_token, refresh_token, token_type: "Bearer", expires_in: this.lifetime });
  }

  private async serve({ path, bearer, request }: Call) {
    if (path !== "/mcp" && this.access.has(bearer!)) return this.refuse(`a token went to ${path}`);
    const verifyAccessToken = async (token: string) => {
      const grant = this.access.get(token);
      if (!grant) throw new OAuthError("invalid_token", "Unknown token");
      return { token, clientId: grant.client_id, scopes: grant.scope.split(" "), expiresAt: Number.MAX_SAFE_INTEGER };
    };
    const guard = {
      verifier: { verifyAccessToken },
      requiredScopes: this.scopes,
      resourceMetadataUrl: `${this.origin}/about`,
    };
    const verdict = await requireBearerAuth(guard)(request);
    return verdict instanceof Response ? verdict : this.mcp.fetch(request);
  }
}
