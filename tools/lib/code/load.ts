/** Reads one file after another into the same memory, for a search. */
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { codeOf } from "../../../core/errors.ts";
import { decodeText, MAX_FILE_BYTES } from "../../../core/workspace/text.ts";
import { tally } from "./tally.ts";

export type Unread = "binary" | "huge" | "unreadable";

const FIRST_READ_BYTES = 256 << 10;
/** Larger files get a buffer of their own, which is then let go. */
const SHARED_BYTES = 32 << 20;

// Only the pages that a file reaches take memory.
const shared = { read: Buffer.allocUnsafeSlow(SHARED_BYTES), folded: Buffer.allocUnsafeSlow(SHARED_BYTES) };

/** Room for `size` bytes in whole words, and for finding that nothing follows them. */
const roomFor = (size: number, usual: Buffer): Buffer =>
  size + 4 < usual.length ? usual : Buffer.allocUnsafeSlow(size + 4);

/** A copy with the bit set that tells the cases of a letter apart, made four bytes at a time. */
export function fold(bytes: Buffer): Buffer {
  const folded = roomFor(bytes.length, shared.folded);
  const words = (bytes.length + 3) >> 2;
  const [from, to] = [new Int32Array(bytes.buffer, 0, words), new Int32Array(folded.buffer, 0, words)];
  for (let i = 0; i < words; i++) to[i] = (from[i] as number) | 0x20202020;
  return folded.subarray(0, bytes.length);
}

/** A file's text as UTF-8, in a buffer that the next call reuses. */
export function load(path: string): Buffer | Unread | undefined {
  let fd: number | undefined;
  let size = 0;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    size = readSync(fd, shared.read, 0, FIRST_READ_BYTES, null);
    const wide = shared.read.subarray(0, Math.min(size, 8192)).includes(0);
    if (wide && ![0xfffe, 0xfeff].includes(shared.read.readUInt16BE(0))) return "binary";
    const whole = size < FIRST_READ_BYTES ? size : fstatSync(fd).size;
    if (whole > MAX_FILE_BYTES) return "huge";
    const buffer = roomFor(whole, shared.read);
    if (buffer !== shared.read) shared.read.copy(buffer, 0, 0, size);
    for (let read = size; read > 0; size += read) read = readSync(fd, buffer, size, buffer.length - 3 - size, null);
    const bytes = buffer.subarray(0, size);
    // With no line feed, its lines may end in CR.
    return wide || (!bytes.includes("\n") && bytes.includes("\r")) ? decoded(bytes) : bytes;
  } catch (error) {
    // A file may be gone since the walk. One whose name is not UTF-8 only seems to be.
    return codeOf(error) === "ENOENT" && !path.includes("\ufffd") ? undefined : "unreadable";
  } finally {
    tally.bytes_read += size;
    if (fd !== undefined) closeSync(fd);
  }
}

function decoded(bytes: Buffer): Buffer | "binary" {
  try {
    const { text } = decodeText(bytes, "");
    const buffer = roomFor(Buffer.byteLength(text), shared.read);
    return buffer.subarray(0, buffer.write(text));
  } catch {
    return "binary";
  }
}
