/** Scripts whose exit code is the verdict on the work, whatever they are called. */
import { posix } from "node:path";
import { parseJson } from "../../core/util/text.ts";
import type { Clone } from "../git/clone.ts";
import { repositoryPath } from "../paths.ts";

/** What stands around a command without changing which program decides. */
const PREFIX = /^(?:[@+-]|(?:\w+=\S*|env|exec|time|npx|(?:uv|poetry) run|timeout \S+)\s|[\s(])*/;
const SUFFIX = /\s\d?&?>>?\s*\S+|\|\|.*|\)\s*$/g;
const WORD = String.raw`(?:'([^']+)'|"([^"]+)"|([^\s'"]+))`;
const CD = new RegExp(String.raw`^cd\s+${WORD}$`);
/** A command that is nothing but a script. */
const LONE_SCRIPT = new RegExp(
  String.raw`^(?:(?:(?:ba|da|z)?sh|node|bun|tsx|(?:\S*/)?python[\d.]*|ruby|perl|php)\s+(?:-\S+\s+)*)?${WORD}$`,
);
/** In a test target, a script from such a place is a runner whatever its arguments. Elsewhere it may be the product. */
const HELPER_SCRIPT = /^(?:\w+\s+)?((?:\.\/)?(?:scripts?|\.?ci)\/\S+)\s/;

export type Manifest = Record<string, unknown> & { scripts?: Record<string, string> };

export const parseManifest = (text: string): Manifest | undefined => parseJson(text.replace(/^\uFEFF/, ""));

interface Step {
  folder: string;
  text: string;
}

/** The path that `pattern` finds in a step, from the repository's top. */
function pathIn({ folder, text }: Step, pattern: RegExp): string | undefined {
  const word = pattern.exec(text)?.slice(1).find(Boolean);
  return word && !word.startsWith("/") ? repositoryPath(posix.join(folder, word)) : undefined;
}

function stepsOf(line: string, start: string): Step[] {
  let folder = start;
  return line.split(/&&|[;\n]/).map((part) => {
    const step = { folder, text: part.replace(PREFIX, "").replace(SUFFIX, "").trim() };
    folder = pathIn(step, CD) ?? folder;
    return step;
  });
}

/** What the test targets of a folder's package.json and Makefile run. */
async function targetsIn(clone: Clone, commit: string, folder: string): Promise<Step[]> {
  const read = (name: string): Promise<string> => clone.text(`${commit}:${posix.join(folder, name)}`);
  const [manifest, makefile] = await Promise.all([read("package.json"), read("Makefile")]);
  const scripts = Object.entries(parseManifest(manifest)?.scripts ?? {}).filter(([name]) => /test|check/.test(name));
  const recipes = makefile.match(/^[\w-]*(?:test|check)[\w-]*\s*:.*(?:\r?\n\t.*)+/gm) ?? [];
  // make gives each line a shell of its own.
  const lines = [...scripts.map(([, line]) => String(line)), ...recipes.flatMap((recipe) => recipe.split("\n"))];
  return lines.flatMap((line) => stepsOf(line, folder));
}

/** Scripts that the commands run, directly or through test targets. */
export async function scriptsRun(clone: Clone, commit: string, commands: string[]): Promise<string[]> {
  const steps = commands.flatMap((command) => stepsOf(command, "."));
  const targets: Step[] = [];
  for (const folder of new Set(steps.map((step) => step.folder)))
    targets.push(...(await targetsIn(clone, commit, folder)));
  return [
    ...[...steps, ...targets].flatMap((step) => pathIn(step, LONE_SCRIPT) ?? []),
    ...targets.flatMap((step) => pathIn(step, HELPER_SCRIPT) ?? []),
  ];
}
