import { percent } from "../../core/util/text.ts";
import { statusLine, write } from "./output.ts";

const LOG_EVERY_MS = 2000;

/** Progress on stderr: one line that is redrawn on a terminal, and a line now and then elsewhere. */
export function progressLine(): { show(what: string, fraction: number, detail: string): void; end(): void } {
  const redraw = statusLine();
  let loggedAt = Date.now();
  return {
    show(what, fraction, detail) {
      const text = `${what}: ${percent(Math.min(1, fraction))}, ${detail}`;
      redraw?.(text);
      if (redraw || Date.now() - loggedAt < LOG_EVERY_MS) return;
      loggedAt = Date.now();
      write(2, `${text}\n`);
    },
    end: () => redraw?.(""),
  };
}
