import { maskStoredTokens } from "../accounts/mask.ts";
import type { Agent } from "../agent/agent.ts";
import { randomHex } from "../util/hash.ts";
import { within } from "../util/time.ts";
import { Shell, type ShellLaunch } from "./runner.ts";
import { Standby } from "./standby.ts";

/** Nobody is there to page, type or edit. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  TERM: "dumb",
  NO_COLOR: "1",
};

/** A PTY is not the user's own terminal, so what describes that one is blanked. */
const TERMINAL = { TERM: "xterm-256color", COLORTERM: "truecolor", TERM_PROGRAM: "", TMUX: "", LINES: "", COLUMNS: "" };

/** For commands that run unasked because they only look: git must not write, or start a repository's helpers. */
export const INSPECTING = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_CONFIG_PARAMETERS: "'core.fsmonitor=false' 'core.hooksPath=/dev/null' 'safe.bareRepository=explicit'",
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
  CDPATH: "",
  RIPGREP_CONFIG_PATH: "",
};

export interface CommandOptions {
  sandboxed?: boolean;
  inspection?: boolean;
  /** Runs it in a PTY. */
  terminal?: Bun.TerminalOptions;
  onStdout?: ShellLaunch["onStdout"];
  input?: string;
}

export interface CommandResult {
  output: string;
  /** Null if it was ended by sui. */
  exit: number | null;
  ended?: "timeout" | "stopped";
}

/** One agent's shell commands. Whatever they leave running ends with the agent. */
export class Commands {
  readonly jobs = new Map<string, Shell>();
  private readonly shells = new Set<Shell>();
  private readonly standby = new Standby();

  constructor(private readonly agent: Agent) {}

  /** The environment of every program that the agent starts. */
  get env(): Record<string, string> {
    return { ...this.agent.run.secrets.environment, ...UNATTENDED };
  }

  async start(
    command: string,
    { sandboxed, inspection, terminal, onStdout, input }: CommandOptions = {},
  ): Promise<Shell> {
    // An inspection gets no pager even in a PTY: from a pager, any command could be typed.
    const attended = terminal && { ...this.agent.run.secrets.environment, ...TERMINAL };
    const usual = inspection ? { ...this.env, ...INSPECTING } : (attended ?? this.env);
    const env = { ...usual, ...this.agent.options.copy?.env };
    const launch = { cwd: this.agent.workspace.root, env, terminal, onStdout, input };
    const sandbox = sandboxed ? await this.agent.sandbox() : undefined;
    const shell = sandbox
      ? sandbox.start(command, launch, { inspection, bans: this.agent.gate.bans })
      : terminal || onStdout || input
        ? new Shell(command, launch)
        : this.standby.start(command, launch);
    for (const old of this.shells) if (old.exit !== undefined && !old.alive) this.shells.delete(old);
    this.shells.add(shell);
    return shell;
  }

  /** Runs a command to its end, its timeout or `signal`. `onProgress` gets the latest output a few times a second. */
  async run(
    command: string,
    options: CommandOptions & { timeoutMs: number; signal: AbortSignal; onProgress?(latest: string): void },
  ): Promise<CommandResult> {
    const { timeoutMs, signal, onProgress } = options;
    // Before, for the output that streams; after, since the command may have renewed a token or written a .env.
    maskStoredTokens(this.agent.run.secrets);
    const shell = await this.start(command, options);
    let pending: Timer | undefined;
    shell.onOutput = () => {
      pending ??= setTimeout(() => {
        pending = undefined;
        onProgress?.(shell.output.latest(4096));
      }, 80);
    };
    // A quick command may have written before anyone listened.
    if (!shell.output.isEmpty) shell.onOutput();
    const exit = await within(shell.done, timeoutMs, signal);
    if (exit === undefined) await shell.stop();
    shell.onOutput = undefined;
    clearTimeout(pending);
    this.agent.freshSecrets();
    const output = shell.output.take();
    return exit === undefined
      ? { output, exit: null, ended: signal.aborted ? "stopped" : "timeout" }
      : { output, exit };
  }

  /** What a job has written since the last call. A buffer may end in the middle of a secret; that part waits for the rest. */
  newOutput(job: Shell): string {
    const text = job.output.take();
    const end = job.alive ? this.agent.run.secrets.wholeUpTo(text) : text.length;
    job.output.add(Buffer.from(text.slice(end)));
    return text.slice(0, end).trimEnd();
  }

  /** Keeps a command running as a job, and returns its id. Ids are random so that none from before a restart fits. */
  addJob(shell: Shell): string {
    const id = `job-${randomHex(2)}`;
    this.jobs.set(id, shell);
    return id;
  }

  async close(): Promise<void> {
    await Promise.all([this.standby.close(), ...[...this.shells].map((shell) => shell.stop())]);
  }
}
