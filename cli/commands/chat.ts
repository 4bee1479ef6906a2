import { UsageError } from "../../core/errors.ts";
import { version } from "../../package.json";
import { ANY_RUN, CHAT_FLAGS, sessionOptions } from "../lib/chat-flags.ts";
import { defineCommand } from "../lib/command.ts";
import { isTerminal, printLine } from "../lib/output.ts";
import { startUp } from "../lib/start-up.ts";

export default defineCommand({
  summary: "sui is a coding agent for the terminal.",
  usage: ["[options]", "[options] MESSAGE", "[options] --resume [ID] [MESSAGE]", "COMMAND [--help]"],
  flags: CHAT_FLAGS,
  examples: [
    ["sui", "Open the terminal UI, and go on with this directory's chat"],
    ['sui "fix the failing test"', "One turn; it asks before it edits or runs anything"],
    ['sui --mode auto "add a --verbose flag"', "Edits and sandboxed commands run without asking"],
    ['git diff | sui --mode plan "review this"', "Piped input is added to the message"],
    ['sui --resume latest "now add tests"', "Go on with this directory's latest run"],
    ['sui --mode auto --goal "tests pass" --until "npm test" --max-cost 2', "Work until a command succeeds"],
  ],
  async run(flags, words) {
    if (flags.version) {
      printLine(`sui ${version}`);
      return undefined;
    }
    const options = sessionOptions(flags);
    const { print, json, goal, until, image } = flags;
    const bare =
      (flags.mission || !words.length) && [print, json, goal, until, image].every((flag) => flag === undefined);
    const headless = !bare || !isTerminal(0) || !isTerminal(1);
    if (headless && flags.mission)
      throw new UsageError('--mission opens the terminal UI. Without it, use `sui mission --task "…"`.');
    // Each path loads only its own code, since both are timed from the start of the process.
    if (headless) return (await import("../lib/one-shot.ts")).runOneShot(flags, words, options);
    return (await import("../../tui/main.ts")).runTui({
      session: options,
      fresh: flags.new,
      first: flags.mission && ["/mission", ...words].join(" "),
      pick: flags.resume === ANY_RUN,
      loadModules(warn) {
        startUp.warn = warn;
        return import("../modules.ts");
      },
    });
  },
});
