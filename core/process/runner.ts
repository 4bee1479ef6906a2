/** The one process runner. Every child leads its own session: it has no terminal, and ends with all it started. */
import { messageOf, SuiError } from "../errors.ts";
import { within } from "../util/time.ts";
import { Capture } from "./capture.ts";
import { forgetGroup, guardGroup, guardianPipe } from "./guardian.ts";
import { openPipe } from "./pipe.ts";

export interface Launch {
  cwd: string;
  env: Record<string, string>;
}

export interface ShellLaunch extends Launch {
  /** The command runs in a PTY, and its output goes there and not to `Shell.output`. */
  terminal?: Bun.TerminalOptions;
  /** For a program that speaks a protocol: it reads `Shell.stdin`, its stdout comes here, and only stderr is captured. */
  onStdout?(chunk: Uint8Array): void;
  /** All of its stdin, or true if that is to come through `Shell.endInput`. */
  input?: string | true;
}

/** How long a process has to end by itself after SIGTERM. */
const TERM_GRACE_MS = 500;
/** How long to wait for more output once a shell is gone but something that it started still holds the pipe. */
const DRAIN_MS = 150;

const groups = new Set<number>();

function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** Forgets groups that have emptied, before their ids can be given to someone else. */
function sweep(): void {
  for (const pid of groups) if (!signalGroup(pid, 0) && groups.delete(pid)) forgetGroup(pid);
}

/** Ends a child's process group, politely and then not, and any other group in its session. */
export async function endGroup(child: Pick<Bun.Subprocess, "pid" | "exited">): Promise<void> {
  if (!groups.has(child.pid)) return;
  signalGroup(child.pid, "SIGTERM");
  const deadline = Date.now() + TERM_GRACE_MS;
  await within(child.exited, TERM_GRACE_MS);
  // A shell ends at once, while the program that it waited for still tidies up.
  while (signalGroup(child.pid, 0) && Date.now() < deadline) await Bun.sleep(5);
  signalGroup(child.pid, "SIGKILL");
  // `timeout` and job control move their children to new groups.
  const pkill = Bun.which("pkill");
  if (pkill) await Bun.spawn([pkill, "-KILL", "-s", String(child.pid)], { env: {}, stderr: "ignore" }).exited;
  await child.exited;
  if (groups.delete(child.pid)) forgetGroup(child.pid);
}

/** Starts a program under the guardian. End it with `endGroup`. */
export function spawn<
  const In extends Bun.Spawn.Writable = "ignore",
  const Out extends Bun.Spawn.Readable = "pipe",
  const Err extends Bun.Spawn.Readable = "inherit",
>(argv: string[], options: Launch & Bun.Spawn.SpawnOptions<In, Out, Err>): Bun.Subprocess<In, Out, Err> {
  guardianPipe();
  const child = Bun.spawn<In, Out, Err>(argv, { ...options, detached: true });
  groups.add(child.pid);
  guardGroup(child.pid);
  child.exited.then(sweep);
  return child;
}

export interface Finished {
  exit: number;
  stdout: string;
  stderr: string;
}

/** Runs a program of sui's own choosing, such as git, to its end, and returns all of its output. */
export async function exec(
  argv: string[],
  launch: Launch & { input?: string; signal?: AbortSignal },
): Promise<Finished> {
  const { cwd, env, input, signal } = launch;
  signal?.throwIfAborted();
  const child = spawn(argv, { cwd, env, stdin: Buffer.from(input ?? ""), stdout: "pipe", stderr: "pipe" });
  const stop = (): void => void endGroup(child);
  signal?.addEventListener("abort", stop);
  const [exit, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  signal?.removeEventListener("abort", stop);
  signal?.throwIfAborted();
  return { exit, stdout, stderr };
}

/** The kernel refuses a single argument of 128 KiB or more. */
const ARGUMENT_CHARS = 30_000;
let bashPath: string | null | undefined;

/** A bash command line, with stdout and stderr captured together in the order they were written. */
export class Shell {
  readonly output = new Capture();
  /** Resolves with the exit status once the shell is gone and its output is in. */
  readonly done: Promise<number>;
  /** Set when `done` resolves. */
  exit: number | undefined;
  onOutput: (() => void) | undefined;
  private readonly child: Bun.Subprocess<"ignore" | "pipe" | Buffer, "pipe" | number, "pipe" | number>;

  /** `wrapper` is a program with its arguments, such as a sandbox, that bash is started through. */
  constructor(
    /** What it runs, as the user is told. */
    public command: string,
    { cwd, env, terminal, onStdout, input }: ShellLaunch,
    wrapper: string[] = [],
  ) {
    bashPath ??= Bun.which("bash");
    if (!bashPath) throw new SuiError("bash is not on PATH. Install it to let sui run commands.");
    const enlist = `echo "+ $$" >&3; exec 3>&-${onStdout ? "" : " 2>&1"}; `;
    const long = command.length > ARGUMENT_CHARS;
    const script = long ? 'eval "set --; $(printf %s "$@")"' : command;
    const pieces = long ? ["bash", ...(command.match(new RegExp(`[^]{1,${ARGUMENT_CHARS}}`, "gu")) ?? [])] : ["bash"];
    // Ctrl+C signals the whole group, and only the program may act on it, not the wrapper that waits for it.
    const deaf = terminal && process.platform === "linux" && wrapper.length > 0;
    const through = deaf ? ["env", "--ignore-signal=INT,QUIT", ...wrapper, "env", "--default-signal"] : wrapper;
    // Under sshd bash would read ~/.bashrc, and with it the secrets that were just withheld.
    const bash = [bashPath, "--norc", "-c"];
    // With a trap, a shell that is stopped waits for its program, which a container's init may never reap.
    const trap = terminal || onStdout ? "" : "trap 'exit 143' TERM; ";
    const argv = wrapper.length
      ? ["/bin/sh", "-c", `${enlist}exec "$@"`, "sh", ...through, ...bash, script, ...pieces]
      : [...bash, enlist + trap + script, ...pieces];
    const stdin = onStdout || input === true ? "pipe" : input ? Buffer.from(input) : "ignore";
    using pipe = terminal || onStdout ? undefined : openPipe((from) => this.read(from));
    this.child = Bun.spawn(argv, {
      cwd,
      env,
      terminal,
      detached: true,
      stdio: [stdin, pipe?.fd ?? "pipe", pipe?.fd ?? "pipe", guardianPipe()],
    });
    groups.add(this.child.pid);
    const { stdout, stderr } = this.child;
    const drained = Promise.all([
      pipe?.drained,
      stdout instanceof ReadableStream && this.read(stdout, onStdout),
      // It carries a syntax error in the first line, which bash reports before it runs any of it.
      stderr instanceof ReadableStream && this.read(stderr),
    ]).catch((error) => this.output.add(Buffer.from(`\n[The rest of the output was lost: ${messageOf(error)}]\n`)));
    this.done = this.child.exited.then(async (exit) => {
      await within(drained, DRAIN_MS);
      sweep();
      this.exit = exit;
      return exit;
    });
  }

  get stdin(): Bun.FileSink | undefined {
    const { stdin } = this.child;
    return typeof stdin === "object" ? stdin : undefined;
  }

  /** A shell that is gone takes no input, which its exit status tells. */
  endInput(text: string): void {
    Promise.try(() => Promise.all([this.stdin?.write(text), this.stdin?.end()])).catch(() => {});
  }

  get terminal(): Bun.Terminal | undefined {
    return this.child.terminal;
  }

  /** Whether the shell, or something that it left in the background, is still there. */
  get alive(): boolean {
    return groups.has(this.child.pid) && signalGroup(this.child.pid, 0);
  }

  async stop(): Promise<void> {
    await endGroup(this.child);
    await this.done;
  }

  private async read(stream: ReadableStream<Uint8Array>, take?: ShellLaunch["onStdout"]): Promise<void> {
    const reader = stream.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (take) take(next.value);
      else this.output.add(next.value);
      this.onOutput?.();
    }
  }
}

/** For starting this binary again: either variable would make it behave as Bun, not as sui. */
export function ownEnvironment(): Record<string, string | undefined> {
  const { BUN_OPTIONS, BUN_BE_BUN, ...env } = process.env;
  return env;
}
