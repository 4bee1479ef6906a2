import "../modules.ts";
import { signIn } from "../../core/accounts/sign-in.ts";
import { standings } from "../../core/accounts/status.ts";
import { Config } from "../../core/config/config.ts";
import { saveSetting } from "../../core/config/save.ts";
import { EXIT, UsageError } from "../../core/errors.ts";
import { NoProvider, resolveProfile } from "../../core/model/profile.ts";
import { configFile } from "../../core/paths.ts";
import { defineCommand } from "../lib/command.ts";
import { withDialog } from "../lib/dialog.ts";
import { printError, printJson, printLine } from "../lib/output.ts";
import { printTable } from "../lib/table.ts";

async function printStatus(json: boolean | undefined): Promise<number> {
  const all = await standings(new Config(process.cwd()));
  if (json) for (const standing of all) printJson(standing);
  else
    printTable(
      all.map(({ profile, model, ready, credentials }) => [ready ? "ok" : "fail", profile, model, credentials]),
    );
  if (!all.length) printError(new NoProvider().message);
  return all.some(({ ready }) => ready) ? EXIT.done : EXIT.failed;
}

export default defineCommand({
  summary: "Sign in to a plan, or set up a key or a local server",
  usage: ["[PROVIDER] [options]", "mcp [NAME] [--manual]", "status [--json]"],
  flags: {
    provider: { value: "NAME", help: "the same as PROVIDER" },
    model: { value: "ID", help: "the profile's model" },
    "base-url": { value: "URL", help: "the server's address" },
    "key-env": { value: "NAME", help: "read the key from this variable" },
    keyring: { help: "keep the key in the OS keyring, not in a file" },
    manual: { help: "paste the browser's last address; nothing listens. The default over SSH" },
    device: { help: "sign in with a device code" },
    account: { value: "EMAIL", help: "use this login, which exists already" },
    profile: { value: "NAME", help: "the profile to save; the provider's name by default" },
    default: { help: "make it the default profile" },
    json: { help: "the status as JSON Lines" },
  },
  examples: [
    ["sui auth codex", "Sign in to a plan: codex or chatgpt (both ChatGPT), copilot, opencode-go"],
    ["sui auth deepseek", "Paste a key: anthropic, openai, deepseek, openrouter, gemini"],
    ["sui auth ollama --model qwen3-coder", "Use a local server: ollama, llama.cpp, vllm"],
    ["sui auth openai-compatible --base-url http://localhost:8000/v1 --model NAME", "Use any server"],
    ["sui auth mcp wiki", "Sign in to the MCP server of that name"],
    ["sui auth status", "Show each profile and where its credentials come from"],
  ],
  async run(flags, [word, extra]) {
    if (word === "mcp") {
      const { signInToMcp } = await import("../../core/accounts/mcp-sign-in.ts");
      printLine(await withDialog((dialog) => signInToMcp(process.cwd(), extra, dialog, flags.manual)));
      return EXIT.done;
    }
    if (extra !== undefined || (word && flags.provider))
      throw new UsageError("Name one provider. See `sui auth --help`.");
    if (word === "status") return printStatus(flags.json);
    if (flags.manual && flags.device) throw new UsageError("--manual and --device disagree.");
    if (flags.keyring && flags["key-env"]) throw new UsageError("--keyring and --key-env disagree.");
    const request = {
      ...flags,
      service: word ?? flags.provider,
      method: flags.manual ? ("manual" as const) : flags.device && ("device" as const),
      baseUrl: flags["base-url"],
      keyEnv: flags["key-env"],
    };
    const defaultName = (): string => resolveProfile(new Config(process.cwd()), "solo").name;
    // There may be none yet, or a broken one.
    const before = await Promise.try(defaultName).catch(() => undefined);
    const { name, model } = await withDialog((dialog) => signIn(process.cwd(), request, dialog));
    if (flags.default) saveSetting(["default_profile"], name);
    const isDefault = defaultName() === name;
    printLine(
      `Saved profile "${name}", with ${model}, in ${configFile()}. Run \`sui${isDefault ? "" : ` --profile ${name}`}\`.`,
    );
    if (isDefault && before && before !== name)
      printLine(`It is now the default. \`sui --profile ${before}\` uses the one before.`);
    return EXIT.done;
  },
});
