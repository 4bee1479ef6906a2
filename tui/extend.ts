/** A slash command, a view, a row of Settings and a way to add a provider are each one file, found here. */
import type { App } from "./app.ts";
import type { Row } from "./style/rows.ts";
import type { Key } from "./terminal/input.ts";

type Maybe<T> = T | Promise<T>;

/** The default export of `commands/NAME.ts`. What `run` throws is shown as an error. */
export interface SlashCommand {
  summary: string;
  /** What may follow its name, such as `[PATH]`. */
  usage?: string;
  /** Its name in other agents, which fingers remember. */
  alias?: string;
  /** It is refused while a turn runs. */
  idleOnly?: boolean;
  /** It also runs while no chat is open, as before the first provider is set up. */
  withoutChat?: boolean;
  run(app: App, args: string): Maybe<unknown>;
}

export type NamedCommand = SlashCommand & { name: string };

export const isCalled = ({ name, alias }: NamedCommand, typed: string): boolean => name === typed || alias === typed;

/** In place of one command, a file may export a function that lists several. */
export type CommandSource = (app: App) => Maybe<NamedCommand[]>;

/** The default export of `views/NAME.ts`. Its tab is NAME with a capital. */
export interface View {
  /** Runs each time the view is shown. */
  open(app: App): Maybe<ViewPage>;
}

export interface ViewPage {
  /** All of its painted rows, which the app scrolls. With none, `empty` shows under a napping slime. */
  render(width: number): Row[];
  empty?: string;
  /** The row to keep on screen, for a view with a selection. */
  selectedRow?: number;
  /** Returns whether it took the key. */
  onKey?(key: Key): boolean;
  hints?: [key: string, what: string][];
}

/** The default export of `settings/NAME.ts` lists one or more of these. */
export interface Setting {
  label: string;
  help: string;
  /** Lower comes first; 50 by default. */
  order?: number;
  value(app: App): string;
  change(app: App): Maybe<unknown>;
}

/** The default export of `setup/NAME.ts` lists one or more of these. */
export interface SetupEntry {
  label: string;
  detail?: string;
  order?: number;
  offered?(app: App): boolean;
  /** Returns the name of a profile that is now available, or undefined if the user backed out. */
  run(app: App): Promise<string | undefined>;
}

export const defineSlash = (command: SlashCommand): SlashCommand => command;
export const defineSlashSource = (source: CommandSource): CommandSource => source;
export const defineView = (view: View): View => view;
export const defineSetting = (...settings: Setting[]): Setting[] => settings;
export const defineSetup = (...entries: SetupEntry[]): SetupEntry[] => entries;

/** A row that steps through `choices`, and saves the one it lands on under `keys` in the config. */
export function choiceSetting<T extends string | boolean>(
  row: Omit<Setting, "value" | "change"> & { keys: string[]; choices: readonly T[]; current(app: App): T },
): Setting {
  const { keys, choices, current } = row;
  return {
    ...row,
    value: (app) => ({ true: "on", false: "off" })[String(current(app))] ?? String(current(app)),
    async change(app) {
      const next = choices[(choices.indexOf(current(app)) + 1) % choices.length];
      await app.save(keys, next);
      if (current(app) !== next) app.flash("Saved, but this project's sui.toml or a variable outranks it.", "warning");
    },
  };
}

type Loaders<T> = Record<string, () => Promise<{ default: T }>>;

const byName = <T>(loaders: Loaders<T>): Map<string, () => Promise<T>> =>
  new Map(
    Object.entries(loaders).map(([path, load]) => [
      path.replace(/^.*\/|\.ts$/g, ""),
      async () => (await load()).default,
    ]),
  );

const commands = byName(import.meta.glob<{ default: SlashCommand | CommandSource }>("./commands/*.ts"));
export const isSlashCommand = (name: string): boolean => commands.has(name);
export const views = byName(import.meta.glob<{ default: View }>("./views/*.ts"));

/** Settings comes last. */
export const VIEW_NAMES = ["chat", ...[...views.keys()].filter((name) => name !== "settings").sort(), "settings"];

/** By name. A file's own command outranks a listed one of that name. */
export async function slashCommands(app: App): Promise<NamedCommand[]> {
  const found = await Promise.all(
    [...commands].map(async ([name, load]) => {
      const command = await load();
      if (typeof command !== "function") return [{ ...command, name }];
      return (await command(app)).filter((listed) => listed.name === name || !commands.has(listed.name));
    }),
  );
  return found.flat().sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function ordered<T extends { order?: number }>(loaders: Loaders<T[]>): Promise<T[]> {
  const lists = await Promise.all(Object.values(loaders).map(async (load) => (await load()).default));
  return lists.flat().sort((a, b) => (a.order ?? 50) - (b.order ?? 50));
}

export const settingRows = (): Promise<Setting[]> =>
  ordered(import.meta.glob<{ default: Setting[] }>("./settings/*.ts"));
export const setupEntries = (): Promise<SetupEntry[]> =>
  ordered(import.meta.glob<{ default: SetupEntry[] }>("./setup/*.ts"));
