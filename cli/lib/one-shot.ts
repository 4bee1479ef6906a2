/** `sui` with a message, a goal or no terminal: one headless turn. */
import "../modules.ts";
import { UsageError } from "../../core/errors.ts";
import { apiKey } from "../../core/model/key.ts";
import type { Profile } from "../../core/model/profile.ts";
import { type Command, checkMessage } from "../../core/session.ts";
import { nearest } from "../../core/util/suggest.ts";
import { requireImageInput } from "../../core/workspace/image.ts";
import type { ChatOptions } from "../../tui/app.ts";
import type { ChatFlags } from "./chat-flags.ts";
import { commandNames } from "./command.ts";
import { runHeadless } from "./headless.ts";
import { readImageFlags, readStdin } from "./input.ts";
import { isTerminal } from "./output.ts";

/** What was probably meant, if the first word is a slip for a command, or one that other programs have. */
function commandMeant([first = ""]: string[]): string | undefined {
  if (first === "version" || first === "resume") return `--${first}`;
  return /^\S+$/.test(first) ? nearest(first, commandNames) : undefined;
}

/** The text of the user's own `/command`. One of the terminal UI's, or any other lone one, is no task for a model. */
async function expanded(typed: string, forced: boolean | undefined): Promise<string> {
  const { expandCommand, splitCommand } = await import("../../core/extensions/commands.ts");
  const own = expandCommand(process.cwd(), typed);
  const [name, args] = splitCommand(typed);
  if (own !== undefined || forced || !name) return own ?? typed;
  if (args && !(await import("../../tui/extend.ts")).isSlashCommand(name)) return typed;
  throw new UsageError(
    `There is no command /${name} here. Those of the terminal UI work once \`sui\` has opened it. To send it as a message, use -p.`,
  );
}

async function readMessage(flags: ChatFlags, words: string[]): Promise<string | undefined> {
  const typed = words.join(" ");
  if (typed === "-" || (flags.print && !words.length && !isTerminal(0))) return readStdin({ required: true });
  if (!words.length && flags.goal === undefined) return undefined;
  const meant = !flags.print && commandMeant(words);
  if (meant) throw new UsageError(`Did you mean \`sui ${meant}\`? To send "${typed}" as a message, use -p.`);
  const message = typed.startsWith("/") ? await expanded(typed, flags.print) : typed;
  const piped = await readStdin({ required: false });
  if (!words.length) return piped.trim() ? piped : undefined;
  return piped.trim() ? `${message}\n\n${piped}` : message;
}

async function commandOf(flags: ChatFlags, message: string | undefined): Promise<Command | undefined> {
  const { goal, until, image: paths = [] } = flags;
  if (until !== undefined && goal === undefined) throw new UsageError("--until goes with --goal.");
  if (goal?.trim() === "" || until?.trim() === "") throw new UsageError("--goal and --until cannot be empty.");
  const images = await readImageFlags(paths);
  // Before a run is made, which would then be the latest with nothing in it.
  if (message !== undefined) checkMessage({ text: `${message}${goal ?? ""}`, images });
  if (goal !== undefined) return { type: "goal", goal: { text: goal, until }, message, images };
  if (message === undefined && (paths.length || flags.print)) throw new UsageError('Give a message: sui "…".');
  return message === undefined ? undefined : { type: "send", text: message, images };
}

export async function runOneShot(flags: ChatFlags, words: string[], options: ChatOptions): Promise<number> {
  const message = await readMessage(flags, words);
  const command = await commandOf(flags, message);
  if (!command && flags.resume === undefined) return (await import("./bare.ts")).startBare(options.cwd);
  const check = async (profile: Profile): Promise<void> => {
    await apiKey(profile);
    if (flags.image) requireImageInput(profile);
  };
  const title = (words.length ? message : flags.goal) || message;
  return runHeadless({ ...options, kind: "headless", title, check }, command ?? { type: "continue" }, {
    json: flags.json,
  });
}
