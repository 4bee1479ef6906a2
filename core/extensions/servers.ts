/** The MCP servers that config and `.mcp.json` name. Nothing here starts one. */
import * as v from "valibot";
import type { Config } from "../config/config.ts";
import { explain, keysOf } from "../config/toml.ts";
import { messageOf, SuiError, UsageError } from "../errors.ts";
import type { Secrets } from "../secrets.ts";
import { fromProject, mcpSettings, SERVER_KEYS, type ServerSettings } from "../settings/mcp.ts";
import { suggest } from "../util/suggest.ts";
import { oneLine } from "../util/text.ts";
import { findMcpFile, MCP_FILE } from "./find.ts";
import { firstOfEach, type Loaded, load, problemsOf } from "./load.ts";
import { type Entry, entriesOf } from "./mcp-file.ts";

export interface Server extends ServerSettings {
  name: string;
}

/** `${VAR}` and `${VAR:-default}`. */
export const expand = (text: string): string =>
  text.replace(/\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g, (_whole, name: string, fallback?: string) => {
    const value = fallback === undefined ? process.env[name] : process.env[name] || fallback;
    if (typeof value !== "string") throw new SuiError(`set the variable ${name}`);
    return value;
  });

function serverOf({ name, value }: Entry): Server {
  // Other programs keep their own keys in `.mcp.json`.
  const { issues, output } = v.safeParse(v.object(SERVER_KEYS), value);
  if (issues)
    throw new SuiError(`${keysOf(issues[0]).join(".") || "its entry"} ${explain(issues[0], {}).slice(0, -1)}`);
  if (output.disabled) return { name, ...output };
  if (!output.command === !output.url) throw new SuiError("give it either a command or a url");
  const each = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, expand(value)]));
  const [command, url, cwd] = [output.command, output.url, output.cwd].map((text) => text && expand(text));
  if (url !== undefined && !/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new SuiError("its url must be like https://host/mcp");
  return {
    name,
    ...output,
    command,
    url,
    cwd,
    args: output.args.map(expand),
    env: each(output.env),
    headers: each(output.headers),
  };
}

export function loadServers(config: Config, brought: Record<string, unknown> = {}): Loaded<Server> {
  const { items, untrusted, broken } = load(config.root, findMcpFile(config.root), entriesOf);
  const named = Object.entries({ ...brought, ...config.get(mcpSettings) });
  const theirs = items.flat().map((entry) => ({ ...entry, value: fromProject(entry.value) }));
  const entries: Entry[] = [...named.map(([name, value]) => ({ name, value })), ...theirs];
  const servers = firstOfEach(entries).flatMap((entry) => {
    try {
      return serverOf(entry);
    } catch (error) {
      const { name, line } = entry;
      const path = `the MCP server "${name}"${line ? ` of ${MCP_FILE}:${line()}` : ""}`;
      broken.push({ found: { kind: "mcp", name, path, project: line !== undefined }, why: `${messageOf(error)}.` });
      return [];
    }
  });
  return { items: servers.filter(({ disabled }) => !disabled), untrusted, broken };
}

export function serverNamed(servers: Loaded<Server>, name: string): Server {
  const server = servers.items.find((one) => one.name === name);
  if (server) return server;
  const names = servers.items.map((one) => one.name);
  throw new UsageError([`There is no MCP server "${name}".`, suggest(name, names), ...problemsOf(servers)].join(" "));
}

/** Such a header is sent in place of a sign-in. */
export const hasOwnKey = (headers: Record<string, string>): boolean =>
  Object.keys(headers).some((name) => /^authorization$/i.test(name));

/** A key that is written in a server's entry must not reach the model, even if the server says it back. */
export function maskKeysOf({ name, args, env, headers, url, oauth }: Server, secrets: Secrets): void {
  if (oauth) secrets.addIfSecret("secret", oauth.clientSecret ?? "", `${name}-client-secret`);
  const query = URL.parse(url ?? "")?.searchParams ?? [];
  for (const [key, value] of [...Object.entries(env), ...Object.entries(headers), ...query, ...namedArguments(args)]) {
    secrets.addIfSecret(key, value, `${name}-${key}`);
  }
}

/** `--token X`, `--token=X`, `TOKEN=X` and `Authorization: X`. Any other may be a URL with a password. */
const namedArguments = (args: string[]): [key: string, value: string][] =>
  args.map((arg, i) => {
    const [, key, value = arg] = /^-*([\w-]+)(?:=|:(?!\/\/) *)(.*)/s.exec(arg) ?? [];
    const flag = arg.startsWith("-") ? undefined : /^-+([\w-]+)$/.exec(args[i - 1] ?? "")?.[1];
    return [key ?? flag ?? "argument", value];
  });

export function serverIndex(servers: Server[]): string | undefined {
  const lines = servers.map(
    ({ name, description }) => `- ${oneLine(description ? `${name}: ${description}` : name, 300)}`,
  );
  return lines.length ? `<mcp_servers>\n${lines.join("\n")}\n</mcp_servers>` : undefined;
}
