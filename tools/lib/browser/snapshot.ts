/** The tree as an outline. All that the page wrote is quoted, so it cannot pass for a line of its own. */
import { unifiedDiff } from "../../../core/workspace/diff.ts";
import { type Item, tidy } from "./tree.ts";

const FLAGS = ["checked", "pressed", "selected", "expanded", "disabled", "readonly", "required", "invalid", "modal"];
/** These read as part of the text around them. */
const INLINE = ["text", "strong", "emphasis", "code", "mark", "time", "abbr", "subscript", "superscript"];
/** With no name, these add nothing to what they hold. */
const PLAIN = ["", "document", "paragraph", "label", "rowgroup", "listitem", "cell", ...INLINE];
/** Chromium's own parts of a field only repeat its value. */
const FIELDS = ["textbox", "searchbox", "spinbutton", "slider", "date", "datetime", "inputtime"];

/** A shorter snapshot is sent whole: that costs little, and is easier to read than its changes. */
const SHORT_CHARS = 4000;

interface Line {
  text: string;
  below: Line[];
}

const quote = (text: string): string => JSON.stringify(tidy(text));
const isText = (item: Item): boolean => INLINE.includes(item.role) && !item.private && item.children.every(isText);
const textOf = (item: Item): string => (item.role === "text" ? item.name : item.children.map(textOf).join(""));
const isWordsOnly = (item: Item): boolean => PLAIN.includes(item.role) && item.children.every(isWordsOnly);

function heading({ role, name, value, properties, private: secret }: Item, origin: string): string {
  const flags = [...FLAGS, "focused"].flatMap((flag) => {
    const state = properties[flag];
    return !state || state === "false" ? [] : state === "mixed" ? "mixed" : flag;
  });
  const url = role === "link" ? String(properties.url ?? "") : "";
  const parts = [
    role === "text" ? "" : role || (secret ? "" : "generic"),
    tidy(name) && quote(name),
    role === "heading" && !secret ? `h${properties.level}` : "",
    ...[...flags, ...(secret ? ["private"] : [])].map((flag) => `[${flag}]`),
    value ? `= ${JSON.stringify(value)}` : "",
    url && url.length < 300 ? `-> ${tidy(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url)}` : "",
  ];
  return parts.filter(Boolean).join(" ");
}

function linesOf(items: Item[], origin: string): Line[] {
  const groups: Line[][] = [];
  let words = "";
  const endText = (): void => {
    if (words.trim()) groups.push([{ text: JSON.stringify(words.trim()), below: [] }]);
    words = "";
  };
  for (const item of items) {
    if (isText(item)) words += textOf(item);
    else {
      endText();
      groups.push(linesFor(item, origin));
    }
  }
  endText();
  const lines = groups.flat();
  // A label next to its field is the field's name once more.
  const repeats = ({ text }: Line, other?: Line): boolean =>
    text.startsWith('"') && other?.text.startsWith(text, other.text.indexOf(" ") + 1) === true;
  return lines.filter((line, i) => !repeats(line, lines[i + 1]) && !repeats(line, lines[i - 1]));
}

function linesFor(item: Item, origin: string): Line[] {
  const { role, name, children, namedByContent, properties } = item;
  const simple = children.every(isWordsOnly);
  const told = (namedByContent && name && simple) || FIELDS.includes(role) || (item.value && simple);
  const below = told ? [] : linesOf(children, origin);
  const container = PLAIN.includes(role) || role === "row";
  const unnamed = !name || role === "document" || (namedByContent && container && !told);
  if (role === "row" && below.length === children.length && below.every((cell) => !cell.below.length))
    return [{ text: `row: ${below.map(({ text }) => text).join(" | ")}`, below: [] }];
  if (role === "cell" && told) return [{ text: quote(name), below: [] }];
  if (role === "cell" && !item.private && !below.length) return [{ text: '""', below }];
  const whole = (role === "listitem" || role === "cell") && below.length > 1;
  if (PLAIN.includes(role) && unnamed && !whole && !item.private && !(properties.editable && properties.focusable))
    return below;
  return [{ text: heading(unnamed ? { ...item, name: "" } : item, origin), below }];
}

export function outline(root: Item): string {
  const url = String(root.properties.url ?? "");
  const out = [`Page ${quote(root.name)} ${url.slice(0, 500)}`];
  const write = (lines: Line[], indent: string): void => {
    for (const { text, below } of lines) {
      const [only] = below;
      if (only && below.length === 1 && !only.below.length) out.push(`${indent}${text}: ${only.text}`);
      else {
        out.push(indent + text);
        write(below, `${indent} `);
      }
    }
  };
  write(linesOf(root.children, URL.parse(url)?.origin ?? ""), "");
  return out.join("\n");
}

/** Whether the page itself says `text`, and not a role or a link's address. In any case, since styles change it. */
export function hasText(snapshot: string, text: string): boolean {
  const sought = quote(text).slice(1, -1).toLowerCase();
  return !sought || snapshot.matchAll(/"(?:[^"\\\n]|\\.)*"/g).some(([said]) => said.toLowerCase().includes(sought));
}

/** What the model needs of a snapshot if it has seen `earlier`. On a long page, a change could fall in the part that is cut. */
export function since(earlier: string | undefined, snapshot: string): string {
  if (snapshot === earlier) return "The snapshot has not changed.";
  if (!earlier || snapshot.length < SHORT_CHARS) return snapshot;
  const { diff } = unifiedDiff("", `${earlier}\n`, `${snapshot}\n`);
  const changes = diff.slice(diff.indexOf("\n@@")).replace(/^@@.*/gm, "…").trimEnd();
  if (changes.length > snapshot.length / 3) return snapshot;
  return `${snapshot.split("\n", 1)[0]}\n[Only what changed. The action snapshot shows all.]${changes}`;
}
