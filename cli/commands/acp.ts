import { CHAT_FLAGS } from "../lib/chat-flags.ts";
import { defineCommand, loadCommand } from "../lib/command.ts";
import { choiceOf, MODEL_FLAGS, RUN_FLAGS, runOptionsOf } from "../lib/run-flags.ts";

const { json, ...forRuns } = RUN_FLAGS;
const { carry } = CHAT_FLAGS;

export default defineCommand({
  summary: "Serve an editor over the Agent Client Protocol, on stdin and stdout",
  flags: { ...MODEL_FLAGS, ...forRuns, carry, "sign-in": { help: "run `sui auth` instead; editors add this" } },
  examples: [["sui acp --mode edits", "The command to give Zed, a JetBrains IDE or Neovim"]],
  async run(flags) {
    if (flags["sign-in"]) return (await (await loadCommand("auth")).run({}, [])) ?? undefined;
    const [{ serve }] = await Promise.all([import("../../acp/server.ts"), import("../modules.ts")]);
    await serve({ ...runOptionsOf(flags), choice: choiceOf(flags), carry: flags.carry });
    return undefined;
  },
});
