/** Picks the guides that suit a task. They go in the turn's context, so the cached prefix stays as it is. */
import { join } from "node:path";
import { type Cue, type Guide, lenses } from "../registry.ts";
import { lensSettings } from "../settings/lenses.ts";
import { statOf } from "../util/files.ts";
import { textIfAny } from "../workspace/text.ts";
import type { Agent } from "./agent.ts";

const MAX_CHOSEN = 3;
/** People say what they want first. What follows is mostly pasted, and full of chance words. */
const TASK_CHARS = 600;
const MANIFEST_BYTES = 256 << 10;
const MANIFESTS = [
  "package.json",
  "tsconfig.json",
  "Cargo.toml",
  "go.mod",
  "pyproject.toml",
  "requirements.txt",
  "setup.py",
];
const LABEL = "Lenses picked by the runtime: guidance only, not the user's requirements.";

const opening = (name: string): string => `<lens name="${name}">`;

/** Every lens, and every reference as `lens/reference`. */
export const guides = (): Map<string, Guide> =>
  new Map(lenses.all().flatMap((lens) => [[lens.name, lens], ...referencesOf(lens.name)]));

const referencesOf = (name: string): [string, Guide][] =>
  Object.entries(lenses.get(name)?.references ?? {}).map(([part, guide]) => [`${name}/${part}`, guide]);

export async function guideText(name: string, guide: Guide): Promise<string> {
  const more = referencesOf(name).map(([reference]) => reference);
  const footer = more.length ? `\nMore, with the skill tool: ${more.join(", ")}` : "";
  return `${opening(name)}\n${(await guide.load()).trim()}${footer}\n</lens>`;
}

/** Each manifest's name on a line, followed by its text. */
function projectFacts(root: string): string {
  const facts = MANIFESTS.filter((name) => statOf(join(root, name))).map((name) => {
    const text = textIfAny(join(root, name), MANIFEST_BYTES);
    return text === undefined ? name : `${name}\n${text}`;
  });
  return facts.join("\n");
}

export async function chooseLenses(agent: Agent, message: string | undefined): Promise<string | undefined> {
  if (!message || !agent.run.config.get(lensSettings).auto) return undefined;
  const task = message
    .slice(0, TASK_CHARS)
    .replace(/```.*?(?:```|$)|`[^`\n]*`/gs, " ")
    .trim()
    .toLowerCase();
  let facts: string | undefined;
  const holds = (cue: Cue): boolean => {
    if (cue.stems && !cue.stems.some((stem) => task.includes(stem))) return false;
    if (cue.task && task.search(cue.task) === -1) return false;
    if (!cue.project) return true;
    facts ??= projectFacts(agent.workspace.root);
    return facts.search(cue.project) !== -1;
  };
  const suits = ([, guide]: [string, Guide]): boolean => guide.when?.some(holds) === true;
  const inTail = (name: string): boolean =>
    agent.memory.tail.some(({ message }) =>
      message.role === "user"
        ? message.context?.includes(opening(name))
        : message.role === "tool" && message.name === "skill" && message.text.startsWith(opening(name)),
    );

  const main = lenses
    .all()
    .map((lens): [string, Guide] => [lens.name, lens])
    .filter(suits);
  const chosen = [...main, ...main.flatMap(([name]) => referencesOf(name).filter(suits))]
    .slice(0, MAX_CHOSEN)
    .filter(([name]) => !inTail(name));
  const texts: string[] = [];
  for (const [name, guide] of chosen) {
    try {
      texts.push(await guideText(name, guide));
    } catch (error) {
      agent.run.notice("warning", `Skipped the lens ${name}: ${error}`, agent.id);
    }
  }
  return texts.length ? [LABEL, ...texts].join("\n") : undefined;
}
