/** The first pass of a search, in a worker: which files match at all. It reads every file, so it does little else. */
import { widestLanguageOf } from "./languages.ts";
import { fold, load, type Unread } from "./load.ts";
import { eachMatch, type Pattern } from "./matcher.ts";

export type FileSkip = Unread | "slow";

/** How a term may be defined in a file. Only parsing can tell for sure. */
export const DEFINES = { no: 0, inName: 1, otherCase: 2, exactly: 3 } as const;

export interface Hit {
  path: string;
  /** Matching lines, for each pattern. With `names`, matches, as far as ranking needs. */
  counts: number[];
  /** One of DEFINES for each pattern, if `names` were given. */
  defines: number[];
}

export interface SiftJob {
  paths: string[];
  patterns: Pattern[];
  /** The name that each pattern stands for. */
  names?: string[];
}

export interface Sifted {
  hits: Hit[];
  skipped: [FileSkip, string][];
}

type Weight = { count: number; defines: number };

const RANKED_MATCHES = 20;
/** How many matches are tried for a definition. Several words are a description, and a sample of each will do. */
const TRIED = { alone: 5000, among: 12 };
const LINE_REACH = 300;
const STRETCH_BYTES = 1000;
const LF = 10;
/** What comes before a word in a comment or in a sentence within quotes. */
const PROSE = /^\s*(?:\/\/|\*(?:@|\s+\S)(?!.*\*\/))|(?:^|\s)\/\*(?!.*\*\/)|\s\/\/[^"'`]*$|^[^"']*"[^"]* $/;

const decoder = new TextDecoder();

function isWordAt(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  const letter = code | 0x20;
  return (
    (letter >= 0x61 && letter <= 0x7a) ||
    (code >= 0x30 && code <= 0x39) ||
    code === 0x5f ||
    code === 0x24 ||
    code > 0x7f
  );
}

/** How the match from `start` to `end` may be a definition of `name`. */
export function definesAt(text: string, start: number, end: number, name: string, defines: RegExp): number {
  const before = text.slice(Math.max(0, start - LINE_REACH), start);
  const [, rest = "", after = ""] = /^([\w$\x80-\uffff]*)([^\r\n]*)/.exec(text.slice(end, end + LINE_REACH)) ?? [];
  let lead = before.length;
  while (isWordAt(before, lead - 1)) lead--;
  const ahead = before.slice(before.lastIndexOf("\n") + 1, lead).replace(/#$/, "");
  if (PROSE.test(ahead) || !defines.test(`${ahead}§${after}`)) return DEFINES.no;
  if (lead < before.length || rest) return DEFINES.inName;
  return text.startsWith(name, start) ? DEFINES.exactly : DEFINES.otherCase;
}

/** The runs of whole lines in which `pattern` may match. Decoding and matching all of a file takes several times as long. */
function* stretches(bytes: Buffer, probed: Buffer, probes: Uint8Array[], { linewise }: Pattern): Generator<string> {
  const next = (probe: Uint8Array, from: number): number => probed.indexOf(probe, from) >>> 0;
  let found = probes.map((probe) => next(probe, 0));
  for (let at = Math.min(...found); at < bytes.length; at = Math.min(...found)) {
    if (!linewise || !probes.every(({ length }) => length)) return yield decoder.decode(bytes);
    const end = bytes.indexOf(LF, at + STRETCH_BYTES) + 1 || bytes.length;
    yield decoder.decode(bytes.subarray(bytes.lastIndexOf(LF, at) + 1, end));
    found = found.map((one, i) => (one < end ? next(probes[i] as Uint8Array, end) : one));
  }
}

/** NaN if the engine gave up. */
function countLines(texts: Iterable<string>, pattern: Pattern): number {
  let count = 0;
  for (const text of texts) if (!eachMatch(text, pattern, true, () => ++count > 0)) return Number.NaN;
  return count;
}

/** How often a name occurs, and how it may be defined. */
function weigh(texts: Iterable<string>, pattern: Pattern, name: string, alone: boolean, defining?: RegExp): Weight {
  let [count, defines] = [0, DEFINES.no as number];
  let left = alone ? TRIED.alone : TRIED.among;
  const undecided = (): boolean => defining !== undefined && defines < DEFINES.exactly && left > 0;
  for (const text of texts) {
    eachMatch(text, pattern, false, (start, end) => {
      count++;
      const partOfName = isWordAt(text, start - 1) || isWordAt(text, end);
      if (defining && undecided() && !(partOfName && (defines >= DEFINES.inName || !alone))) {
        defines = Math.max(defines, definesAt(text, start, end, name, defining));
        left--;
      }
      return count < RANKED_MATCHES || undecided();
    });
    if (count >= RANKED_MATCHES && !undecided()) break;
  }
  return { count: Math.min(count, RANKED_MATCHES), defines };
}

export function sift(root: string, { paths, patterns, names }: SiftJob): Sifted {
  const { hits, skipped }: Sifted = { hits: [], skipped: [] };
  const anyCase = patterns.some(({ regex }) => regex.ignoreCase);
  const bytesOf = (probe: string): Uint8Array => Buffer.from(probe).map((byte) => (anyCase ? byte | 0x20 : byte));
  const probes = patterns.map((pattern) => pattern.probes.map(bytesOf));
  for (const path of paths) {
    const bytes = load(path.startsWith("/") ? path : `${root}/${path}`);
    if (typeof bytes === "string") skipped.push([bytes, path]);
    if (typeof bytes !== "object") continue;
    const probed = anyCase ? fold(bytes) : bytes;
    const language = names && widestLanguageOf(path);
    const weights = patterns.map((pattern, i): Weight => {
      const texts = stretches(bytes, probed, probes[i] ?? [], pattern);
      if (!names) return { count: countLines(texts, pattern), defines: DEFINES.no };
      const [name = "", alone] = [names[i], names.length === 1];
      const weight = weigh(texts, pattern, name, alone, language?.defines);
      if (!alone || weight.defines < DEFINES.otherCase || !language?.withoutLookalikes) return weight;
      // Few files get this far, and a second look costs far less than parsing them.
      const code = language.withoutLookalikes(decoder.decode(bytes));
      return { ...weight, defines: weigh([code], pattern, name, alone, language.defines).defines };
    });
    const counts = weights.map(({ count }) => count);
    if (counts.includes(Number.NaN)) skipped.push(["slow", path]);
    else if (counts.some(Boolean)) hits.push({ path, counts, defines: weights.map(({ defines }) => defines) });
  }
  return { hits, skipped };
}
