/** What Bun calls a pipe is a socket, which Linux cannot open by name: `echo x > /dev/stderr` would fail. */
import { closeSync } from "node:fs";

const O_CLOEXEC = 0o2000000;

type Pipe2 = (fds: Int32Array, flags: number) => number;
let pipe2: Pipe2 | false | undefined;

function loadPipe2(): Pipe2 | false {
  try {
    const { dlopen } = require("bun:ffi") as typeof import("bun:ffi");
    // musl answers to this name too.
    return dlopen("libc.so.6", { pipe2: { args: ["ptr", "i32"], returns: "i32" } }).symbols.pipe2;
  } catch {
    // Calling C needs the JIT, which a memory limit or a security policy can switch off.
    return false;
  }
}

export interface Pipe extends Disposable {
  /** The end to write to. Dispose of the pipe once a child has it. */
  fd: number;
  /** Resolves when no writer is left. */
  drained: Promise<void>;
}

/** Undefined where a socket must do. */
export function openPipe(read: (stream: ReadableStream<Uint8Array>) => Promise<void>): Pipe | undefined {
  pipe2 ??= process.platform === "linux" && loadPipe2();
  if (!pipe2) return undefined;
  const fds = new Int32Array(2);
  if (pipe2(fds, O_CLOEXEC) !== 0) return undefined;
  const [from = -1, fd = -1] = fds;
  const drained = read(Bun.file(from).stream()).finally(() => closeSync(from));
  return { fd, drained, [Symbol.dispose]: () => closeSync(fd) };
}
