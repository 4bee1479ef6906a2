/** Which language server answers for a file, from which folder, and by which command. */
import { basename, dirname, extname, join } from "node:path";
import type { Agent } from "../../../core/agent/agent.ts";
import { SuiError } from "../../../core/errors.ts";
import { languageServerSettings, type ServerSettings } from "../../../core/settings/language-servers.ts";
import { statOf } from "../../../core/util/files.ts";
import { table } from "../../../core/util/table.ts";
import { shellQuote } from "../../../core/util/text.ts";
import { isWithin } from "../../../core/workspace/real-path.ts";
import { textIfAny } from "../../../core/workspace/text.ts";

interface Declared extends ServerSettings {
  install?: string;
  env?: Record<string, string>;
  /** The name of a project's file that outranks `options`. */
  overriddenBy?: string;
  /** The options for a file outside any project, where the server needs to be told of each. */
  alone?(path: string): Record<string, unknown>;
  /** Whether a folder above the nearest project joins several projects into one. */
  joins?(dir: string): boolean;
  /** A better command for this project, if there is one. */
  prefer?(dirs: string[]): string[] | undefined;
}

export interface ServerSpec extends Declared {
  name: string;
  root: string;
  /** No marker file was found, so the server may see little but the file itself. */
  loose: boolean;
  /** The one file that it serves, if it serves no others. */
  only?: string;
  builtIn: boolean;
}

const textOf = (path: string): string => textIfAny(path, 1 << 20) ?? "";

/** Asking about code must not run it or download anything, so these switch off what would. */
const RUST = {
  cargo: { buildScripts: { enable: false } },
  procMacro: { enable: false },
  checkOnSave: false,
  cachePriming: { enable: false },
  diagnostics: { disabled: ["proc-macro-disabled", "unresolved-proc-macro", "attribute-expansion-disabled"] },
};

const BUILT_IN: Record<string, Declared> = {
  rust: {
    command: ["rust-analyzer"],
    extensions: ["rs"],
    roots: ["Cargo.toml", "rust-project.json"],
    joins: (dir) => /^\[workspace[\].]/m.test(textOf(join(dir, "Cargo.toml"))),
    options: RUST,
    alone: (path) => ({ linkedProjects: [path] }),
    overriddenBy: "rust-analyzer.toml",
    env: { CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0" },
    install: "rustup component add rust-analyzer rust-src",
  },
  typescript: {
    command: ["typescript-language-server", "--stdio"],
    extensions: ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
    roots: ["tsconfig.json", "jsconfig.json", "package.json"],
    // The syntax server would answer from the open file alone while the project loads.
    options: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
    // From version 7 on, TypeScript has a server of its own, and the other one cannot drive it.
    prefer(dirs) {
      const folder = dirs.map((dir) => join(dir, "node_modules/typescript")).find(statOf);
      const major = folder && /"version": *"(\d+)/.exec(textOf(join(folder, "package.json")))?.[1];
      return Number(major) >= 7 ? [`${folder}/bin/tsc`, "--lsp", "--stdio"] : undefined;
    },
    settings: { typescript: { disableAutomaticTypeAcquisition: true } },
    install: "npm install -D typescript@7, or npm install -g typescript-language-server typescript@6",
  },
  python: {
    command: ["pyright-langserver", "--stdio"],
    extensions: ["py", "pyi"],
    roots: ["pyrightconfig.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"],
    install: "npm install -g pyright",
  },
  go: {
    command: ["gopls"],
    extensions: ["go"],
    roots: ["go.mod"],
    joins: (dir) => statOf(join(dir, "go.work")) !== undefined,
    options: { pullDiagnostics: true },
    env: { GOPROXY: "off", GOTOOLCHAIN: "local" },
    install: "go install golang.org/x/tools/gopls@latest",
  },
};

const LANGUAGE_IDS = table<string>({
  tsx: "typescriptreact",
  jsx: "javascriptreact",
  js: "javascript",
  mjs: "javascript",
  cjs: "javascript",
});

const extensionOf = (path: string): string => extname(path).slice(1).toLowerCase();

export const serves = ({ extensions = [] }: Declared, path: string): boolean =>
  extensions.some((one) => one.replace(/^\./, "").toLowerCase() === extensionOf(path));

export const isManifest = ({ roots = [] }: Declared, path: string): boolean => roots.includes(basename(path));

export const languageId = (spec: ServerSpec, path: string): string =>
  spec.language_id ?? LANGUAGE_IDS[extensionOf(path)] ?? spec.name;

/** `dir` and the folders above it, as far as the workspace goes. */
function upFrom(dir: string, top: string): string[] {
  return dir !== top && isWithin(dir, top) ? [dir, ...upFrom(dirname(dir), top)] : [dir];
}

/** The project's own Python, so that its packages resolve. */
function pythonSettings(dirs: string[]): Record<string, unknown> | undefined {
  const path = dirs.flatMap((dir) => [".venv", "venv"].map((name) => join(dir, name, "bin/python"))).find(statOf);
  return path ? { python: { pythonPath: path } } : undefined;
}

/** `path` is real and inside the workspace. */
export function specFor({ run, workspace }: Agent, path: string): ServerSpec | undefined {
  const configured = run.config.get(languageServerSettings);
  const names = [...Object.keys(configured), ...Object.keys(BUILT_IN)];
  const all = names.map((name) => ({ name, ...BUILT_IN[name], ...configured[name] }));
  const declared = all.find((one) => serves(one, path));
  if (!declared) return undefined;
  const { name, roots = [], joins, prefer, alone } = declared;
  const dirs = upFrom(dirname(path), workspace.root);
  const nearest = dirs.find((dir) => roots.some((marker) => statOf(join(dir, marker))));
  const root = (nearest && upFrom(nearest, workspace.root).find((dir) => joins?.(dir))) ?? nearest ?? workspace.root;
  const around = upFrom(root, workspace.root);
  const loose = roots.length > 0 && !nearest;
  return {
    ...declared,
    ...(loose && alone && { only: path, options: { ...alone(path), ...declared.options } }),
    root,
    loose,
    builtIn: name in BUILT_IN,
    command: configured[name]?.command ?? prefer?.(around) ?? declared.command,
    settings: declared.settings ?? (name === "python" ? pythonSettings(around) : undefined),
  };
}

/** The command line to approve and run. The project's own copy of a program comes before the one on PATH. */
export function commandLine(spec: ServerSpec, { workspace, commands }: Agent): string {
  const [program, ...args] = spec.command ?? [];
  if (!program) throw new SuiError(`[language_servers.${spec.name}] needs a command.`);
  const bins = upFrom(spec.root, workspace.root).flatMap((dir) => [`${dir}/node_modules/.bin`, `${dir}/.venv/bin`]);
  const own = program.includes("/") ? undefined : Bun.which(program, { PATH: bins.join(":") });
  if (!own && !Bun.which(program, { PATH: commands.env.PATH, cwd: spec.root })) {
    const cure = spec.install ? `Install it with: ${spec.install}` : `Check [language_servers.${spec.name}].`;
    throw new SuiError(`The language server ${program} is not installed. ${cure}`);
  }
  return [own ?? program, ...args].map(shellQuote).join(" ");
}
