/** Plain writes to stdout and stderr. `process.stdout` is avoided: its first use costs more than a whole request. */
import { fstatSync, writeSync } from "node:fs";
import { codeOf, EXIT, messageOf, SuiError } from "../../core/errors.ts";
import { printable } from "../../core/util/text.ts";

export function write(fd: 1 | 2, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (codeOf(error) === "EAGAIN") Bun.sleepSync(1);
      // A reader that has left, as `head` does, or a terminal that has closed, is no reason to drop the work.
      else if (fd === 2 || codeOf(error) === "EPIPE" || codeOf(error) === "EIO") return;
      else throw error;
    }
  }
}

export const printLine = (text: string): void => write(1, `${printable(text)}\n`);

export const printJson = (value: object): void => write(1, `${JSON.stringify(value)}\n`);

export const printError = (text: string): void => write(2, `sui: ${printable(text)}\n`);

/** Returns the exit code. */
export function printFailure(error: unknown): number {
  const expected = error instanceof SuiError || (error instanceof Error && "syscall" in error);
  printError(expected ? messageOf(error) : `internal error: ${error instanceof Error ? error.stack : error}`);
  return error instanceof SuiError ? error.exitCode : EXIT.failed;
}

export const isTerminal = (fd: 0 | 1 | 2): boolean => {
  const stats = fstatSync(fd);
  // Asking costs a module load, which /dev/null, the usual stand-in, need not pay.
  return stats.isCharacterDevice() && stats.rdev !== NULL_DEVICE && require("node:tty").isatty(fd);
};

/** Input from a pipe or a file leaves the user at the terminal. `</dev/null` says that nobody is. */
export const canAsk = (): boolean => isTerminal(2) && (isTerminal(0) || !fstatSync(0).isCharacterDevice());

/** On a terminal, sets the text of a line on stderr that is redrawn in place. Empty text takes it away. */
export function statusLine(): ((text: string) => void) | undefined {
  if (!isTerminal(2) || process.env.TERM === "dumb") return undefined;
  let shown = "";
  return (text) => {
    if (text !== shown) write(2, `\r${text}\x1b[K`);
    shown = text;
  };
}

const NULL_DEVICE = process.platform === "darwin" ? 0x3000002 : 0x103;

export type Paint = Record<"dim" | "bold" | "red" | "green" | "yellow" | "cyan", (text: string) => string>;

/** Colours for a terminal, and none elsewhere. */
export async function paintFor(fd: 1 | 2): Promise<Paint> {
  if (isTerminal(fd) && !process.env.NO_COLOR) return (await import("chalk"))[fd === 1 ? "default" : "chalkStderr"];
  return { dim: String, bold: String, red: String, green: String, yellow: String, cyan: String };
}

export function paintDiff(diff: string, paint: Paint): string {
  const colours: Record<string, Paint["dim"]> = { "+": paint.green, "-": paint.red, "@": paint.cyan };
  return printable(diff).replace(/^.+$/gm, (line) => colours[line[0] ?? ""]?.(line) ?? line);
}
