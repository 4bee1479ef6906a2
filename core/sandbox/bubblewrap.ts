import { readFileSync } from "node:fs";
import { SuiError } from "../errors.ts";
import { Shell } from "../process/runner.ts";
import { statOf } from "../util/files.ts";
import { within } from "../util/time.ts";
import { isWithin, realPath } from "../workspace/real-path.ts";
import type { Policy } from "./policy.ts";

/** Network and process namespaces that an agent's commands share, so that one can reach or stop another's server. */
export interface Namespaces {
  /** A process inside them, for `nsenter`. */
  pid: number;
  close(): Promise<void>;
}

const hide = (path: string): string[] =>
  statOf(path)?.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];

/** Every command inherits the mounts over the files in `hidden`, which costs it far less than making them. */
export async function holdNamespaces(network: boolean, hidden: string[]): Promise<Namespaces> {
  const unshare = ["--unshare-user", "--unshare-pid", ...(network ? [] : ["--unshare-net"])];
  const mounts = ["--dev-bind", "/", "/", "--proc", "/proc", ...hidden.flatMap(hide)];
  // `cat` waits on a pipe from sui. When it ends, the kernel kills all that is left inside.
  // As process 1 it is out of reach of a command's `pkill`, and ignoring SIGCHLD has the kernel reap its orphans.
  const waiter = "trap '' CHLD; echo ready >&2; exec cat >/dev/null";
  let info = "";
  const onStdout = (chunk: Uint8Array): void => {
    info += Buffer.from(chunk);
  };
  // A `Shell` enlists with the guardian before it runs. bwrap's child waits for ever if bwrap dies while it starts.
  const launch = { cwd: "/", env: { PATH: process.env.PATH ?? "" }, onStdout };
  const holder = new Shell(waiter, launch, ["bwrap", ...unshare, ...mounts, "--info-fd", "1", "--as-pid-1"]);
  const ready = Promise.withResolvers<string>();
  holder.onOutput = () => {
    const pid = /"child-pid": (\d+)\D/.exec(info)?.[1];
    if (pid && /^ready$/m.test(holder.output.text())) ready.resolve(pid);
  };
  const pid = await Promise.race([ready.promise, holder.done.then(() => undefined)]);
  if (!pid) throw new SuiError(holder.output.text().trim() || "bwrap ended at once");
  async function close(): Promise<void> {
    // Process 1 ignores SIGTERM, so a signal alone would always take the whole time of grace.
    holder.endInput("");
    await within(holder.done, 500);
    await holder.stop();
  }
  return { pid: Number(pid), close };
}

/** Sockets of programs outside the sandbox, such as Docker Desktop's in the home folder. */
function hostSockets(): string[] {
  const named = readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*$/gm) ?? [];
  return [...new Set(named)].filter((path) => statOf(path)?.isSocket()).map((path) => realPath(path));
}

/**
 * In place of nsenter's own wait, which a stop would end first. The namespace cannot end before its orphan is reaped,
 * and a container's init may never do that. The shell's own "Terminated" is no part of the output.
 */
const WAIT = 'trap : TERM; exec 9>&2 2>/dev/null; (exec "$@" 2>&9 9>&-); exit';

/** Mounts are made anew for each command, since a file that is replaced from outside loses its mount. */
export function bubblewrapArguments(policy: Policy, { pid }: Namespaces): string[] {
  const { root, temp } = policy;
  const bind = (flag: string, paths: string[]): string[] => paths.flatMap((path) => [flag, path, path]);
  const writable = [temp, root, ...policy.writable];
  // A write to a hidden folder must fail, not vanish. Were it to look empty, git would commit its files as deleted.
  const seal = (path: string): string[] => {
    if (!statOf(path)?.isDirectory()) return hide(path);
    return [...(isWithin(path, root) ? ["--perms", "0000"] : []), ...hide(path), "--remount-ro", path];
  };
  const isInherited = (path: string): boolean => statOf(`/proc/${pid}/root${path}`)?.isCharacterDevice() === true;
  const hidden = policy.hidden.filter((path) => !isInherited(path));
  const around = hidden.filter((path) => writable.some((folder) => isWithin(folder, path)));
  const sealed = hidden.filter((path) => !around.includes(path));
  const outermost = sealed.filter((path) => !sealed.some((outer) => outer !== path && isWithin(path, outer)));
  const sockets = ["/run", "/var/run", "/var/tmp"].filter((path) => statOf(path) && realPath(path) === path);
  const replaced = [...sockets, "/tmp", "/dev", ...writable, ...hidden];
  const strays = hostSockets().filter((path) => !replaced.some((folder) => isWithin(path, folder)));
  return [
    ...["nsenter", "-t", String(pid), "-U", "-p", "-m", ...(policy.network ? [] : ["-n"]), "--preserve-credentials"],
    ...["--no-fork", "/bin/sh", "-c", WAIT, "sh"],
    ...["bwrap", "--unshare-user", "--unshare-ipc", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev"],
    // Root keeps the right to write these even with no capabilities.
    ...["--bind", "/proc", "/proc", ...bind("--ro-bind-try", ["/proc/sys", "/proc/sysrq-trigger", "/proc/irq"])],
    // A read-only mount does not stop a connection to Docker's, D-Bus's or tmux's socket.
    ...sockets.flatMap((path) => ["--tmpfs", path]),
    ...strays.flatMap(hide),
    ...["--bind", temp, "/tmp"],
    ...bind("--ro-bind-try", ["/run/current-system", ...(policy.network ? [realPath("/etc/resolv.conf")] : [])]),
    ...around.flatMap(hide),
    ...bind("--ro-bind-try", policy.visible),
    ...bind("--bind", [...writable, ...policy.pinned]),
    ...bind("--ro-bind-try", policy.readOnly),
    ...outermost.flatMap(seal),
    ...["--chdir", root, "--"],
  ];
}
