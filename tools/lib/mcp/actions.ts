/** What the `mcp` tool does. */
import type { Client, RequestOptions, Tool } from "@modelcontextprotocol/client";
import type { Agent } from "../../../core/agent/agent.ts";
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import { warnOnce } from "../../../core/extensions/load.ts";
import { hasOwnKey, loadServers, maskKeysOf, type Server, serverNamed } from "../../../core/extensions/servers.ts";
import type { Access } from "../../../core/gate/access.ts";
import { masksIn } from "../../../core/secrets.ts";
import { suggest } from "../../../core/util/suggest.ts";
import { byteLength, oneLine, plural, shellQuote } from "../../../core/util/text.ts";
import { toResult } from "./content.ts";

interface McpCall {
  action: "list" | "call" | "read";
  server: string;
  name?: string;
  args?: Record<string, unknown>;
}

/** A longer list leaves out the schemas, which are then asked for one by one. */
const FULL_LIST_BYTES = 12_000;
const LISTED_RESOURCES = 30;

const serverOf = ({ run }: Agent, name: string): Server =>
  serverNamed(loadServers(run.refreshConfig(), run.options.servers), name);

/** A subject becomes the pattern of a rule, where `*` must stay a letter and `/` must not dodge a wildcard. */
const escaped = (text: string, unsafe: RegExp): string =>
  text.replace(unsafe, (found) => `%${Buffer.from(found).toHex()}`);

export function mcpAccess({ action, server, name, args }: McpCall, agent: Agent): Access[] {
  serverOf(agent, server);
  if (action !== "list" && !name) throw new SuiError(`${action} needs a name. Use action list to see them.`);
  const [mask] = masksIn(JSON.stringify(args ?? {}));
  if (mask) throw new SuiError(`${mask} only stands for a secret that you cannot see, so a call cannot use it.`);
  const part = action === "call" ? escaped(name ?? "", /[^\w.-]/gu) : `(${action})`;
  const details = {
    list: "Start it, and list what it offers.",
    read: `Read ${name}`,
    call: JSON.stringify(args ?? {}, null, 2),
  };
  return [{ kind: "external", subject: `${escaped(server, /[^\w-]/gu)}.${part}`, detail: details[action] }];
}

function describe({ name, description = "", inputSchema }: Tool): string {
  const { $schema, type, ...schema } = inputSchema;
  return `${name}: ${description.trim()}\n  args: ${JSON.stringify(schema)}`;
}

async function list(client: Client, options: RequestOptions, name: string | undefined): Promise<ToolResult> {
  const { tools } = await client.listTools(undefined, options);
  if (name) {
    const tool = tools.find((one) => one.name === name);
    if (tool) return { text: describe(tool) };
    const names = tools.map((one) => one.name);
    return { status: "error", text: `There is no tool "${name}". ${suggest(name, names)}` };
  }
  const full = tools.map(describe).join("\n");
  const brief = tools.map((tool) => `${tool.name}: ${oneLine(tool.description ?? "", 120)}`);
  const resources = client.getServerCapabilities()?.resources
    ? await client.listResources(undefined, options).then(
        (page) => page.resources.map(({ uri, name }) => `${uri} (${name})`),
        (error) => [`[They could not be listed: ${error}]`],
      )
    : [];
  const more = resources.length - LISTED_RESOURCES;
  const parts = [
    byteLength(full) <= FULL_LIST_BYTES
      ? full || "It has no tools."
      : `${brief.join("\n")}\n[Arguments are left out: list with a name gives them.]`,
    resources.length &&
      `Resources, for read:\n${resources.slice(0, LISTED_RESOURCES).join("\n")}${more > 0 ? `\n[${more} more]` : ""}`,
    client.getInstructions() && `The server says: ${oneLine(client.getInstructions() ?? "", 2000)}`,
  ];
  return { text: parts.filter(Boolean).join("\n\n"), details: { summary: plural(tools.length, "tool") } };
}

function signInCure({ name, headers }: Server, { run }: Agent): string {
  // `sui auth` cannot see the servers that an editor brings, and an address may hold a key.
  const command = run.options.servers?.[name]
    ? "`sui auth mcp URL`, with the server's address"
    : `\`sui auth mcp ${/^[\w.-]+$/.test(name) ? name : shellQuote(name)}\``;
  return hasOwnKey(headers)
    ? `Correct its Authorization header, or remove that and run ${command}`
    : `To sign in, run ${command}`;
}

export async function runMcp(
  { action, server, name = "", args = {} }: McpCall,
  { agent, signal, progress }: ToolContext,
): Promise<ToolResult> {
  const named = serverOf(agent, server);
  const endpoint = {
    ...named,
    signsIn: !hasOwnKey(named.headers),
    sandboxed: named.sandboxed && agent.gate.programMode === "auto",
  };
  maskKeysOf(endpoint, agent.run.secrets);
  // The SDK is heavy, and a call that is refused need not pay for it.
  const { refusalStatus, withServer } = await import("./connection.ts");
  return withServer<ToolResult>(agent, `The MCP server "${server}"`, endpoint, signal, async (client, options) => {
    if (action === "list") return list(client, options, name);
    if (action === "read") {
      const { contents } = await client.readResource({ uri: name }, options);
      return toResult(contents.map((resource) => ({ type: "resource", resource })));
    }
    const {
      content = [],
      structuredContent,
      isError,
    } = await client.callTool(
      { name, arguments: args },
      { ...options, onprogress: (step) => progress(step.message ?? `${step.progress} of ${step.total ?? "?"}`) },
    );
    const result = await toResult(content);
    return {
      ...result,
      text: result.text || (JSON.stringify(structuredContent) ?? ""),
      status: isError ? "error" : "ok",
    };
  }).catch((error: Error) => {
    if (refusalStatus(error) !== 401) throw error;
    const cure = signInCure(named, agent);
    // The model may not pass it on.
    warnOnce(agent.run, [`${error.message}. ${cure}.`]);
    error.message += `. ${cure}. Only the user can do that.`;
    throw error;
  });
}
