import type { Agent } from "../agent/agent.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Access, Mode } from "./access.ts";
import { CommandLine } from "./command-line.ts";
import { allowFlags, type Decision, deniedBy, type Rules } from "./decision.ts";

/** Decides on running one command line. `sandbox` is where it would run, if in one. */
export async function decideCommand(
  { command, unsandboxed, title }: Access & { kind: "command" },
  { workspace, commands }: Agent,
  mode: Mode,
  { allow, deny }: Rules,
  sandbox: Sandbox | undefined,
): Promise<Decision> {
  const restricted = deny.some(({ name }) => name === "read");
  const line = await CommandLine.read(command, { workspace, env: commands.env, restricted, sandbox });
  const ban = await line.deniedBy(deny);
  if (ban) throw deniedBy(ban);
  const unprovable = (await line.doubtedBy(deny)) !== undefined;
  if (mode === "yolo" && !unprovable) return {};

  const sandboxed = sandbox !== undefined;
  const acting = await line.acting();
  if (acting?.length === 0 && !unsandboxed) return { sandboxed, inspection: true };
  const { destructive } = line;
  if (sandboxed && !destructive && !unprovable) return { sandboxed };
  const parts = acting?.length ? acting : undefined;
  const alwaysRules = line.exactRules(parts);
  const usable = unprovable ? allow.filter(({ text }) => alwaysRules.includes(text)) : allow;
  if (mode !== "plan" && (await line.allowedBy(usable, parts))) return { sandboxed };

  const where = unsandboxed && mode === "auto" ? " outside the sandbox" : "";
  const doubt = unprovable ? " that your deny rules cannot be checked against" : "";
  const autoWould = (mode === "ask" || mode === "edits") && !unsandboxed && !destructive && !unprovable;
  return {
    sandboxed,
    question: {
      title: title ?? `Run a ${destructive ? "destructive " : ""}command${where}${doubt}`,
      detail: command,
      sessionRules: line.kindRules(parts),
      alwaysRules,
      cure: `${allowFlags(alwaysRules)}${autoWould ? " or --mode auto" : ""}`,
    },
  };
}
