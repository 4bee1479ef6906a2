import { join, resolve } from "node:path";
import { statOf } from "./util/files.ts";
import { sha256 } from "./util/hash.ts";

export const homeDir = (): string => process.env.HOME || require("node:os").homedir();

export const expandHome = (path: string): string => (/^~(\/|$)/.test(path) ? homeDir() + path.slice(1) : path);

const xdgDir = (variable: string, fallback: string): string =>
  resolve(process.env[variable] || join(homeDir(), fallback), "sui");

export const configDir = (): string =>
  process.env.SUI_HOME ? resolve(expandHome(process.env.SUI_HOME)) : xdgDir("XDG_CONFIG_HOME", ".config");

export const configFile = (): string => join(configDir(), "config.toml");

export const stateDir = (): string => xdgDir("XDG_DATA_HOME", ".local/share");

/** Another program's folder. */
export const otherHome = (variable: string, usual: string): string =>
  resolve(expandHome(process.env[variable] || join(homeDir(), usual)));

/** Where the Codex CLI and oh-my-pi keep their logins. */
export const codexHome = (): string => otherHome("CODEX_HOME", ".codex");

export function ompHome(): string {
  const { XDG_DATA_HOME, PI_CODING_AGENT_DIR } = process.env;
  // `omp config init-xdg` moves it.
  const moved = XDG_DATA_HOME && !PI_CODING_AGENT_DIR && resolve(XDG_DATA_HOME, "omp");
  return moved && statOf(moved) ? moved : otherHome("PI_CODING_AGENT_DIR", ".omp/agent");
}

/** What sui keeps about one workspace on the user's side, where the repository cannot change it. */
export const workspaceStateDir = (root: string): string => join(stateDir(), "workspaces", sha256(root).slice(0, 16));
