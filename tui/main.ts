/** The terminal front end: it takes the terminal, runs until it is told to quit, and gives the terminal back. */
import { Config } from "../core/config/config.ts";
import { EXIT } from "../core/errors.ts";
import { catchStrayErrors } from "../core/extensions/stray-errors.ts";
import { App, type TuiOptions } from "./app.ts";

/** Returns the exit code. A fault is thrown only after the terminal is as it was. */
export async function runTui(options: TuiOptions): Promise<number> {
  const app = new App(options, new Config(options.session.cwd));
  const entered = app.tty.enter();
  for (const signal of ["SIGTERM", "SIGHUP"]) process.once(signal, () => app.quit(EXIT.interrupted));
  // While the terminal is lent out, Ctrl+C is meant for the program that has it.
  process.on("SIGINT", () => app.tty.active && app.quit(EXIT.interrupted));
  process.on("SIGTSTP", () => app.attempt(() => app.suspend()));
  catchStrayErrors((text) => Promise.resolve(app.opening).then(() => app.attempt(() => app.notice(text, "error"))));
  process.stdout.on("resize", () => app.repaint());
  process.stdin.on("end", () => app.quit(EXIT.interrupted));
  try {
    await entered;
    app.start();
    return await app.ended.promise;
  } finally {
    await app.tty.leave();
    await app.attempt(() => app.composer.discard());
    await app.driver?.close?.();
    await app.chat?.close();
  }
}
