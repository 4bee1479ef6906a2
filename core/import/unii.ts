/** unii and UniiChat keep the same tree as sui, so their messages keep their numbers and their summaries come along. */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { statOf } from "../util/files.ts";
import { sum } from "../util/text.ts";
import {
  callOf,
  type Draft,
  fromBase64,
  type History,
  imageAt,
  type Reading,
  type Summary,
  timeOf,
} from "./history.ts";
import { type Fields, fieldsOf, listOf, type Place, readRecords, recordsAt, stringOf } from "./json-lines.ts";

/** A number this far past the one before it is damage, not a gap. */
const LONGEST_GAP = 100_000;

export const isUniiChat = (dir: string): boolean => statOf(join(dir, "main.index")) !== undefined;

export const isUniiExport = ({ messages, summaries }: Fields): boolean =>
  Array.isArray(messages) && Array.isArray(summaries);

export function dayFiles(dir: string, log: "main" | "tree"): string[] {
  const names = statOf(join(dir, log)) ? readdirSync(join(dir, log)) : [];
  return names.flatMap((name) => (name.endsWith(".jsonl") ? join(dir, log, name) : [])).sort();
}

/** The last of each number wins. A message whose later pages were never written is dropped. */
function inOrder<T>(found: [id: unknown, item: T, more: unknown][], reading: Reading): (T | undefined)[] {
  const valid = found.filter(([id]) => Number.isInteger(id) && Number(id) >= 0);
  const slots: ({ item: T; more: unknown } | undefined)[] = [];
  for (const [id, item, more] of valid.sort(([a], [b]) => Number(a) - Number(b))) {
    if (Number(id) > slots.length + LONGEST_GAP) reading.skipped++;
    else slots[Number(id)] = { item, more };
  }
  reading.skipped += found.length - valid.length;
  while (slots.length && (slots.at(-1)?.more || !slots.at(-1))) if (slots.pop()) reading.skipped++;
  return Array.from(slots, (slot) => slot?.item);
}

function* draftsOf(records: Iterable<Fields | undefined>, image: (name: string) => Uint8Array): Generator<Draft> {
  let count = 0;
  let callId = "";
  for (const record of records) {
    const { kind, date, images } = record ?? {};
    const text = typeof record?.text === "string" ? record.text : "(This message was lost before the import.)";
    const draft = { at: timeOf(date), text: text.trim() ? text : "(empty)" };
    const shown = { ...draft, images: listOf(images).map((name) => image(stringOf(name))) };
    const [, name, args] = (kind === "tool" && /^([\w-]{1,64}) (\{.*)$/s.exec(text)) || [];
    if (name) {
      callId = `unii_${count++}`;
      yield { ...draft, role: "assistant", text: "", calls: [callOf(callId, name, args)] };
    } else if (kind === "unii" || kind === "tool") yield { ...draft, role: "assistant" };
    else if (kind === "echo") yield { ...shown, role: "tool", callId };
    else yield { ...shown, role: "user", runtime: kind !== "user" || undefined };
  }
}

export function readUniiChat(dir: string, reading: Reading): History {
  const [main, tree] = [dayFiles(dir, "main"), dayFiles(dir, "tree")];
  const image = (name: string): Uint8Array => imageAt(join(dir, "docs/images", basename(name)));
  async function* messages(): AsyncGenerator<Draft> {
    const found: [unknown, Place, unknown][] = [];
    for (const path of main) {
      // Lines with no number are the server's bookkeeping.
      for await (const [{ i, more }, place] of readRecords(path, reading))
        if (i !== undefined) found.push([i, place, more]);
    }
    yield* draftsOf(recordsAt(inOrder(found, reading), reading), image);
  }
  async function* lines(): AsyncGenerator<Summary> {
    for (const path of tree) {
      for await (const [{ l, i, text }] of readRecords(path, reading))
        yield { id: Number(i) * 2 ** Number(l), n: 2 ** Number(l), text: stringOf(text) };
    }
  }
  const size = sum([...main, ...main, ...tree].map((path) => statOf(path)?.size ?? 0));
  return { size, messages: messages(), lines: lines() };
}

/** The server's export, which is one JSON object. */
export function readUniiExport({ messages, summaries, images }: Fields, reading: Reading): History {
  const found = listOf(messages).map(fieldsOf);
  const ordered = inOrder(
    found.map((record) => [record.id, record, record.more]),
    reading,
  );
  return {
    size: 0,
    messages: draftsOf(ordered, (name) => fromBase64(stringOf(fieldsOf(images)[name]))),
    lines: listOf(summaries)
      .map(fieldsOf)
      .map(({ id, n, text }) => ({ id: Number(id), n: Number(n), text: stringOf(text) })),
  };
}
