import { EXIT, UsageError } from "../core/errors.ts";
import { expandHome } from "../core/paths.ts";
import { statOf } from "../core/util/files.ts";
import { commandNames, loadCommand, parseFlags } from "./lib/command.ts";
import { printFailure, printLine } from "./lib/output.ts";
import { enterDirectory } from "./lib/start-up.ts";

/** Runs the command that the arguments, or the name that the binary was called by, stand for. */
export async function dispatch(argv0: string, argv: string[]): Promise<number> {
  try {
    const alias = /(?:^|\/)sui-(\w+)$/.exec(argv0)?.[1] ?? "";
    const args = commandNames.includes(alias) ? [alias, ...argv] : [...argv];
    const at = args[0] === "-C" ? 2 : 0;
    if (args[at] === "--import") args[at] = "import";
    const name = commandNames.includes(args[at] ?? "") ? args.splice(at, 1)[0] : undefined;
    const command = await loadCommand(name);
    const { flags, words } = parseFlags(command, args, name, name ? [] : commandNames);
    if (flags.help) {
      printLine(await (await import("./lib/help.ts")).helpText(name));
      return EXIT.done;
    }
    const directory = flags.directory && expandHome(flags.directory);
    if (directory && !statOf(directory)?.isDirectory()) throw new UsageError(`-C: ${directory} is not a directory.`);
    await enterDirectory(directory);
    return (await command.run(flags, words)) ?? EXIT.done;
  } catch (error) {
    return printFailure(error);
  }
}
