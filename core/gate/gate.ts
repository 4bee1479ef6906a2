/** Decides whether a call may run, and asks the user where the mode and the rules do not say. */
import type { Agent } from "../agent/agent.ts";
import type { Config } from "../config/config.ts";
import { messageOf, SuiError, UsageError } from "../errors.ts";
import type { ToolCall } from "../messages.ts";
import { tools } from "../registry.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { masksIn } from "../secrets.ts";
import { approvalSettings } from "../settings/approval.ts";
import { nearest } from "../util/suggest.ts";
import type { Access, Mode, Permit } from "./access.ts";
import { allowFlags, combined, type Decision, Denied, deniedBy, type Question, type Rules } from "./decision.ts";
import { decideFile } from "./files.ts";
import { parseRule, parseRules, pathMatcher, RULE_FORMS, type Rule, savedRules, saveRules } from "./rules.ts";

/** Refuses a rule that names no tool: it would protect nothing, and say nothing. */
export function checkRules(config: Config, fromFlags: string[] = []): void {
  const { allow, deny } = config.get(approvalSettings);
  const names = ["read", "edit", ...tools.names()];
  for (const [list, texts] of Object.entries({ allow, deny, flag: fromFlags })) {
    const text = texts.find((rule) => !names.includes(parseRule(rule)?.name ?? ""));
    if (text === undefined) continue;
    const match = nearest(parseRule(text)?.name ?? "", names);
    const problem = `"${text}" is not a rule. ${match ? `Did you mean "${match}"?` : `${RULE_FORMS}.`}`;
    throw list === "flag" ? new UsageError(`--allow: ${problem}`) : config.error(["approval", list], problem, text);
  }
}

/** Tools whose servers a role that only reads may use, under the rules of those who write. */
const SERVED = ["code_intel", "mcp"];

export class Gate {
  readonly granted: Set<string>;
  private sandboxWarned = false;

  constructor(
    protected readonly agent: Agent,
    public mode: Mode,
  ) {
    this.granted = agent.run.approvals.granted;
    for (const text of agent.run.options.allow ?? []) this.granted.add(text);
    // The deny rules count from now, even if the config changes before the first call.
    this.rules();
  }

  /** The mode for the user's own programs: hooks, language servers and MCP servers. */
  get programMode(): Mode {
    return this.agent.options.writersMode ?? this.mode;
  }

  private modeFor({ kind }: Access, tool: string): Mode {
    return SERVED.includes(tool) && (kind === "command" || kind === "external") ? this.programMode : this.mode;
  }

  /** Resolves when all of `needs` are permitted, and throws Denied otherwise. */
  async permit(call: ToolCall, needs: Access[], signal: AbortSignal): Promise<Permit> {
    const rules = this.rules();
    const banned = rules.deny.find(({ name, pattern }) => name === call.name && pattern === undefined);
    if (banned) throw deniedBy(banned);
    const permit = { sandboxed: false, inspection: false };
    const open: (Question & { kind: Access["kind"] })[] = [];
    for (const need of needs) {
      const { question, ...how } = await this.decide(need, call.name, rules);
      Object.assign(permit, how);
      if (!question) continue;
      if (this.modeFor(need, call.name) === "plan" && need.kind !== "consent") {
        throw new Denied(
          "Refused: plan mode only reads and inspects the workspace. Propose this in your plan instead.",
        );
      }
      // The files of one call are approved together.
      const last = open.at(-1);
      if (last?.kind !== need.kind) open.push({ ...question, kind: need.kind });
      else Object.assign(last, combined(last, question));
    }
    for (const question of open) if (!(await this.ask(call, question, signal))) return this.permit(call, needs, signal);
    return permit;
  }

  /** Whether `need` would be permitted without a question. */
  allows(need: Access, tool: string): Promise<boolean> {
    return this.decide(need, tool, this.rules()).then(
      ({ question }) => !question,
      () => false,
    );
  }

  /** For a tool that reads many files under one approved path. The test takes a `Place.shown`. */
  deniedReads(): (shown: string) => boolean {
    const { root } = this.agent.workspace;
    const bans = this.rules().deny.filter(({ name }) => name === "read");
    const tests = bans.map(({ pattern }) => pathMatcher(pattern, root, { anyDepth: true }));
    return (shown) => {
      const inside = !shown.startsWith("/");
      return tests.some((test) => test({ shown, inside, path: inside ? `${root}/${shown}` : shown }));
    };
  }

  /** Forgets a consent, for when its settings change. */
  revoke(capability: string): void {
    this.granted.delete(`consent(${capability})`);
  }

  /** The deny rules in force. */
  get bans(): Rule[] {
    return parseRules(this.agent.run.denied);
  }

  private rules(): Rules {
    const { run } = this.agent;
    const { allow, deny } = run.refreshConfig().get(approvalSettings);
    for (const rule of deny) run.denied.add(rule);
    const saved = this.mode === "yolo" ? [] : savedRules(run.config.root);
    return { allow: parseRules([...allow, ...saved, ...this.granted]), deny: this.bans };
  }

  /** False if the mode changed while the question waited. */
  private async ask(
    call: ToolCall,
    question: Question & { kind: Access["kind"] },
    signal: AbortSignal,
  ): Promise<boolean> {
    const { run, id } = this.agent;
    const detail = run.secrets.mask(question.detail);
    const answer = await run.approvals.ask(id, { ...question, detail, callId: call.id, tool: call.name }, signal);
    signal.throwIfAborted();
    if (answer.choice === "nobody") {
      throw new Denied("Not run: it needs approval, and nobody can be asked. Do what you can without it, then say so.");
    }
    if (answer.choice === "deny")
      throw new Denied(`The user denied this call${answer.reason ? `: ${answer.reason}` : "."}`);
    if (answer.choice === "session") for (const rule of question.sessionRules) this.granted.add(rule);
    if (answer.choice === "always") saveRules(run.config.root, question.alwaysRules);
    return answer.choice !== "review";
  }

  protected async decide(need: Access, tool: string, rules: Rules): Promise<Decision> {
    const mode = this.modeFor(need, tool);
    if (need.kind === "command") return this.decideCommand(need, mode, rules);
    if (need.kind === "read" || need.kind === "write") return decideFile(need, this.agent.workspace, mode, rules);
    if (need.kind === "consent") {
      const { capability, granted, detail } = need;
      const sessionRules = [`consent(${capability})`];
      if (granted || sessionRules.every((rule) => this.granted.has(rule))) return {};
      const cure = `the [${capability}] settings in your config`;
      return { question: { title: `Allow ${capability} access`, detail, sessionRules, alwaysRules: [], cure } };
    }
    const covers = ({ name, pattern = "**" }: Rule): boolean =>
      name === tool && (pattern === need.subject || new Bun.Glob(pattern).match(need.subject));
    const ban = rules.deny.find(covers);
    if (ban) throw deniedBy(ban);
    if (mode === "yolo" || (mode !== "plan" && rules.allow.some(covers))) return {};
    const exact = [`${tool}(${need.subject})`];
    const title = `Call ${need.subject}`;
    return {
      question: { title, detail: need.detail, sessionRules: exact, alwaysRules: exact, cure: allowFlags(exact) },
    };
  }

  private async decideCommand(need: Access & { kind: "command" }, mode: Mode, rules: Rules): Promise<Decision> {
    const [mask] = masksIn(need.command);
    if (mask) throw new SuiError(`${mask} only stands for a secret that you cannot see, so a command cannot use it.`);
    if (mode === "yolo" && rules.deny.length === 0) return {};
    const { decideCommand } = await import("./commands.ts");
    const sandbox = mode === "auto" && !need.unsandboxed ? await this.sandbox() : undefined;
    return decideCommand(need, this.agent, mode, rules, sandbox);
  }

  private async sandbox(): Promise<Sandbox | undefined> {
    try {
      return await this.agent.sandbox();
    } catch (error) {
      const text = `There is no sandbox, so mode auto acts as edits: ${messageOf(error)}`;
      if (!this.sandboxWarned) this.agent.run.notice("warning", text, this.agent.id);
      this.sandboxWarned = true;
      return undefined;
    }
  }
}
