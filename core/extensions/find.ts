/** Where extensions are. This runs at every start and turn, so with none present it only looks for their folders. */
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { configDir, homeDir } from "../paths.ts";
import { entriesOf, statOf } from "../util/files.ts";

export type Kind = "plugin" | "skill" | "command" | "mcp" | "hook script";

export interface Found {
  kind: Kind;
  /** What its path calls it. */
  name: string;
  path: string;
  /** The project brought it, so it needs trust. */
  project: boolean;
}

export const MCP_FILE = ".mcp.json";
export const HOOK_SCRIPTS = ".sui/hooks";

/** These hold before any trust, and a link can lead anywhere. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 200;

function namesIn(dir: string): string[] {
  const names = statOf(dir) ? entriesOf(dir).map(({ name }) => name) : [];
  return names.filter((name) => !name.startsWith(".")).sort();
}

/** Relative paths. A folder that several links lead to is listed once. */
export function filesIn(dir: string, depth = MAX_DEPTH, seen = new Set<string>()): string[] {
  const names = namesIn(dir);
  if (!names.length || seen.size >= MAX_FOLDERS || seen.has(realpathSync(dir))) return [];
  seen.add(realpathSync(dir));
  return names.flatMap((name) => {
    if (!statOf(join(dir, name))?.isDirectory()) return name;
    const skipped = depth === 1 || name === "node_modules";
    return skipped ? [] : filesIn(join(dir, name), depth - 1, seen).map((file) => `${name}/${file}`);
  });
}

/** A folder and its parents, up to the top of its repository. */
function upToRepository(root: string): string[] {
  const dirs: string[] = [];
  for (let dir = root; dir !== "/"; dir = dirname(dir)) {
    dirs.push(dir);
    if (statOf(join(dir, ".git"))) return dirs;
  }
  return [root];
}

type Listing = (dir: string) => [name: string, file: string][];

/** The user's own come first. */
function find(kind: Kind, own: string[], project: string[], list: Listing): Found[] {
  return [...new Set([...own, ...project])].flatMap((dir) =>
    list(dir).map(([name, file]) => ({ kind, name, path: join(dir, file), project: !own.includes(dir) })),
  );
}

const under = (parents: string[], ...names: string[]): string[] =>
  parents.flatMap((parent) => names.map((name) => join(parent, name)));

export const findPlugins = (root: string): Found[] =>
  find("plugin", [join(configDir(), "plugins")], [join(root, ".sui/plugins")], (dir) =>
    namesIn(dir).flatMap((file) => (/(?<!\.d|\.test)\.[jt]s$/i.test(file) ? [[file.slice(0, -3), file]] : [])),
  );

export const findSkills = (root: string): Found[] =>
  find(
    "skill",
    [join(configDir(), "skills"), ...under([homeDir()], ".agents/skills", ".claude/skills", ".codex/skills")],
    under(upToRepository(root), ".sui/skills", ".agents/skills", ".claude/skills"),
    (dir) =>
      namesIn(dir).flatMap((name) => {
        const file = namesIn(join(dir, name)).find((entry) => entry.toLowerCase() === "skill.md");
        return file ? [[name, `${name}/${file}`]] : [];
      }),
  );

export const findCommands = (root: string): Found[] =>
  find(
    "command",
    [join(configDir(), "commands"), ...under([homeDir()], ".claude/commands", ".codex/prompts")],
    under(upToRepository(root), ".sui/commands", ".claude/commands"),
    (dir) =>
      filesIn(dir).flatMap((file) => (/\.md$/i.test(file) ? [[file.slice(0, -3).replaceAll("/", ":"), file]] : [])),
  );

export const findMcpFile = (root: string): Found[] =>
  statOf(join(root, MCP_FILE)) ? [{ kind: "mcp", name: MCP_FILE, path: join(root, MCP_FILE), project: true }] : [];

export const findHookScripts = (root: string): Found[] =>
  find("hook script", [], [join(root, HOOK_SCRIPTS)], (dir) => filesIn(dir).map((file) => [file, file]));
