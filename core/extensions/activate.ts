/** Joins lenses and extensions to every turn. Each loads its code only when there is something to do. */
import { registerHook } from "../agent/hooks.ts";
import { chooseLenses } from "../agent/lenses.ts";
import { MAIN } from "../events.ts";
import { Denied } from "../gate/decision.ts";
import { hookSettings } from "../settings/hooks.ts";
import { mcpSettings } from "../settings/mcp.ts";
import { findMcpFile, findSkills } from "./find.ts";

registerHook({ beforeTurn: chooseLenses });

registerHook({
  async guidance({ run }) {
    const found = findSkills(run.config.root);
    if (!found.length) return undefined;
    const [{ loadSkills, skillIndex }, { problemsOf, warnOnce }] = await Promise.all([
      import("./skills.ts"),
      import("./load.ts"),
    ]);
    const skills = loadSkills(run.config.root, found);
    warnOnce(run, problemsOf(skills));
    return skillIndex(skills.items);
  },
});

registerHook({
  async guidance({ run }) {
    const config = run.refreshConfig();
    const named = { ...run.options.servers, ...config.get(mcpSettings) };
    if (!Object.keys(named).length && !findMcpFile(config.root).length) return undefined;
    const [{ loadServers, maskKeysOf, serverIndex }, { problemsOf, warnOnce }] = await Promise.all([
      import("./servers.ts"),
      import("./load.ts"),
    ]);
    const servers = loadServers(config, run.options.servers);
    for (const server of servers.items) maskKeysOf(server, run.secrets);
    warnOnce(run, problemsOf(servers));
    return serverIndex(servers.items);
  },
});

const LAPSED =
  "Blocked: sui.toml has changed since it was trusted, so its before_tool hooks cannot check this call. " +
  "The user must run `sui trust`, or `sui trust --revoke` to go on without them.";

registerHook({
  async beforeCall(context, needs) {
    const { config } = context.agent.run;
    if (config.guardsLapsed) throw new Denied(LAPSED);
    const { before_tool } = config.get(hookSettings);
    if (before_tool.length) await (await import("./shell-hooks.ts")).beforeTool(before_tool, context, needs);
  },
  async afterCall(context, result, needs) {
    const { after_tool } = context.agent.run.config.get(hookSettings);
    if (after_tool.length) await (await import("./shell-hooks.ts")).afterTool(after_tool, context, needs, result);
  },
  async afterTurn(agent, outcome) {
    const { turn_end } = agent.run.config.get(hookSettings);
    if (turn_end.length && agent.id === MAIN)
      await (await import("./shell-hooks.ts")).turnEnd(turn_end, agent, outcome);
  },
});
