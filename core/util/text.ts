export const byteLength = (text: string): number => Buffer.byteLength(text);

/** Moves a byte offset to the start of a character: back by default, or forward. */
export function characterStart(bytes: Uint8Array, offset: number, step: -1 | 1 = -1): number {
  let at = Math.max(0, Math.min(offset, bytes.length));
  while (at > 0 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at += step;
  return at;
}

/** The longest start of `text` that fits in `max` bytes of UTF-8. */
export function head(text: string, max: number): string {
  const bytes = Buffer.from(text.slice(0, Math.max(0, max) + 1));
  return bytes.toString("utf8", 0, characterStart(bytes, max));
}

/** The longest end of `text` that fits in `max` bytes of UTF-8. */
export function tail(text: string, max: number): string {
  const bytes = Buffer.from(text.slice(-Math.max(0, max) - 1));
  return bytes.toString("utf8", characterStart(bytes, bytes.length - max, 1));
}

/** Fits `text` in `max` bytes by putting `note` in place of its middle. */
export function clip(text: string, max: number, note: (omitted: number) => string = () => " … "): string {
  const size = byteLength(text);
  if (size <= max) return text;
  const room = Math.max(0, max - byteLength(note(size)));
  const start = head(text, Math.floor(room / 2));
  const end = tail(text, room - byteLength(start));
  return start + note(size - byteLength(start) - byteLength(end)) + end;
}

/** `text` on one line of at most `max` bytes. */
export function oneLine(text: string, max: number): string {
  const flat = text
    .slice(0, max * 8)
    .replace(/\s+/g, " ")
    .trim();
  return byteLength(flat) <= max && text.length <= max * 8 ? flat : `${head(flat, max - 3)}…`;
}

export interface Page {
  text: string;
  start: number;
  end: number;
  total: number;
}

/** At most `max` bytes from byte `offset`. Consecutive pages join into the whole. */
export function page(bytes: Uint8Array, offset: number, max: number): Page {
  const start = characterStart(bytes, offset);
  const end = characterStart(bytes, start + max);
  return { text: Buffer.from(bytes.subarray(start, end)).toString(), start, end, total: bytes.length };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Spells out the characters that a terminal would obey, so that outside text cannot repaint or reorder the screen. */
export const printable = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(CONTROLS, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16).padStart(4, "0")}`;
  });

/** Undefined for what is not JSON. */
export function parseJson<T = unknown>(text: string): T | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const linesOf = (text: string): string[] => text.replace(/\r?\n$/, "").split(/\r?\n/);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The first few of `items`, and how many more there are. */
export const listOf = (items: string[], most: number, gap = ", "): string =>
  items.slice(0, most).join(gap) +
  (items.length > most ? `${gap.replace(",", "")}and ${items.length - most} more` : "");

/** One shell word that stands for exactly `text`. */
export const shellQuote = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export const sum = (numbers: number[]): number => numbers.reduce((total, value) => total + value, 0);

/** Never rounded up, so 100% means all. The first rounding is there since 0.29 * 100 is just under 29. */
export const percent = (share: number): string => `${Math.floor(Math.round(share * 1e9) / 1e7)}%`;
