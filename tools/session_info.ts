import * as v from "valibot";
import { usageSummary } from "../core/model/usage-text.ts";
import { registerTool } from "../core/registry.ts";

const RECENT_CALLS = 20;

registerTool({
  name: "session_info",
  description: "This run's id, paths, model, mode, usage and latest tool activity.",
  schema: v.object({}),
  access: () => [],
  run(_args, { agent }) {
    const { run, profile, memory } = agent;
    const calls = memory.tail.flatMap(({ id, message }) =>
      message.role === "tool"
        ? [`  ${id}: ${message.name} ${message.status} ${message.details?.summary ?? ""}`.trimEnd()]
        : [],
    );
    const lines = [
      `run: ${run.info.id}${run.info.forkOf ? ` (a fork of ${run.info.forkOf})` : ""}`,
      `agent: ${agent.id}`,
      `workspace: ${agent.workspace.root}`,
      `journal: ${run.journal.db.filename}`,
      `resume: sui ${run.info.kind === "mission" ? "mission " : ""}--resume ${run.info.id}`,
      `export: sui export --run ${run.info.id}`,
      `model: ${profile.model}, effort ${profile.effort ?? "default"}, profile ${profile.name}, epoch ${agent.epoch.value?.epoch}`,
      `mode: ${agent.gate.mode}`,
      `context: about ${memory.tokens} of ${profile.context_window} tokens; ${memory.nextId} messages, ${memory.folded.upTo} folded`,
      ...run.usage.map((line) => `usage (${line.agent}, ${line.purpose}, ${line.model}): ${usageSummary(line)}`),
      `latest calls, by message id:${calls.length ? "" : " none"}`,
      ...calls.slice(-RECENT_CALLS),
    ];
    return { text: lines.join("\n") };
  },
});
