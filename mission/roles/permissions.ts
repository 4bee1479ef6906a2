/** Where a role's calls are decided otherwise than a chat's. */
import type { Agent } from "../../core/agent/agent.ts";
import type { Access, Mode } from "../../core/gate/access.ts";
import { type Decision, Denied, type Rules } from "../../core/gate/decision.ts";
import { Gate } from "../../core/gate/gate.ts";
import { bannedCommands } from "../bans.ts";
import type { Planned } from "../context.ts";
import { counterpart } from "../copy.ts";
import { objection } from "../gates/ownership.ts";
import { isInGitFolder } from "../paths.ts";
import { commandsOf } from "../plan.ts";

export const workersMode = ({ mode }: Planned): Mode => (mode === "yolo" ? "yolo" : "auto");

export class RoleGate extends Gate {
  /** A task often names the user's own files by their full path. That is no reason to stop and ask. */
  protected override async decide(need: Access, tool: string, rules: Rules): Promise<Decision> {
    const decision = await super.decide(need, tool, rules);
    if (!decision.question || need.kind !== "read") return decision;
    const { run, workspace } = this.agent;
    const { inside, path } = workspace.locate(need.path);
    const own = !inside && counterpart(run, workspace.root, path);
    if (!own) return decision;
    throw new Denied(`Refused: that is the user's checkout. Use the path ${workspace.locate(own).shown} in yours.`);
  }
}

/** What approving a plan permits: edits to owned paths, the plan's commands, and sandboxed ones. */
export class WorkerGate extends RoleGate {
  constructor(
    agent: Agent,
    private readonly mission: Planned,
    private readonly owned: string[],
  ) {
    super(agent, workersMode(mission));
  }

  protected override async decide(need: Access, tool: string, rules: Rules): Promise<Decision> {
    const { mission, owned } = this;
    if (need.kind === "write") {
      const { shown, inside } = this.agent.workspace.locate(need.path);
      const ours = inside && !isInGitFolder(shown);
      const why = ours ? objection(mission, owned, shown) : `${shown} is outside your files`;
      if (why) throw new Denied(`Refused: ${why}. You own: ${owned.join(", ")}`);
    }
    const decision = await super.decide(need, tool, rules);
    if (!decision.question) return decision;
    const approved = need.kind === "write" || (need.kind === "command" && (await this.approves(need, decision)));
    return approved ? { ...decision, question: undefined } : decision;
  }

  private async approves(need: Access & { kind: "command" }, { sandboxed }: Decision): Promise<boolean> {
    const { plan, request, run } = this.mission;
    if (need.unsandboxed && this.mission.sandboxed) return false;
    if ([...commandsOf(plan), ...request.acceptance].includes(need.command.trim())) return true;
    // Even a destructive one can harm nothing but this checkout.
    return sandboxed === true && !(await bannedCommands(run, [need.command])).length;
  }
}
