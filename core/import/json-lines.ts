/** Reads JSON Lines of any size, one record at a time. */
import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { pipeline } from "node:stream";
import { createZstdDecompress } from "node:zlib";
import { codeOf } from "../errors.ts";
import { parseJson } from "../util/text.ts";

export type Fields = Record<string, unknown>;

/** Where a record is, so that a second pass can read it again. */
export interface Place {
  path: string;
  start: number;
  length: number;
}

/** What a reader has met so far. */
export interface Tally {
  bytes: number;
  /** Records that were torn or of an unknown kind. */
  skipped: number;
}

const LONGEST_LINE = 256 << 20;
const NEWLINE = 10;

/** Anything but an object has no fields. */
export const fieldsOf = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Undefined unless `bytes` are a JSON object. */
export function parseRecord(bytes: Buffer): Fields | undefined {
  // Trimming takes a byte order mark too.
  const text = bytes.toString().trim();
  return text.startsWith("{") ? parseJson(text) : undefined;
}

async function* chunksOf(path: string, tally: Tally): AsyncGenerator<Buffer> {
  const file = createReadStream(path);
  const before = tally.bytes;
  try {
    for await (const chunk of path.endsWith(".zst") ? pipeline(file, createZstdDecompress(), () => {}) : file) {
      tally.bytes = before + file.bytesRead;
      yield chunk;
    }
  } catch (error) {
    // A compressed file that was cut short still gives all that came before the cut.
    if (!/^Z/.test(codeOf(error) ?? "")) throw error;
    tally.skipped++;
  }
  yield Buffer.of(NEWLINE);
}

/** The records in the first `maxBytes` of a file. */
export async function* readRecords(
  path: string,
  tally: Tally,
  maxBytes = Number.POSITIVE_INFINITY,
): AsyncGenerator<[Fields, Place]> {
  let pieces: Buffer[] = [];
  let start = 0;
  let length = 0;
  for await (const chunk of chunksOf(path, tally)) {
    for (let from = 0; from < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, from);
      const piece = chunk.subarray(from, newline < 0 ? undefined : newline);
      length += piece.length;
      if (length <= LONGEST_LINE) pieces.push(piece);
      if (newline < 0) break;
      const line = Buffer.concat(pieces);
      const record = parseRecord(line);
      if (record) yield [record, { path, start, length }];
      else if (line.toString().trim()) tally.skipped++;
      from = newline + 1;
      start += length + 1;
      length = 0;
      pieces = [];
    }
    if (start + length > maxBytes) return;
  }
}

/** Reads again what `readRecords` found in files that are not compressed. A missing place gives no fields. */
export function* recordsAt(places: Iterable<Place | undefined>, tally: Tally): Generator<Fields> {
  let open: { path: string; fd: number } | undefined;
  try {
    for (const place of places) {
      const bytes = Buffer.allocUnsafe(place?.length ?? 0);
      if (place && open?.path !== place.path) {
        const fd = openSync(place.path, "r");
        if (open) closeSync(open.fd);
        open = { path: place.path, fd };
      }
      const read = place && open ? readSync(open.fd, bytes, 0, bytes.length, place.start) : 0;
      tally.bytes += read;
      yield parseRecord(bytes.subarray(0, read)) ?? {};
    }
  } finally {
    if (open) closeSync(open.fd);
  }
}
