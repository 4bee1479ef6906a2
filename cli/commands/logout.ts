import "../modules.ts";
import { signOut } from "../../core/accounts/status.ts";
import { Config } from "../../core/config/config.ts";
import { UsageError } from "../../core/errors.ts";
import { availableProfiles } from "../../core/model/profile.ts";
import { defineCommand } from "../lib/command.ts";
import { printLine } from "../lib/output.ts";

export default defineCommand({
  summary: "Delete the sign-in or key that sui keeps for a provider or a profile",
  usage: ["[NAME] [--account EMAIL]", "mcp NAME"],
  flags: {
    provider: { value: "NAME", help: "the same as NAME" },
    account: { value: "EMAIL", help: "only this one of several logins" },
  },
  examples: [["sui logout codex", "The Codex CLI's own login is left alone"]],
  async run(flags, words) {
    const config = new Config(process.cwd());
    const profiles = Object.keys(availableProfiles(config));
    if (words[0] === "mcp" && !profiles.includes("mcp")) {
      if (!words[1]) throw new UsageError("Name the MCP server to sign out of.");
      const { signOutOfMcp } = await import("../../core/accounts/mcp-sign-in.ts");
      for (const name of words.slice(1)) printLine(await signOutOfMcp(config.root, name));
      return;
    }
    const given = flags.provider ? [flags.provider] : words;
    if (!given.length && profiles.length > 1) throw new UsageError(`Name what to sign out of: ${profiles.join(", ")}.`);
    if (!given.length && !profiles.length) printLine("sui holds no key or sign-in.");
    for (const name of given.length ? given : profiles)
      printLine((await signOut(config, name, flags.account)).join("\n"));
  },
});
