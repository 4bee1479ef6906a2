export const EXIT = { done: 0, failed: 1, usage: 2, resumeRefused: 3, denied: 4, interrupted: 130 } as const;

/** A failure that is expected to happen. Its message names the cause and the cure, and is shown as it is. */
export class SuiError extends Error {
  readonly exitCode: number = EXIT.failed;
}

/** Bad arguments or config. */
export class UsageError extends SuiError {
  override readonly exitCode = EXIT.usage;
}

export class ResumeRefused extends SuiError {
  override readonly exitCode = EXIT.resumeRefused;

  constructor(
    readonly why: "locked" | "signature" | "format",
    message: string,
  ) {
    super(message);
  }
}

/** A limit was reached with the work still open. */
export class Unfinished extends SuiError {}

/** The journal cannot be written, so nothing more may happen in this turn. */
export class JournalError extends SuiError {}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Any system call can run out of these, so the cure is added here and not where each is made. */
const CURES = new Map([
  ["EMFILE", "Raise `ulimit -n`, then start sui again."],
  ["ENFILE", "The whole system is out of file descriptors: close some programs."],
  ["ENOMEM", "Free some memory."],
]);

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const cure = CURES.get(codeOf(error) ?? "");
  return cure ? `${message}. ${cure}` : message;
}
