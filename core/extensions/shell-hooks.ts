/** The user's own commands, run before and after a tool call and at the end of a turn. */
import { relative } from "node:path";
import type { Agent } from "../agent/agent.ts";
import type { ToolContext, ToolResult } from "../agent/tool.ts";
import { trustIn } from "../config/trust.ts";
import { messageOf, SuiError } from "../errors.ts";
import type { Outcome } from "../events.ts";
import type { Access } from "../gate/access.ts";
import { Denied } from "../gate/decision.ts";
import { tools } from "../registry.ts";
import type { ToolHook } from "../settings/hooks.ts";
import { suggest } from "../util/suggest.ts";
import { clip, oneLine, shellQuote } from "../util/text.ts";
import { findHookScripts, HOOK_SCRIPTS } from "./find.ts";
import { readExtension, warnOnce } from "./load.ts";

type ShellHook = Omit<ToolHook, "tools">;

interface HookEvent {
  hook_event_name: "before_tool" | "after_tool" | "turn_end";
  tool_name?: string;
  paths?: string[];
  [field: string]: unknown;
}

const OUTPUT_BYTES = 4000;
/** How hooks written for Claude Code refuse while they exit 0. There is no asking here, so `ask` refuses too. */
const REFUSAL = /"(?:permissionDecision|decision)"\s*:\s*"(?:deny|block|ask)"/;
const WAY_OUT = "The user can set unsandboxed = true on the hook.";

const label = ({ command }: ShellHook): string => `hook \`${oneLine(command, 80)}\``;

/** Where the model edits unasked, it decides what a hook such as `npm run lint` runs. Throws if there is no sandbox. */
async function needsSandbox(agent: Agent, { unsandboxed }: ShellHook): Promise<boolean> {
  const mode = agent.gate.programMode;
  if (unsandboxed || (mode !== "edits" && mode !== "auto")) return false;
  await agent.sandbox().catch((error) => {
    throw new SuiError(`in mode ${mode} it needs the sandbox, and there is none: ${messageOf(error)}. ${WAY_OUT}`);
  });
  return true;
}

function requireTrustedScripts({ run, workspace: { root } }: Agent): void {
  const trusted = trustIn(run.config.root);
  for (const script of findHookScripts(root)) {
    const name = relative(root, script.path);
    if (!trusted(name, readExtension(root, script))) throw new SuiError(`${name} needs \`sui trust\`.`);
  }
}

/** Returns the hook's objection, if it has one, and throws if it could not give a verdict. */
async function runHook(
  agent: Agent,
  hook: ShellHook,
  event: HookEvent,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { run, workspace } = agent;
  if (hook.command.includes(HOOK_SCRIPTS)) requireTrustedScripts(agent);
  const sandboxed = await needsSandbox(agent, hook);
  const facts = { ...event, cwd: workspace.root, session_id: run.info.id, agent: agent.id };
  const secrets = agent.freshSecrets();
  // Value by value: once in JSON, a secret with a quote or a line break is no longer recognised.
  const input = JSON.stringify(facts, (_key, value) => (typeof value === "string" ? secrets.maskKnown(value) : value));
  const variables = `SUI_TOOL=${shellQuote(event.tool_name ?? "")} SUI_FILE=${shellQuote(event.paths?.[0] ?? "")}`;
  const { output, exit, ended } = await agent.commands.run(`${variables} bash --norc -c ${shellQuote(hook.command)}`, {
    input: `${input}\n`,
    sandboxed,
    timeoutMs: hook.timeout_seconds * 1000,
    signal,
  });
  if (ended === "stopped") throw new SuiError("it was stopped.");
  const where = sandboxed ? `\n[It ran in the sandbox. ${WAY_OUT}]` : "";
  if (ended) throw new SuiError(`it took over ${hook.timeout_seconds} s (timeout_seconds).${where}`);
  const said = clip(secrets.mask(output).trim(), OUTPUT_BYTES);
  if (exit === 126 || exit === 127) throw new SuiError(said + where);
  return exit === 0 && !REFUSAL.test(output) ? undefined : (said || `exit ${exit}`) + where;
}

/** Throws for a name that is no tool's: the hook would seem to guard, and never run. */
function matches(hook: ToolHook, tool: string, needs: Access[]): boolean {
  const known = ["edit", "read", ...tools.names()].map((name) => name.toLowerCase());
  const wanted = hook.tools.map((name) => name.toLowerCase());
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown) throw new SuiError(`there is no tool "${unknown}". ${suggest(unknown, known)}`);
  const kinds = needs.map(({ kind }) => (kind === "write" ? "edit" : kind));
  return !wanted.length || [tool.toLowerCase(), ...kinds].some((name) => wanted.includes(name));
}

const callFacts = ({ agent, call }: ToolContext, needs: Access[]): Omit<HookEvent, "hook_event_name"> => ({
  tool_name: call.name,
  tool_input: JSON.parse(call.args),
  paths: needs.flatMap((need) => ("path" in need ? agent.workspace.locate(need.path).path : [])),
});

export async function beforeTool(hooks: ToolHook[], context: ToolContext, needs: Access[]): Promise<void> {
  const { agent, call, signal } = context;
  for (const hook of hooks) {
    let objection: string | undefined;
    try {
      if (!matches(hook, call.name, needs)) continue;
      objection = await runHook(agent, hook, { hook_event_name: "before_tool", ...callFacts(context, needs) }, signal);
    } catch (error) {
      signal.throwIfAborted();
      const problem = `The ${label(hook)} is broken, so it blocks the call: ${messageOf(error)}`;
      warnOnce(agent.run, [problem]);
      throw new Denied(problem);
    }
    if (objection) throw new Denied(`Blocked by the user's ${label(hook)}: ${objection}`);
  }
}

/** Never throws: the call has run, and its result must be recorded. */
export async function afterTool(
  hooks: ToolHook[],
  context: ToolContext,
  needs: Access[],
  result: ToolResult,
): Promise<void> {
  const { agent, call, signal } = context;
  for (const hook of hooks) {
    try {
      if (signal.aborted || !matches(hook, call.name, needs)) continue;
      const tool_response = { status: result.status ?? "ok", text: agent.run.secrets.mask(result.text) };
      const event: HookEvent = { hook_event_name: "after_tool", ...callFacts(context, needs), tool_response };
      const objection = await runHook(agent, hook, event, signal);
      if (objection) result.text += `\n[The call ran. Then the user's ${label(hook)} failed:]\n${objection}`;
    } catch (error) {
      if (!signal.aborted) warnOnce(agent.run, [`Skipped the ${label(hook)}: ${messageOf(error)}`]);
    }
  }
}

export async function turnEnd(hooks: ShellHook[], agent: Agent, outcome: Outcome): Promise<void> {
  const last = agent.memory.tail.at(-1)?.message;
  const event: HookEvent = {
    hook_event_name: "turn_end",
    ...outcome,
    reply: last?.role === "assistant" ? last.text : "",
  };
  for (const hook of hooks) {
    // It runs after a stop too, so only its timeout ends it.
    const objection = await runHook(agent, hook, event, new AbortController().signal).catch(messageOf);
    if (objection) agent.run.notice("warning", `The ${label(hook)} failed: ${objection}`, agent.id);
  }
}
