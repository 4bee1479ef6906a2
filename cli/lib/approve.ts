import type { Key } from "node:readline";
import { ReadStream } from "node:tty";
import { isCancel, log, type SelectOptions, select, settings, text } from "@clack/prompts";
import type { ApprovalAnswer, ApprovalRequest } from "../../core/gate/access.ts";
import { guardTerminal } from "../../core/process/guardian.ts";
import { printable } from "../../core/util/text.ts";
import { isTerminal, paintDiff, paintFor } from "./output.ts";

const SHOW_CURSOR = "\x1b[?25h";

const DRAIN_MS = 10;
const YES = /^y(?:es?)?$/i;

type Terminal = { input: NodeJS.ReadStream; output: NodeJS.WriteStream };

let keyboard: NodeJS.ReadStream | undefined;

// These would move a menu from No to Yes while a sentence is typed or corrected.
for (const letter of "hjkl") settings.aliases.delete(letter);
for (const arrow of ["left", "right"] as const) settings.actions.delete(arrow);

/** Runs clack prompts on stderr, with the guardian ready to restore the terminal. */
export async function prompting<T>(work: (io: Terminal) => Promise<T>): Promise<T> {
  // With a message piped in, the keys come from the terminal that stderr is.
  const fd = isTerminal(0) ? 0 : 2;
  keyboard ??= fd === 0 ? process.stdin : new ReadStream(fd);
  const release = await guardTerminal(SHOW_CURSOR, fd);
  try {
    return await work({ input: keyboard, output: process.stderr });
  } finally {
    release();
  }
}

/** Drops the keys that were pressed before there was a question, and says whether they left a line open. */
async function dropTypeAhead(input: NodeJS.ReadStream): Promise<boolean> {
  let open = false;
  const drop = (keys: Buffer): void => {
    open = !/[\r\n]$/.test(String(keys));
  };
  input.setRawMode(true).on("data", drop).resume();
  // Twice, so that the input is polled in between however late the first timer fires.
  await Bun.sleep(DRAIN_MS);
  await Bun.sleep(DRAIN_MS);
  input.off("data", drop);
  return open;
}

/** A menu whose first options are No and Yes. It starts on No. Typing `y` or `yes` moves it to Yes, and other text to No. */
async function noOrYes<T>(menu: Terminal & SelectOptions<T>): ReturnType<typeof select<T>> {
  const { input, options } = menu;
  // What follows an open line is the rest of it.
  let typed = (await dropTypeAhead(input)) ? "…" : "";
  let at = 0;
  const onKey = (character: string | undefined, { name }: Key): void => {
    if (name === "up" || name === "down") at = (at + (name === "up" ? options.length - 1 : 1)) % options.length;
    if (!character || name === "return" || name === "enter") return;
    typed = name === "backspace" ? typed.slice(0, -1) : typed + character;
    const wanted = YES.test(typed) ? 1 : 0;
    while (at !== wanted) input.emit("keypress", undefined, { name: at < wanted ? "down" : "up" });
  };
  input.on("keypress", onKey);
  return select(menu).finally(() => input.off("keypress", onKey).setRawMode(false).pause());
}

/** Asks on the terminal. Undefined if the user cancels, or `signal` closes the question. */
export function askOnTerminal(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
  return prompting(async (io) => {
    const paint = await paintFor(2);
    const rules = (list: string[]): string =>
      // The rule for a script of several lines is that script, which stands just above.
      list.some((rule) => rule.includes("\n")) && request.kind === "command"
        ? "exactly this command"
        : printable(list.join(", "));
    const detail = request.kind === "write" ? paintDiff(request.detail.trimEnd(), paint) : printable(request.detail);
    log.warn(`${paint.bold(printable(request.title))}\n${detail}`, io);
    const choice = await noOrYes<"deny" | "explain" | "once" | "session" | "always">({
      ...io,
      signal,
      message: "Allow it?",
      options: [
        { value: "deny", label: "No" },
        { value: "once", label: "Yes, once" },
        ...(request.sessionRules.length
          ? [{ value: "session" as const, label: `Yes, until sui exits: ${rules(request.sessionRules)}` }]
          : []),
        ...(request.alwaysRules.length
          ? [{ value: "always" as const, label: `Yes, always in this workspace: ${rules(request.alwaysRules)}` }]
          : []),
        { value: "explain", label: "No, and tell it why" },
      ],
    });
    if (isCancel(choice)) return undefined;
    if (choice !== "explain") return { choice };
    const reason = await text({ ...io, signal, message: "What should it do instead?" });
    return isCancel(reason) ? undefined : { choice: "deny", reason };
  });
}

/** A question on the terminal, to which Enter says no. */
export async function confirmOnTerminal(message: string): Promise<boolean> {
  const options = [
    { value: false, label: "No" },
    { value: true, label: "Yes" },
  ];
  return (await prompting((io) => noOrYes({ ...io, message, options }))) === true;
}
