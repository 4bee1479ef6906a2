/** A command is one declaration. Parsing and help are both made from it. */
import { UsageError } from "../../core/errors.ts";
import { suggest } from "../../core/util/suggest.ts";
import type { Flag, Flags, Parsed } from "./flags.ts";

export * from "./flags.ts";

export interface Command<F extends Flags = Flags> {
  summary: string;
  /** What follows the command's name, one form a line. Without it the command takes no words. */
  usage?: string[];
  flags?: F;
  examples?: [command: string, what: string][];
  /** Returns the exit code; 0 by default. */
  run(flags: Parsed<F>, words: string[]): Promise<number | undefined> | Promise<void> | number | void;
}

export const defineCommand = <const F extends Flags = Record<never, Flag>>(command: Command<F>): Command<F> => command;

const modules = import.meta.glob<{ default: Command<Record<never, Flag>> }>("../commands/*.ts");
const pathOf = (name: string): string => `../commands/${name}.ts`;
const DEFAULT_COMMAND = "chat";

export const commandNames = Object.keys(modules)
  .map((path) => path.slice("../commands/".length, -".ts".length))
  .filter((name) => name !== DEFAULT_COMMAND);

/** Without a name, the command that bare `sui` is. */
export async function loadCommand(name?: string): Promise<Command<Record<never, Flag>>> {
  const load = name !== DEFAULT_COMMAND && modules[pathOf(name ?? DEFAULT_COMMAND)];
  if (!load) throw new UsageError(`There is no command "${name}". ${suggest(name ?? "", commandNames)}`);
  return (await load()).default;
}
