/** What every reader of another agent's history gives, and the parts that their formats share. */
import { readFileSync } from "node:fs";
import type { CallStatus } from "../messages.ts";
import type { Reply } from "../model/provider.ts";
import { statOf } from "../util/files.ts";
import { type Fields, fieldsOf, listOf, type Place, stringOf, type Tally } from "./json-lines.ts";

/** A message as its source has it. */
export interface Draft {
  role: "user" | "assistant" | "tool";
  at?: number;
  text: string;
  reasoning?: string;
  images?: Uint8Array[];
  calls?: Reply["calls"];
  callId?: string;
  status?: CallStatus;
  /** The other agent wrote it, not the user. */
  runtime?: true;
}

/** A reader fills this in as it goes. */
export interface Reading extends Tally {
  title?: string;
}

export interface History {
  /** The bytes that reading it will count. */
  size: number;
  messages: AsyncIterable<Draft> | Iterable<Draft>;
  /** The source's own tree. With one, every message keeps its number. */
  lines?: AsyncIterable<Summary> | Iterable<Summary>;
}

export interface Summary {
  id: number;
  n: number;
  text: string;
}

/** A kind of history that is one file of JSON Lines. */
export interface Format {
  agent: string;
  /** Given each of a file's first records. `cwd` is where the chat took place; a subagent's has none. */
  recognize(record: Fields): { cwd?: string } | undefined;
  /** It goes back to records by their places, which a compressed file does not have. */
  seeks: boolean;
  /** Reads the file twice: first to learn which records were taken back. */
  read(path: string, reading: Reading): AsyncIterable<Draft>;
}

export const timeOf = (value: unknown): number | undefined => Date.parse(stringOf(value)) || undefined;

export const callOf = (id: unknown, name: unknown, args: unknown): Reply["calls"][number] => ({
  id: stringOf(id),
  name: stringOf(name),
  args: typeof args === "string" ? args : JSON.stringify(args ?? {}),
});

export const blocksOf = (content: unknown): Fields[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : listOf(content).map(fieldsOf);

export const fromBase64 = (data: string): Uint8Array => Buffer.from(data.replace(/^data:[^,]*,/, ""), "base64");

/** Empty if it is gone, and so counted as unreadable. */
export const imageAt = (path: string): Uint8Array => (statOf(path)?.isFile() ? readFileSync(path) : new Uint8Array());

/** A string or a list of blocks, in any of the vendors' spellings. */
export function contentOf(
  content: unknown,
  decode = fromBase64,
): Required<Pick<Draft, "text" | "reasoning" | "images" | "calls">> {
  const blocks = blocksOf(content);
  const joined = (field: string): string => blocks.flatMap((block) => stringOf(block[field]) || []).join("\n");
  const images = blocks
    .filter(({ type }) => type === "image" || type === "input_image")
    .map(({ data, source, image_url }) => stringOf(data ?? fieldsOf(source).data ?? image_url))
    .map(decode);
  const calls = blocks
    .filter(({ type }) => type === "tool_use" || type === "toolCall")
    .map((block) => callOf(block.id, block.name, block.input ?? block.arguments));
  return { text: joined("text"), reasoning: joined("thinking"), images, calls };
}

/** A record of a history that branches. */
export interface Link {
  place: Place;
  id: string;
  /** Null at a root. Undefined in a history without branches. */
  parent: unknown;
}

/** The records from the last one back to its root. Where a parent is lost, the record before it in the file stands in. */
export function liveBranch<T extends Link>(links: T[]): Set<T> {
  const indexOf = new Map<unknown, number>();
  for (const [at, { id }] of links.entries()) if (id && !indexOf.has(id)) indexOf.set(id, at);
  const branch = new Set<T>();
  for (let at = links.length - 1, link = links[at]; link; link = links[at]) {
    // A record that was written again counts where it first stood.
    at = indexOf.get(link.id) ?? at;
    branch.add(links[at] ?? link);
    if (link.parent === null) break;
    at = Math.min(indexOf.get(link.parent) ?? at, at - 1);
  }
  return branch;
}
