import type { Key } from "node:readline";
import { ReadStream } from "node:tty";
import { isCancel, log, type SelectOptions, select, settings, text } from "@clack/prompts";
import type { ApprovalAnswer, ApprovalRequest } from "../../core/gate/access.ts";
import { guardTerminal } from "../../core/process/guardian.ts";
import { printable } from "../../core/util/text.ts";
import { isTerminal, paintDiff, paintFor } from "./output.ts";

const SHOW_CURSOR = "\x1b[?25h";

/** A key that comes sooner after the question, or after another key, is part of a text that was being typed. */
const PAUSE_MS = 350;
const YES = /^y(?:es?)?$/i;

type Terminal = { input: NodeJS.ReadStream; output: NodeJS.WriteStream };

let keyboard: NodeJS.ReadStream | undefined;

// As vim's keys they would move a menu from No to Yes, in any sentence that is typed ahead.
for (const letter of "hjkl") settings.aliases.delete(letter);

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

/** A menu whose first options are No and Yes. It starts on No, and a lone `y` or `yes` moves it to Yes. */
function noOrYes<T>(menu: Terminal & SelectOptions<T>): ReturnType<typeof select<T>> {
  const { input } = menu;
  let [typed, typedAt] = ["…", Date.now()];
  const onKey = (character: string | undefined, { sequence, name }: Key): void => {
    if (!sequence || name === "return") return;
    // After an arrow key, the place in the menu is the user's own.
    if (!character) return void input.off("keypress", onKey);
    const wasYes = YES.test(typed);
    [typed, typedAt] = [(Date.now() - typedAt < PAUSE_MS ? typed : "") + character, Date.now()];
    if (YES.test(typed) !== wasYes) input.emit("keypress", undefined, { name: wasYes ? "up" : "down" });
  };
  input.on("keypress", onKey);
  return select(menu).finally(() => input.off("keypress", onKey));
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
