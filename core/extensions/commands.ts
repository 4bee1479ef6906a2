/** Slash commands that are Markdown files. Each skill is one too. */
import { UsageError } from "../errors.ts";
import { nearest } from "../util/suggest.ts";
import { oneLine } from "../util/text.ts";
import { findCommands } from "./find.ts";
import { describe, parseMarkdown } from "./front-matter.ts";
import { firstOfEach, type Loaded, load, problemsOf } from "./load.ts";
import { callName, loadSkills, type Skill, skillText } from "./skills.ts";

export interface MarkdownCommand {
  name: string;
  description: string;
  /** Such as `[file]`. */
  hint?: string;
  path: string;
  /** The message that it stands for. */
  expand(args: string): string;
}

const PLACEHOLDER = /\$(ARGUMENTS\b|[1-9](?!\d|[.,]\d))/g;

/** In one pass, so that an argument is never taken for a placeholder. Arguments that have no place are appended. */
export function fill(template: string, args: string): string {
  const words = [...args.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(
    (match) => match[1] ?? match[2] ?? match[0],
  );
  const used = new Set<string>();
  const text = template.replace(PLACEHOLDER, (_placeholder, key: string) => {
    used.add(key);
    return key === "ARGUMENTS" ? args : (words[Number(key) - 1] ?? "");
  });
  const placed = used.has("ARGUMENTS") || words.every((_word, i) => used.has(String(i + 1)));
  return placed ? text : `${text}\n\n${args}`;
}

/** A skill's text is full of shell, where $1 is not a placeholder. */
function fillSkill(skill: Skill, args: string): string {
  const text = skillText({ ...skill, body: skill.body.replaceAll("$ARGUMENTS", () => args) });
  return args && !skill.body.includes("$ARGUMENTS") ? `${text}\n\n${args}` : text;
}

export function loadCommands(root: string): Loaded<MarkdownCommand> {
  const commands = load(root, findCommands(root), (text, { name, path, project }) => {
    const { fields, body } = parseMarkdown(text);
    if (!body) throw new UsageError("it has no text.");
    const description = oneLine(describe({ fields, body }), 200);
    const expand = (args: string): string => fill(body, args);
    return { name: callName(name), description, hint: fields["argument-hint"], path, project, expand };
  });
  const skills = loadSkills(root);
  const ofSkills = skills.items.map((skill) => ({
    ...skill,
    description: oneLine(skill.description, 200),
    expand: (args: string): string => fillSkill(skill, args),
  }));
  return {
    items: firstOfEach([...commands.items, ...ofSkills].sort((a, b) => Number(a.project) - Number(b.project))),
    untrusted: [...commands.untrusted, ...skills.untrusted],
    broken: [...commands.broken, ...skills.broken],
  };
}

/** The name and the rest of `/name rest`. The name is empty for other text, such as a path. */
export function splitCommand(message: string): [name: string, args: string] {
  const [, name = "", args = ""] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(message.trim()) ?? [];
  return [name, args];
}

/** Why a front end has no `/name`, and what to do. */
export function noSuchCommand(name: string, meant: string | undefined): string {
  if (name === "compact") return "There is no need for /compact: old messages fold by themselves.";
  return `There is no command /${name}. ${meant ? `Did you mean /${meant}?` : "Type / to list them."}`;
}

/** The message that `/name arguments` stands for, or undefined for other text, such as one that starts with a path. */
export function expandCommand(root: string, message: string): string | undefined {
  const [typed, args] = splitCommand(message);
  if (!typed) return undefined;
  const name = callName(typed);
  const { items, untrusted, broken } = loadCommands(root);
  const command = items.find((item) => item.name === name);
  if (command) return command.expand(args);
  const [problem] = problemsOf({
    items: [],
    untrusted: untrusted.filter((found) => callName(found.name) === name),
    broken: broken.filter(({ found }) => callName(found.name) === name),
  });
  if (problem) throw new UsageError(problem);
  const meant = nearest(
    name,
    items.map((item) => item.name),
  );
  if (meant) throw new UsageError(noSuchCommand(typed, meant));
  return undefined;
}
