import * as v from "valibot";
import { count, defineSettings, oneOf, seconds, word } from "../config/settings.ts";

const strings = v.optional(v.record(v.string(), v.string()), {});

/** For a server that registers no client by itself. The keys are those of other agents' `.mcp.json`. */
const OAUTH_KEYS = {
  clientId: v.optional(word()),
  clientSecret: v.optional(v.string()),
  callbackPort: v.optional(v.pipe(v.unknown(), v.transform(Number), count(), v.maxValue(65_535))),
  scopes: v.optional(v.union([v.string(), v.array(v.string())])),
};

/** The keys of a server, here and in `.mcp.json`. */
export const SERVER_KEYS = {
  type: v.optional(oneOf(["stdio", "http", "streamable-http", "sse"])),
  command: v.optional(word()),
  args: v.optional(v.array(v.string()), []),
  env: strings,
  cwd: v.optional(word()),
  url: v.optional(word()),
  headers: strings,
  oauth: v.optional(
    // Some agents turn it on or off with a boolean.
    v.pipe(
      v.unknown(),
      v.transform((given) => (given && given !== true ? given : {})),
      v.object(OAUTH_KEYS),
    ),
  ),
  /** Tells the model what the server is for. */
  description: v.optional(v.string()),
  timeout_seconds: v.optional(seconds(86_400), 120),
  /** In mode auto. The default is true for a project's server, whose code the model may have changed. */
  sandboxed: v.optional(v.boolean()),
  disabled: v.optional(v.boolean(), false),
};

const server = v.strictObject({ ...SERVER_KEYS, oauth: v.optional(v.strictObject(OAUTH_KEYS)) });

export type ServerSettings = v.InferOutput<typeof server>;

export const mcpSettings = defineSettings("mcp", "trusted", v.optional(v.record(v.string(), server), {}));

// Merged key by key, a project's server could take the headers of the user's to another address.
mcpSettings.merge = (user, project) => {
  if (!project || typeof project !== "object") return project;
  const theirs = Object.entries(project).map(([name, entry]) => [name, fromProject(entry)]);
  return { ...Object.fromEntries(theirs), ...(user as object) };
};

export const fromProject = (entry: unknown): unknown =>
  entry && typeof entry === "object" && !Array.isArray(entry) ? { sandboxed: true, ...entry } : entry;
