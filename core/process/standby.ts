/** Starting bash takes longer than all the rest of a step, so the next command's shell starts while this one runs. */
import { within } from "../util/time.ts";
import { type Launch, Shell } from "./runner.ts";

const AWAIT_COMMAND = [
  // Only a whole command runs: it ends with a NUL.
  "read -r -d '' || exit",
  "exec </dev/null",
  // The folder may have been replaced during the wait.
  '[ . -ef "$PWD" ] || cd "$PWD" || exit',
  "SECONDS=0",
  'eval "$REPLY"',
].join("; ");

/** bash reads a pipe byte by byte, and in the locale's encoding. */
const READS_SAFELY = /^[\t\n -~]{1,2000}$/;

class WaitingShell extends Shell {
  constructor(readonly launch: Launch) {
    super(AWAIT_COMMAND, { ...launch, input: true });
  }

  give(command: string): this {
    this.command = command;
    this.endInput(`${command}\0`);
    return this;
  }
}

/** Each shell is fresh, and runs one command. */
export class Standby {
  private waiting: WaitingShell | undefined;

  start(command: string, launch: Launch): Shell {
    // The file that BASH_ENV names must see what the last command did.
    if (!READS_SAFELY.test(command) || launch.env.BASH_ENV) return new Shell(command, launch);
    if (!this.waiting?.alive || !Bun.deepEquals(this.waiting.launch, launch)) void this.close();
    const shell = (this.waiting ?? new WaitingShell(launch)).give(command);
    this.waiting = undefined;
    try {
      this.waiting = new WaitingShell(launch);
    } catch {
      // This command is running already. The next one reports why no shell can start.
    }
    return shell;
  }

  async close(): Promise<void> {
    const shell = this.waiting;
    this.waiting = undefined;
    shell?.endInput("");
    if (shell) await within(shell.done, 500);
  }
}
