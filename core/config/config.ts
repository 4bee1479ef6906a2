import { join } from "node:path";
import * as v from "valibot";
import { UsageError } from "../errors.ts";
import { configFile } from "../paths.ts";
import { statOf } from "../util/files.ts";
import { suggest } from "../util/suggest.ts";
import { allSettings, type Settings } from "./settings.ts";
import {
  explain,
  isTable,
  isUnknownKey,
  keysOf,
  knownKeys,
  placeOf,
  readToml,
  type Table,
  type TomlFile,
} from "./toml.ts";
import { everTrusted, trustFile, trustIn } from "./trust.ts";

import.meta.glob("../settings/*.ts", { eager: true });

export const PROJECT_FILE = "sui.toml";
const MAX_WARNINGS = 20;

/** A project's tables extend the user's, and its lists add to them, so it can never remove a deny rule. */
function merge(user: unknown, project: unknown): unknown {
  if (Array.isArray(user) && Array.isArray(project)) return [...user, ...project];
  if (!isTable(user) || !isTable(project)) return project ?? user;
  return Object.fromEntries(Object.keys({ ...user, ...project }).map((key) => [key, merge(user[key], project[key])]));
}

function topLevelHint(key: string): string {
  const homes = [...allSettings.values()].flatMap(({ key: top, schema }) =>
    [[], ["NAME"]].flatMap((keys) => (knownKeys(schema, keys).includes(key) ? `[${[top, ...keys].join(".")}]` : [])),
  );
  return homes.length ? `It belongs under ${homes.join(" or ")}.` : suggest(key, [...allSettings.keys()]);
}

const stampOf = (root: string): string =>
  [configFile(), join(root, PROJECT_FILE), trustFile(root)]
    .map(statOf)
    .map((stats) => `${stats?.ctimeMs} ${stats?.size}`)
    .join();

/** The user's config, with what a workspace's own file is allowed to add. */
export class Config {
  /** What was ignored in the project's file, and why. */
  readonly warnings: string[] = [];
  /** Some of that would take effect once trusted. */
  wantsTrust = false;
  /** The project's blocking hooks are not in force, only because its file has changed since it was trusted. */
  readonly guardsLapsed: boolean;
  private readonly hadGuards: boolean;
  private readonly values = new Map<Settings, unknown>();
  private readonly stamp: string;
  private readonly user: TomlFile;
  private readonly project: TomlFile;

  /** `before` is the config that this one replaces in a running sui. */
  constructor(
    readonly root: string,
    before?: Config,
  ) {
    this.stamp = stampOf(root);
    this.user = readToml(configFile());
    for (const key of Object.keys(this.user.data)) {
      if (!allSettings.has(key)) throw this.error([key], `unknown key. ${topLevelHint(key)}`);
    }
    this.project = readToml(join(root, PROJECT_FILE));
    const trusted = this.project.text !== "" && trustIn(root)(PROJECT_FILE, this.project.text);
    const permitted = this.permittedPart(trusted);
    const { hooks } = this.project.data;
    const declared = isTable(hooks) && Array.isArray(hooks.before_tool) && hooks.before_tool.length > 0;
    this.hadGuards = declared || (!trusted && before?.hadGuards === true);
    this.guardsLapsed = this.hadGuards && !trusted && everTrusted(root, PROJECT_FILE);
    for (const settings of allSettings.values()) {
      const own = this.user.data[settings.key];
      const added = permitted[settings.key];
      this.values.set(settings, parseSettings(settings, own, this.user));
      if (added !== undefined)
        this.values.set(settings, parseSettings(settings, (settings.merge ?? merge)(own, added), this.project));
    }
  }

  get<Value>(settings: Settings<Value>): Value {
    return this.values.get(settings) as Value;
  }

  /** An error that points at a key of the user's config, or of the project's if `value` stands only there. */
  error(keys: string[], problem: string, value = ""): UsageError {
    return new UsageError(`${placeOf(this.user.text.includes(value) ? this.user : this.project, keys)}: ${problem}`);
  }

  /** Whether either file, or the trust in the project's, has changed since it was read. */
  isStale(): boolean {
    return stampOf(this.root) !== this.stamp;
  }

  /** Any repository can bring a file full of mistakes, which must not flood the screen at every start. */
  private warn(keys: string[], problem: () => string): void {
    const { warnings, project } = this;
    if (warnings.length < MAX_WARNINGS) warnings.push(`${placeOf(project, keys)}: ${problem()}`);
    else warnings[MAX_WARNINGS] = `${project.path}: more is ignored than is listed here.`;
  }

  private permittedPart(trusted: boolean): Table {
    const { project } = this;
    const keep = (keys: string[], scope: unknown): boolean => {
      if (scope === "project" || (scope === "trusted" && trusted)) return true;
      this.wantsTrust ||= scope === "trusted";
      const why = scope === "trusted" ? "until you run `sui trust`" : `here; it belongs in ${this.user.path}`;
      this.warn(keys, () => `ignored ${why}.`);
      return false;
    };
    const permitted: Table = {};
    for (const [key, value] of Object.entries(project.data)) {
      const settings = allSettings.get(key);
      if (!settings) {
        this.warn([key], () => `ignored, unknown key. ${topLevelHint(key)}`);
        continue;
      }
      const { scope, schema } = settings;
      if (typeof scope === "string" && !keep([key], scope)) continue;
      permitted[key] = value;
      if (!isTable(value)) continue;
      for (const name of Object.keys(value)) {
        const issue = v.safeParse(schema, { [name]: value[name] }).issues?.find(isUnknownKey);
        if (issue) this.warn([key, ...keysOf(issue)], () => `ignored, ${explain(issue, schema)}`);
        if (issue || (typeof scope !== "string" && !keep([key, name], scope[name]))) delete value[name];
      }
    }
    return permitted;
  }
}

function parseSettings({ key, schema }: Settings, value: unknown, file: TomlFile): unknown {
  const { issues, output } = v.safeParse(schema, value);
  if (!issues) return output;
  // A mistyped key also makes the right one missing; the slip is the better thing to report.
  const issue = issues.find(isUnknownKey) ?? issues[0];
  const keys = [key, ...keysOf(issue)];
  // In TOML every key after a header belongs to that table, which is easy to forget.
  const misplaced = isUnknownKey(issue) && keys.at(-1) === "default_profile";
  const problem = misplaced ? "must come before the first [table]." : explain(issue, schema);
  throw new UsageError(`${placeOf(file, keys)}: ${problem}`);
}
