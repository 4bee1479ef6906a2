import { EXIT } from "../../core/errors.ts";
import { isTerminal } from "./output.ts";

/** Calls `stop` at the first signal. A second one exits at once, and the guardian cleans up. */
export function onInterrupt(stop: (reason: string) => void): void {
  let count = 0;
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => (count++ ? process.exit(EXIT.interrupted) : stop(`Interrupted by ${name}.`)));
  }
  // A terminal that closes sends this twice. nohup takes stderr off the terminal and ignores it, which a handler would undo.
  if (isTerminal(2)) process.on("SIGHUP", () => stop("The terminal was closed."));
}
