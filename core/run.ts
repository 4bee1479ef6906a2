import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { maskStoredTokens } from "./accounts/mask.ts";
import { Config } from "./config/config.ts";
import { JournalError, messageOf, UsageError } from "./errors.ts";
import { type LiveEvent, MAIN, type SuiEvent } from "./events.ts";
import { findMcpFile } from "./extensions/find.ts";
import { Approvals } from "./gate/approvals.ts";
import { Journal } from "./journal/journal.ts";
import type { Lock } from "./journal/lock.ts";
import { lockRun, makeRunDir, markLatest, type RunInfo, runDir } from "./journal/runs.ts";
import { writtenKey } from "./model/key.ts";
import type { Profile } from "./model/profile.ts";
import { addToLines, type RequestRecord, type UsageLine } from "./model/usage.ts";
import { Wallet } from "./model/wallet.ts";
import { Secrets } from "./secrets.ts";
import { approvalSettings } from "./settings/approval.ts";
import { mcpSettings } from "./settings/mcp.ts";
import { profileSettings } from "./settings/profiles.ts";
import { webSettings } from "./settings/web.ts";
import { writePrivate } from "./util/files.ts";
import { oneLine } from "./util/text.ts";
import { maskProjectSecrets } from "./workspace/project-secrets.ts";

export interface RunOptions {
  onEvent(event: SuiEvent): void;
  /** USD for this invocation, all agents together. */
  maxCost?: number;
  /** How long one request may keep failing. Unlimited by default, for a front end where the user can stop it. */
  retryForMs?: number;
  /** Whether a request waits for a subscription's limit to reset, in place of failing. */
  waitForPlan?: boolean;
  /** Rules and variable names from the command line. */
  allow?: string[];
  passEnv?: string[];
  /** MCP servers that a front end brings, in the form of `.mcp.json`. */
  servers?: Record<string, unknown>;
}

/** `cwd` is where the user works, which for a mission may be below the config's root. */
export function secretsOf(
  config: Config,
  { passEnv = [], servers }: Pick<RunOptions, "passEnv" | "servers"> = {},
  cwd = config.root,
): Secrets {
  const profiles = Object.entries(config.get(profileSettings));
  const keyNames = profiles.flatMap(([, profile]) => profile.key_env ?? []);
  const secrets = new Secrets(process.env, keyNames, [...config.get(approvalSettings).pass_env, ...passEnv]);
  for (const [name, profile] of profiles) {
    secrets.add(writtenKey(profile) ?? "", `${name}-key`);
    for (const [header, value] of Object.entries(profile.headers ?? {}))
      secrets.addIfSecret(header, value, `${name}-${header}`);
  }
  secrets.add(config.get(webSettings).api_key ?? "", "exa-key");
  const configured = Object.entries(config.get(mcpSettings)).map(([name, server]) => ({ name, ...server }));
  if (configured.length || servers || findMcpFile(config.root).length) {
    const { loadServers, maskKeysOf } = require("./extensions/servers.ts") as typeof import("./extensions/servers.ts");
    // One that is disabled or broken has its key in the config all the same.
    for (const server of [...configured, ...loadServers(config, servers).items]) maskKeysOf(server, secrets);
  }
  maskStoredTokens(secrets);
  for (const folder of new Set([config.root, cwd])) maskProjectSecrets(folder, secrets);
  return secrets;
}

/** A spending cap means nothing for a model without prices. */
export function requirePrices(profile: Profile, maxCost: number | undefined): void {
  if (maxCost === undefined || profile.pricing || profile.included) return;
  throw new UsageError(
    `--max-cost needs the prices of ${profile.model}. Add pricing = { input = …, output = … }, ` +
      `in USD per million tokens, to profile "${profile.name}".`,
  );
}

/** An open run: the journal, config, approvals and spending that all of its agents share. */
export class Run {
  readonly approvals = new Approvals(this);
  readonly limits: { maxCost?: number; retryForMs: number };
  /** The whole run's usage, earlier invocations included. */
  readonly usage: UsageLine[];
  /** What counts toward `maxCost`. Runs that one cap covers share it. */
  wallet: Wallet;
  /** Deny rules, for all agents. It only grows, so a config that is half saved, or changed by one, lifts no ban. */
  readonly denied = new Set<string>();
  /** They hear of each event before the front end does. */
  readonly watchers = new Set<(event: SuiEvent) => void>();
  /** Hears of a config that has been read anew. */
  onConfig: (config: Config) => void = () => {};
  private configProblem: string | undefined;

  private constructor(
    readonly info: RunInfo,
    readonly journal: Journal,
    private readonly lock: Lock,
    public config: Config,
    readonly options: RunOptions,
    readonly secrets: Secrets = secretsOf(config, options, info.cwd),
  ) {
    this.limits = { maxCost: options.maxCost, retryForMs: options.retryForMs ?? Number.POSITIVE_INFINITY };
    this.wallet = new Wallet(options.maxCost);
    this.usage = journal.get("", "usage") ?? [];
    journal.onEvent = (event) => this.publish(event);
    markLatest(info);
    for (const text of config.warnings) this.notice("warning", text);
  }

  /** A new run; with `forkOf`, one that starts as a copy of that run. */
  static create(label: Omit<RunInfo, "id">, config: Config, options: RunOptions): Run {
    const id = makeRunDir();
    const dir = runDir(id);
    try {
      const lock = lockRun(id);
      if (label.forkOf) {
        const source = Journal.read(runDir(label.forkOf));
        source.copyTo(dir);
        source.close();
      }
      const journal = Journal.write(dir, { create: !label.forkOf });
      const secrets = secretsOf(config, options, label.cwd);
      const title = oneLine(secrets.mask(label.title), 100);
      // Written last: a folder without it is not a run.
      writeFileSync(join(dir, "run.json"), JSON.stringify({ ...label, title }), { mode: 0o600 });
      return new Run({ ...label, title, id }, journal, lock, config, options, secrets);
    } catch (error) {
      rmSync(dir, { recursive: true, force: true });
      throw error;
    }
  }

  static open(info: RunInfo, config: Config, options: RunOptions): Run {
    const lock = lockRun(info.id);
    try {
      return new Run(info, Journal.write(runDir(info.id)), lock, config, options);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  get dir(): string {
    return runDir(this.info.id);
  }

  relabel(change: Partial<Pick<RunInfo, "title" | "kind" | "cwd">>): void {
    const { id, ...label } = Object.assign(this.info, change);
    writePrivate(join(this.dir, "run.json"), JSON.stringify(label));
    markLatest(this.info);
  }

  emit(agent: string, event: LiveEvent): void {
    this.publish({ at: Date.now(), agent, ...event });
  }

  private publish(event: SuiEvent): void {
    for (const watch of this.watchers) watch(event);
    this.options.onEvent(event);
  }

  notice(level: "info" | "warning" | "error", text: string, agent = MAIN): void {
    this.emit(agent, { type: "notice", level, text: this.secrets.mask(text) });
  }

  /** Records a request. `charge` is its cost, or an estimate where that is unknown. */
  account(agent: string, request: RequestRecord, charge: number): void {
    this.wallet.spent += charge;
    addToLines(this.usage, agent, request);
    this.journal.atomically(() => {
      this.journal.append(agent, { type: "request", ...request });
      this.journal.set("", "usage", this.usage);
    });
  }

  checkSpending(): void {
    this.wallet.check();
  }

  /** Picks up a saved config. While the files are broken, the last good one stays in force. */
  refreshConfig(): Config {
    if (!this.config.isStale()) return this.config;
    try {
      const { root, warnings } = this.config;
      this.config = new Config(root, this.config);
      this.onConfig(this.config);
      // A change to the project's file ends its trust.
      for (const text of this.config.warnings) if (!warnings.includes(text)) this.notice("warning", text);
      this.configProblem = undefined;
    } catch (error) {
      const problem = `${messageOf(error)} (the settings from before stay in force)`;
      if (problem !== this.configProblem) this.notice("warning", problem);
      this.configProblem = problem;
    }
    return this.config;
  }

  /** For bookkeeping on a path that is already ending, where a failing journal has been reported or soon will be. */
  unlessJournalFails(write: () => void): void {
    try {
      write();
    } catch (error) {
      if (!(error instanceof JournalError)) throw error;
    }
  }

  close(): void {
    this.journal.close();
    this.lock.release();
  }
}
