/** Loads plugins: single files that register tools, providers and lenses before the registry freezes. */
import { isBuiltin } from "node:module";
import { messageOf, SuiError } from "../errors.ts";
import { lenses, providers, registerLens, registerProvider, registerTool, tools } from "../registry.ts";
import { within } from "../util/time.ts";
import type { Found } from "./find.ts";
import { type Loaded, load } from "./load.ts";
import { pluginApi, type Registered } from "./plugin-api.ts";
import { checkRegistered } from "./plugin-checks.ts";
import { suspects } from "./stray-errors.ts";

const LOAD_MS = 5000;

/** As they were at start-up. */
export const plugins: Loaded<Found> = { items: [], untrusted: [], broken: [] };

function reason(error: unknown): string {
  const first = error instanceof AggregateError ? error.errors[0] : error;
  return first instanceof BuildMessage ? `line ${first.position?.line}: ${first.message}` : messageOf(first);
}

async function evaluate(source: string, path: string, collect: () => Registered): Promise<void> {
  const transpiler = new Bun.Transpiler({ loader: "ts", target: "bun", trimUnusedImports: true });
  const code = transpiler.transformSync(source);
  // Trust covers this file's text, so its code must all be in it.
  const outside = transpiler.scanImports(code).find((used) => used.path !== "sui" && !isBuiltin(used.path));
  if (outside)
    throw new SuiError(
      `it imports "${outside.path}". A plugin is one file: bundle it with \`bun build --external sui\`.`,
    );
  const id = `sui-plugin:${path}`;
  Bun.plugin({
    name: id,
    setup(build) {
      build.module("sui", () => ({ loader: "object", exports: pluginApi(collect) }));
      build.module(id, () => ({ loader: "js", contents: code }));
    },
  });
  if (!(await within(import(id), LOAD_MS))) throw new SuiError(`it did not load within ${LOAD_MS / 1000} s.`);
}

/** All of a plugin's modules, or none. */
function register(registered: Registered): void {
  const shelves = [
    [tools, registered.tools.map(({ name }) => name)],
    [providers, registered.providers.map(({ id }) => id)],
    [lenses, registered.lenses.map(({ name }) => name)],
  ] as const;
  if (shelves.every(([, names]) => !names.length)) throw new SuiError("it registers no tool, provider or lens.");
  for (const [shelf, names] of shelves) {
    const taken = names.find((name, i) => shelf.has(name) || names.indexOf(name) < i);
    if (taken) throw new SuiError(`the name "${taken}" is taken.`);
  }
  registered.tools.forEach(registerTool);
  registered.providers.forEach(registerProvider);
  registered.lenses.forEach(registerLens);
}

export async function loadPlugins(root: string, all: Found[]): Promise<Loaded<Found>> {
  const { items, ...left } = load(root, all, (source, found) => ({ source, found }));
  Object.assign(plugins, left);
  let registered: Registered;
  for (const { source, found } of items) {
    registered = { tools: [], providers: [], lenses: [] };
    suspects.push(found.path);
    try {
      await evaluate(source, found.path, () => registered);
      register(checkRegistered(registered));
      plugins.items.push(found);
    } catch (error) {
      plugins.broken.push({ found, why: reason(error) });
    }
  }
  return plugins;
}
