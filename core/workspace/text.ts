/** The one reader and writer of text files. It honours a BOM, and refuses what it could not write back unchanged. */
import { isUtf8 } from "node:buffer";
import { accessSync, constants, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, SuiError } from "../errors.ts";
import { atDeath } from "../process/guardian.ts";
import { replaceFile, stagingPrefix, statOf } from "../util/files.ts";
import { shellQuote } from "../util/text.ts";

const BOMS = { "utf-8": [0xef, 0xbb, 0xbf], "utf-16le": [0xff, 0xfe], "utf-16be": [0xfe, 0xff] };
type Encoding = keyof typeof BOMS;

export const MAX_FILE_BYTES = 256 << 20;

export interface TextFile {
  bytes: Buffer;
  /** Without the BOM, and with line endings as they are, unless `crOnly`. */
  text: string;
  /** Its lines end in a carriage return alone. In `text` they end in a line feed. */
  crOnly?: true;
  /** The encoding that a BOM names. Without one the file is UTF-8. */
  bom?: Encoding;
}

export function readBytes(path: string, maxBytes = MAX_FILE_BYTES): Buffer {
  if (!statOf(path)) throw new SuiError(`${path} does not exist.`);
  const stats = statSync(path);
  if (!stats.isFile()) throw new SuiError(`${path} is ${stats.isDirectory() ? "a directory" : "not a regular file"}.`);
  if (stats.size > maxBytes) throw new SuiError(`${path} has ${stats.size} bytes; the limit is ${maxBytes}.`);
  return readFileSync(path);
}

export function decodeText(bytes: Buffer, name: string): TextFile {
  const bom = (Object.keys(BOMS) as Encoding[]).find((encoding) =>
    BOMS[encoding].every((byte, i) => bytes[i] === byte),
  );
  const text = new TextDecoder(bom as "utf-8" | undefined).decode(bytes);
  if (text.slice(0, 8192).includes("\0")) throw new SuiError(`${name} is a binary file of ${bytes.length} bytes.`);
  // A single one is more likely a stray than a convention.
  const crOnly = !text.includes("\n") && text.indexOf("\r") !== text.lastIndexOf("\r");
  return crOnly ? { bytes, text: text.replaceAll("\r", "\n"), bom, crOnly } : { bytes, text, bom };
}

export const readText = (path: string, maxBytes = MAX_FILE_BYTES): TextFile =>
  decodeText(readBytes(path, maxBytes), path);

/** Undefined if there is no text file of at most that size. */
export function textIfAny(path: string, maxBytes: number): string | undefined {
  try {
    // Asked first, because an error costs many times what the call does.
    return statOf(path) && readText(path, maxBytes).text;
  } catch {
    return undefined;
  }
}

function encode(lines: string, { bom, crOnly }: Partial<TextFile> = {}): Buffer {
  const text = crOnly ? lines.replace(/\r?\n/g, "\r") : lines;
  if (!bom) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, bom === "utf-8" ? "utf8" : "utf16le");
  return bom === "utf-16be" ? bytes.swap16() : bytes;
}

const roundTrips = (file: TextFile): boolean =>
  (file.bom ?? "utf-8") === "utf-8" ? isUtf8(file.bytes) : encode(file.text, file).equals(file.bytes);

/** The bytes of `text` in the encoding of the file that it replaces. */
export function encodeLike(text: string, old: TextFile | undefined, path: string): Buffer {
  if (old && !roundTrips(old)) {
    throw new SuiError(
      `${path} is not valid ${(old.bom ?? "utf-8").toUpperCase()}, so saving it as text would damage other bytes. ` +
        "It is unchanged. Use a tool that keeps its encoding, such as `LC_ALL=C sed`.",
    );
  }
  return encode(old?.bom && !old.text.startsWith("\ufeff") ? text.replace(/^\ufeff/, "") : text, old);
}

/** Writes a real path, keeping the file's mode, owner and hard links. */
export function writeBytes(path: string, bytes: Uint8Array): void {
  try {
    writeKeeping(path, bytes);
  } catch (error) {
    // The system's own message may name the staged copy.
    if (!["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "")) throw error;
    const what = statOf(path) ? "it" : "its folder";
    throw new SuiError(`${path} was not written: ${what} is read-only for this user (${codeOf(error)}).`);
  }
}

function writeKeeping(path: string, bytes: Uint8Array): void {
  const old = statOf(path);
  if (old) accessSync(path, constants.W_OK);
  else mkdirSync(dirname(path), { recursive: true });
  // A kill must not leave the staged copy in the user's repository.
  const callOff = atDeath(`rm -f ${shellQuote(stagingPrefix(path))}.????????.tmp`);
  try {
    if (!old || old.nlink === 1) {
      replaceFile(path, bytes, old);
      return;
    }
  } catch (error) {
    // A read-only folder, another owner or a mount point rules out a rename, but not a write.
    if (!old || !["EACCES", "EPERM", "EBUSY", "EROFS"].includes(codeOf(error) ?? "")) throw error;
  } finally {
    callOff();
  }
  const before = readFileSync(path);
  try {
    writeFileSync(path, bytes);
  } catch (error) {
    writeFileSync(path, before);
    throw error;
  }
}
