/** Taking the terminal over, and giving it back. */
import { guardTerminal } from "../../core/process/guardian.ts";

const MOUSE_ON = "\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF = "\x1b[?1002l\x1b[?1006l";
// Saved title, focus reports, alternate screen, no wrapping, bracketed paste, and both ways to tell Shift+Enter from Enter.
const ENTER = "\x1b[22;2t\x1b[?1004h\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[>1u\x1b[>4;2m";
const LEAVE = `\x1b[?2026l${MOUSE_OFF}\x1b[?1004l\x1b[23;2t\x1b[>4m\x1b[<u\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l`;
/** Reports that were on their way when the mouse went off must not reach the shell. */
const DRAIN_MS = 25;

export class Tty {
  /** Whether the screen is sui's to draw on. */
  active = false;
  onInput: (bytes: Uint8Array) => void = () => {};
  private mouse = false;
  private askedBackground = false;
  private release = (): void => {};

  async enter(): Promise<void> {
    const guarded = guardTerminal(LEAVE);
    // Node's streams load while the guardian learns the settings to restore.
    if (!process.stdin.listenerCount("error")) {
      // A terminal that has hung up fails every call, and SIGHUP is on its way.
      for (const stream of [process.stdin, process.stdout]) stream.on("error", () => {});
      process.stdin.pause().on("data", (bytes: Buffer) => this.active && this.onInput(bytes));
    }
    this.release = await guarded;
    process.stdin.setRawMode(true).resume();
    this.active = true;
    this.write(ENTER + (this.mouse ? MOUSE_ON : ""));
  }

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  write(text: string): void {
    if (this.active) process.stdout.write(text);
  }

  setMouse(on: boolean): void {
    if (on !== this.mouse) this.write(on ? MOUSE_ON : MOUSE_OFF);
    this.mouse = on;
  }

  /** Once. The answer comes as input, if the terminal has one. */
  askBackground(): void {
    if (!this.askedBackground) this.write("\x1b]11;?\x1b\\");
    this.askedBackground = true;
  }

  /** Puts text on the user's clipboard, over SSH too. */
  copy(text: string): void {
    this.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
    void import("./clipboard.ts").then(({ copyWithPrograms }) => copyWithPrograms(text));
  }

  async leave(): Promise<void> {
    if (!this.active) return;
    // Erased first, or tmux shows the last frame again in a pane that has grown.
    this.write(`\x1b[0m\x1b[2J${LEAVE}`);
    this.active = false;
    await Bun.sleep(DRAIN_MS);
    process.stdin.setRawMode(false).pause();
    this.release();
  }
}
