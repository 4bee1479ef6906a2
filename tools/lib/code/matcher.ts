/** The one text matcher of the code tools. A `Pattern` is plain data, so it can go to a worker. */
import { messageOf, SuiError } from "../../../core/errors.ts";
import { table } from "../../../core/util/table.ts";
import { lineEnd, lineStart } from "../../../core/workspace/lines.ts";

export interface Pattern {
  regex: RegExp;
  /** ASCII texts, perhaps empty, of which every match holds one. Lines without any need not be decoded. */
  probes: string[];
  /** `regex` also matches the very end of any text, so that finding nothing shows that the engine gave up. */
  guarded?: true;
  /** As in grep, a match lies within one line, though `\s` and the like could take in its end. */
  linewise?: boolean;
}

/** Each is one pass over a file. More take longer than the pattern itself. */
const MAX_PROBES = 8;

const POSIX_CLASSES = table<string>({
  alpha: "a-zA-Z",
  alnum: "a-zA-Z0-9",
  digit: "0-9",
  xdigit: "0-9a-fA-F",
  lower: "a-z",
  upper: "A-Z",
  space: "\\s",
  blank: " \\t",
  word: "\\w",
  punct: "!-/:-@\\[-`{-~",
});

const longest = (texts: string[]): string => texts.reduce((best, one) => (one.length > best.length ? one : best), "");

/** A regular expression's escapes, classes, counts, runs of plain characters, and other single characters. */
const TOKENS = /\\(?:[pPu]\{[^}]*\}|k<[^>]*>|[xuc\d]\w*|.)|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|[\w ]+|./gs;

/** A token that asks for a line break in so many words. */
const BREAK = /^(?:\r|\n|\\[nr]|\[\^\]|\[(?!\^).*\\n.*\]|\[\\(?:s\\S|S\\s|w\\W|d\\D)\])$/;

/** Otherwise `[^x]*` and `\s*` would run on from every line. As a range, the break cannot join a `-` that follows. */
const withinLine = (token: string): string => (token === "\\s" ? "[^\\S\\n]" : token.replace(/^\[\^/, "[^\\n-\\n"));

const shortest = (texts: string[]): number => Math.min(...texts.map(({ length }) => length));

/** Plain texts, as long as can be, of which every match holds one. It takes `tokens` up to the end of their group. */
function requiredTexts(tokens: string[]): string[] {
  const texts: string[] = [];
  let best = [""];
  for (let token = tokens.shift(); token !== undefined && token !== ")"; token = tokens.shift()) {
    if (token === "|") texts.push(...best.splice(0, best.length, ""));
    // Not a lookaround, nor a group with a name or flags.
    const plainGroup = tokens[0] !== "?" || tokens[1] === ":";
    const inner = token === "(" ? requiredTexts(tokens) : undefined;
    const optional = /^[?*{]/.test(tokens[0] ?? "");
    const run = /^\\[!-/:-@[-^`{-~]$/.test(token) ? token.slice(1) : /^[\w ]/.test(token) ? token : "";
    const found = inner && plainGroup && !optional ? inner : [optional ? run.slice(0, -1) : run];
    if (shortest(found) > shortest(best)) best = found;
  }
  return [...texts, ...best];
}

/** Matches `text` with either line ending, and with its accents composed or not. */
export function literalPattern(text: string, { ignoreCase = false } = {}): Pattern {
  const forms = [...new Set([text, text.normalize("NFC"), text.normalize("NFD")])];
  const sources = forms.map((form) => form.split(/\r?\n/).map(RegExp.escape).join("\\r?\\n"));
  return {
    regex: new RegExp(sources.join("|"), ignoreCase ? "gi" : "g"),
    probes: [longest(text.normalize().match(/[ -~]+/g) ?? [])],
    linewise: !/[\r\n]/.test(text),
  };
}

/** A JavaScript regular expression, with the habits of grep that would otherwise silently mean something else. */
export function regexPattern(query: string): Pattern {
  const [prefix = "", inline = ""] = /^\(\?([ims]+)\)/.exec(query) ?? [];
  const given = query
    .slice(prefix.length)
    // It finds the same lines without this, and a long line then takes no longer than reading it.
    .replace(/^\.\*\??(?=[^?*+{|])/, "")
    .replace(/\[:(\w+):\]/g, (whole, name: string) => POSIX_CLASSES[name] ?? whole);
  const linewise = !inline.includes("s") && !given.match(TOKENS)?.some((token) => BREAK.test(token));
  const source = linewise ? given.replace(TOKENS, withinLine) : given;
  const flags = new Set(`gm${inline}${/\\[pP]\{|\\u\{/.test(source) ? "u" : ""}`);
  try {
    // With both of these flags, some letters outside ASCII match ones inside it.
    const required = flags.has("i") && flags.has("u") ? [""] : requiredTexts(source.match(TOKENS) ?? []);
    const probes = required.length > MAX_PROBES ? [""] : required;
    const regex = new RegExp(source, [...flags].join(""));
    // With a back reference, the engine answers "no match" once it has backtracked for too long.
    if (!/\\[1-9k]/.test(source)) return { regex, probes, linewise };
    return { regex: new RegExp(`${source}|(?![\\s\\S])`, regex.flags), probes, linewise, guarded: true };
  } catch (error) {
    throw new SuiError(`${messageOf(error)}. To find this text as it is, use action "exact".`);
  }
}

/**
 * Calls `visit` with each match, until it returns false. With `perLine`, only with the first of each line.
 * Returns false if the engine gave up, so that matches may be missing.
 */
export function eachMatch(
  text: string,
  { regex, guarded, linewise }: Pattern,
  perLine: boolean,
  visit: (start: number, end: number) => boolean | undefined,
): boolean {
  regex.lastIndex = 0;
  for (let match = regex.exec(text); match; match = regex.exec(text)) {
    const { index, 0: found } = match;
    if (index >= text.length) return true;
    if (linewise && /^$|[\r\n]/.test(found)) {
      // It touches a line's end, so the line in which it starts is tried by itself.
      const from = lineStart(text, index);
      const to = lineEnd(text, index);
      const line = text.slice(from, to).replace(/\r?\n$/, "");
      const at = line.search(regex);
      if (guarded && at === -1) return false;
      if (at !== -1 && !(guarded && at === line.length) && visit(from + at, from + line.length) === false) return true;
      regex.lastIndex = to;
      continue;
    }
    if (visit(index, index + found.length) === false) return true;
    const next = index + (found.length || 1);
    regex.lastIndex = perLine ? lineEnd(text, next - 1) : next;
  }
  return !guarded;
}

export const matches = (text: string, { regex }: Pattern): boolean => text.search(regex) !== -1;
