import { mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { messageOf, SuiError } from "../errors.ts";
import { expandHome } from "../paths.ts";
import { atDeath } from "../process/guardian.ts";
import { exec, type Launch, Shell, type ShellLaunch } from "../process/runner.ts";
import { statOf } from "../util/files.ts";
import { randomHex } from "../util/hash.ts";
import { shellQuote } from "../util/text.ts";
import { isCredentialName } from "../workspace/credentials.ts";
import { isWithin, realPath } from "../workspace/real-path.ts";
import { bubblewrapArguments, holdNamespaces, type Namespaces } from "./bubblewrap.ts";
import { makeCaches } from "./caches.ts";
import { Neighbours, projectOf } from "./neighbours.ts";
import { type Absent, absentOf, setAsidePlanted } from "./planted.ts";
import { type BasePolicy, type Limits, type Policy, policyFor } from "./policy.ts";
import { SANDBOX_EXEC, seatbeltArguments } from "./seatbelt.ts";

export interface SandboxOptions {
  writable?: string[];
  visible?: string[];
  network?: boolean;
  origin?: BasePolicy["origin"];
  /** Variables that hold only inside. */
  env?: Record<string, string>;
  /** A visible Go build cache that its own starts from. */
  goBuilds?: string;
}

/** The OS sandbox for one workspace: bubblewrap on Linux, Seatbelt on macOS. */
export class Sandbox {
  private readonly absent: Absent = new Map();

  private constructor(
    private readonly base: BasePolicy,
    /** Linux only. */
    readonly namespaces: Namespaces | undefined,
    private readonly env: SandboxOptions["env"],
    private readonly keepTemp: () => void,
  ) {}

  /** Proves that a command can run in it. Otherwise throws, saying why there is no sandbox. */
  static async open(
    root: string,
    { writable = [], visible = [], network = false, origin, env, goBuilds }: SandboxOptions = {},
  ): Promise<Sandbox> {
    const linux = process.platform === "linux";
    const lacking = (linux ? ["bwrap", "nsenter"] : [SANDBOX_EXEC]).find((program) => !Bun.which(program));
    if (lacking)
      throw new SuiError(`${lacking} is not installed${linux ? " (packages bubblewrap and util-linux)" : ""}`);
    const neighbours = Neighbours.of(origin?.root ?? root);
    await neighbours.refresh();
    // Those of its own repository stay visible to an inspection.
    const project = projectOf(root);
    const foreign = neighbours.credentials.filter((path) => !isWithin(path, project) && statOf(path)?.isFile());
    const namespaces = linux ? await holdNamespaces(network, foreign) : undefined;
    const temp = join(realPath(tmpdir()), `sui-sandbox-${randomHex(4)}`);
    // The guardian hears of it before it exists, and tries again if a dying command was still writing to it.
    const remove = `rm -rf ${shellQuote(temp)}`;
    const keepTemp = atDeath(`${remove} || { sleep 0.2; ${remove}; }`);
    mkdirSync(temp, { mode: 0o700 });
    const caches = makeCaches(temp, origin ? undefined : root, goBuilds);
    const base = { root, temp, writable, visible, network, origin, caches, neighbours };
    const sandbox = new Sandbox(base, namespaces, env, keepTemp);
    try {
      // With nothing to protect from `true`, the workspace need not be searched.
      const wrapper = sandbox.wrapper({ ...sandbox.base, pinned: [], readOnly: [], hidden: [] });
      const { exit, stderr } = await exec([...wrapper, "true"], { cwd: root, env: { PATH: process.env.PATH ?? "" } });
      if (exit === 0) return sandbox;
      throw new Error(stderr.trim());
    } catch (error) {
      await sandbox.close();
      throw new SuiError(messageOf(error));
    }
  }

  /** Another sandbox like this one, but with the outside network. */
  withNetwork(): Promise<Sandbox> {
    return Sandbox.open(this.base.root, { ...this.base, env: this.env, network: true });
  }

  start(command: string, launch: ShellLaunch, limits?: Limits): Shell {
    this.lookAround(command, launch.cwd);
    const policy = policyFor(this.base, limits);
    const absent = absentOf(policy);
    const shell = new Shell(command, { ...launch, env: this.environment(launch.env) }, this.wrapper(policy));
    this.absent.set(shell, absent);
    shell.done.then(() => setAsidePlanted(this.absent, shell));
    return shell;
  }

  /** The search for credentials has limits, which a file that the command names must not slip through. */
  private lookAround(command: string, cwd: string): void {
    const { neighbours, temp } = this.base;
    const named = command.split(/[\s"'<>|&;=()]+/).filter((word) => isCredentialName(basename(word)));
    for (const path of named.map((word) => resolve(cwd, expandHome(word.replace("$HOME", "~")))))
      if (!isWithin(path, temp) && !isWithin(path, "/tmp")) neighbours.note(path);
    void neighbours.refresh();
  }

  /** How to start a program that is not a shell command. */
  wrap(argv: string[], { cwd, env }: Launch, limits: Limits): [argv: string[], launch: Launch] {
    const policy = policyFor(this.base, limits);
    // It is not known when the program ends, so this holds until the sandbox closes.
    if (!limits.inspection) this.absent.set({ alive: true }, absentOf(policy));
    const inFolder = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
    return [[...this.wrapper(policy), ...inFolder, ...argv], { cwd, env: this.environment(env) }];
  }

  /** A program with its arguments, which runs whatever follows them in the sandbox. */
  private wrapper(policy: Policy): string[] {
    return this.namespaces ? bubblewrapArguments(policy, this.namespaces) : seatbeltArguments(policy);
  }

  private environment(outside: Record<string, string>): Record<string, string> {
    const { SSH_AUTH_SOCK, GPG_AGENT_INFO, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, ...kept } = outside;
    // /run is hidden in here, and version managers such as fnm put links there.
    if (kept.PATH) kept.PATH = kept.PATH.replace(/(?<=^|:)\/run\/[^:]+/g, (folder) => realPath(folder));
    const { temp, caches } = this.base;
    return { ...kept, ...caches.env, ...this.env, TMPDIR: temp };
  }

  async close(): Promise<void> {
    await this.namespaces?.close();
    setAsidePlanted(this.absent);
    try {
      rmSync(this.base.temp, { recursive: true, force: true });
      this.keepTemp();
    } catch {
      // Something in it is read-only or still in use; the guardian tries again.
    }
  }
}
