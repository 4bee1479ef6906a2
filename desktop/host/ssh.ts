/** One signed-in connection of the system's ssh. Agents, checks and forwards all share it, so it asks only once. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { atDeath } from "../../core/process/guardian.ts";
import { endGroup, exec, type Finished, spawn } from "../../core/process/runner.ts";
import { statOf } from "../../core/util/files.ts";
import { shellQuote } from "../../core/util/text.ts";
import { within } from "../../core/util/time.ts";
import { Refused } from "../bridge.ts";
import { type Ask, serveAskpass } from "./askpass.ts";
import { launch } from "./self.ts";

const options = (...settings: string[]): string[] => settings.flatMap((setting) => ["-o", setting]);

/** None of these touches how hosts or users are checked. A quiet ssh would hide why it refused. */
const ALWAYS = ["-T", ...options("RemoteCommand=none", "ClearAllForwardings=yes", "LogLevel=INFO")];
const MASTER = options(
  "ControlMaster=yes",
  "ControlPersist=no",
  "ConnectTimeout=20",
  "ServerAliveInterval=5",
  "ServerAliveCountMax=4",
);
/** With the master gone, ssh would make a connection of its own. */
const SHARED = options("ControlMaster=no", "ProxyCommand=false");
/** Trying again would not help, and might get the user locked out. */
const FINAL = /host key|permission denied|authentication fail|bad configuration|bad owner/i;
/** Before 9.6, ssh hands the name to the shell of a ProxyCommand as it is. */
const NOT_A_HOST = /^-|^$|[\s\p{Cc}'"`$;&|<>(){}]/u;

export class Ssh {
  /** Resolves once it is signed in. */
  readonly ready: Promise<void>;
  /** Resolves with what ssh said, when the connection has ended. */
  readonly ended: Promise<string>;
  private readonly master: Bun.Subprocess<"ignore", "ignore", "pipe">;
  private readonly socket: string;
  private cancelled = false;

  constructor(
    readonly host: string,
    ask: Ask,
  ) {
    if (NOT_A_HOST.test(host)) throw new Error(`"${host}" is not a host. Give a name, or user@name.`);
    if (!Bun.which("ssh")) throw new Error("ssh is not on PATH. Install OpenSSH's client.");
    const folder = mkdtempSync(join(tmpdir(), "sui-"));
    const forget = atDeath(`rm -rf ${shellQuote(folder)}`);
    this.socket = join(folder, "ssh");
    const askpass = serveAskpass(join(folder, "ask"), async (question, signal) => {
      const answer = await ask(question, signal);
      // Else ssh would take it for an empty password, and ask again.
      if (answer === undefined && !signal.aborted) await this.close();
      return answer;
    });
    const argv = ["ssh", "-N", "-S", this.socket, ...ALWAYS, ...MASTER, "--", host];
    this.master = spawn(argv, { ...launch(askpass.env), stdout: "ignore", stderr: "pipe" });
    const said = this.master.stderr.text();
    this.ended = this.master.exited.then(async () => {
      askpass.stop();
      rmSync(folder, { recursive: true, force: true });
      forget();
      return ((await within(said, 200)) ?? "").replaceAll("\r", "").trim();
    });
    this.ready = this.signedIn();
  }

  private async signedIn(): Promise<void> {
    while (!statOf(this.socket)) {
      const said = await within(this.ended, 15);
      if (said === undefined) continue;
      if (this.cancelled) throw new Refused("cancelled", `The connection to ${this.host} was cancelled.`);
      throw new Refused(FINAL.test(said) ? undefined : "unreachable", said || `ssh could not reach ${this.host}.`);
    }
  }

  /** What runs `words` on the host. */
  argv(words: string[]): string[] {
    return ["ssh", "-S", this.socket, ...ALWAYS, ...SHARED, "--", this.host, words.map(shellQuote).join(" ")];
  }

  async run(words: string[], input?: string): Promise<Finished> {
    const finished = await exec(this.argv(words), { ...launch(), input });
    if (finished.exit === 255) throw new Refused("unreachable", finished.stderr.trim() || "The connection was lost.");
    return finished;
  }

  /** Makes the host's loopback `port` reachable on a port of this machine's loopback. */
  async forward(port: number): Promise<{ port: number; close(): Promise<unknown> }> {
    const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    const local = probe.port;
    probe.stop(true);
    const route = `localhost:${local}:localhost:${port}`;
    // Without the user's config, whose own forwards would be asked for too.
    const control = (action: string): Promise<Finished> =>
      exec(["ssh", "-F", "/dev/null", "-S", this.socket, "-O", action, "-L", route, "host"], launch());
    const { exit, stderr } = await control("forward");
    if (exit) throw new Error(`Port ${port} of ${this.host} could not be forwarded: ${stderr.trim()}`);
    return { port: local, close: () => control("cancel") };
  }

  async close(): Promise<void> {
    this.cancelled = true;
    await endGroup(this.master);
    await this.ended;
  }
}
