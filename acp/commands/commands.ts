/** The slash commands of editors and Desktop. */
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { UsageError } from "../../core/errors.ts";
import { expandCommand, loadCommands, noSuchCommand, splitCommand } from "../../core/extensions/commands.ts";
import { nearest } from "../../core/util/suggest.ts";
import { fork, importing } from "./chats.ts";
import { exporting, open, search, usage } from "./reports.ts";
import { effort, model, speed, trust, web } from "./settings.ts";
import type { Slash } from "./talk.ts";
import { redo, rewind, undo } from "./undo.ts";
import { goal, goOn, halt, jobs, mission } from "./work.ts";

const COMMANDS = new Map<string, Slash>(
  Object.entries({
    goal,
    halt,
    continue: goOn,
    mission,
    jobs,
    undo,
    redo,
    rewind,
    fork,
    import: importing,
    usage,
    export: exporting,
    search,
    open,
    model,
    effort,
    speed,
    web,
    trust,
  }),
);

export interface Invocation {
  name: string;
  command: Slash;
  args: string;
}

/** Undefined for a message, and for a command of the user's own. */
export function invocationOf(typed: string): Invocation | undefined {
  const [word, args] = splitCommand(typed);
  const name = word.toLowerCase();
  const command = COMMANDS.get(name);
  return command && { name, command, args };
}

/** `typed`, or what the user's own command stands for. A slip such as /undoo, or /help, must not become a paid turn. */
export function messageOf(typed: string, root: string): string {
  const expanded = expandCommand(root, typed);
  const [word, args] = splitCommand(typed);
  if (expanded !== undefined || !word) return expanded ?? typed;
  const meant = nearest(word, [...COMMANDS.keys()]);
  if (!meant && args) return typed;
  throw new UsageError(noSuchCommand(word, meant));
}

/** Ours, and then the user's Markdown commands and skills. */
export function availableCommands(root: string): AvailableCommand[] {
  const ours = [...COMMANDS].map(([name, { summary, usage }]) => ({ name, description: summary, hint: usage }));
  const theirs = loadCommands(root).items.filter(({ name }) => !COMMANDS.has(name));
  return [...ours, ...theirs].map(({ name, description, hint }) => ({
    name,
    description,
    input: hint ? { hint } : null,
  }));
}
