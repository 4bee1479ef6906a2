/** A sign-in's dialog on the command line: prompts on a terminal, and plain lines anywhere else. */
import { Cancelled, type Dialog } from "../../core/accounts/dialog.ts";
import { printable } from "../../core/util/text.ts";
import { within } from "../../core/util/time.ts";
import { FIRST_BYTE_MS } from "./input.ts";
import { onInterrupt } from "./interrupt.ts";
import { isTerminal, write } from "./output.ts";

const MAX_LINE = 1 << 16;

const say = (text: string): void => write(2, `${printable(text)}\n`);

/** On lines of their own with nothing drawn around them, so that they can be copied. */
const visit: Dialog["visit"] = ({ text, url, code }) => say(`\n${text}\n\n${url}\n${code ? `\nCode: ${code}\n` : ""}`);

function piped(signal: AbortSignal): Dialog {
  const cancelled = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  cancelled.catch(() => {});
  const readLine = async (): Promise<string> => {
    let text = "";
    for await (const chunk of Bun.stdin.stream().pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (text.includes("\n") || text.length > MAX_LINE) break;
    }
    return text.split("\n")[0]?.trim() ?? "";
  };
  let line: Promise<string> | undefined;
  const firstLine = (): Promise<string> => (line ??= readLine());
  return {
    signal,
    interactive: false,
    piped: async () => (isTerminal(0) ? "" : ((await within(firstLine(), FIRST_BYTE_MS, signal)) ?? "")),
    say,
    visit,
    ask({ message }) {
      say(`${message}:`);
      return Promise.race([firstLine(), cancelled]);
    },
    choose: async (_message, [first]) => first?.value ?? "",
  };
}

export async function withDialog<T>(work: (dialog: Dialog) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const { signal } = controller;
  const cancel = (): void => controller.abort(new Cancelled());
  onInterrupt(cancel);
  if (!isTerminal(0) || !isTerminal(2)) return work(piped(signal));

  const [clack, { prompting }] = await Promise.all([import("@clack/prompts"), import("./approve.ts")]);
  // Between prompts too, Esc and Ctrl+C cancel.
  const onKey = (key: Buffer): void => {
    if (String(key) === "\x1b" || String(key) === "\x03") cancel();
  };
  const watchKeys = (on: boolean): void => {
    process.stdin.setRawMode(on)[on ? "on" : "off"]("data", onKey)[on ? "resume" : "pause"]();
  };
  const answer = async (prompt: () => Promise<unknown>, withdrawn?: AbortSignal): Promise<string> => {
    signal.throwIfAborted();
    watchKeys(false);
    const value = await prompt();
    watchKeys(true);
    if (!clack.isCancel(value)) return String(value ?? "");
    withdrawn?.throwIfAborted();
    cancel();
    throw signal.reason;
  };
  return prompting((io) => {
    watchKeys(true);
    return work({
      signal,
      interactive: true,
      say,
      visit,
      ask({ message, secret, initial, signal: withdrawn }) {
        const common = { ...io, message, signal: withdrawn ? AbortSignal.any([signal, withdrawn]) : signal };
        return answer(
          () => (secret ? clack.password(common) : clack.text({ ...common, initialValue: initial })),
          withdrawn,
        );
      },
      choose(message, given) {
        const options = given.map(({ value, label, hint }) => ({
          value,
          label: printable(label),
          hint: hint && printable(hint),
        }));
        const prompt = { ...io, message, options, signal, maxItems: 14 };
        return answer(() => (options.length > 14 ? clack.autocomplete(prompt) : clack.select(prompt)));
      },
    }).finally(() => watchKeys(false));
  });
}
