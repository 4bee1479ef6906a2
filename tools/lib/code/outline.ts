/** The definitions in one source file, by syntax alone. */
import type { Node, Parser } from "web-tree-sitter";
import { sum } from "../../../core/util/text.ts";
import { parserFor } from "../../../core/util/tree-sitter.ts";
import { type Language, languageOf } from "./languages.ts";
import { tally } from "./tally.ts";

export interface Definition {
  name: string;
  kind: string;
  /** Lines count from 1. `line` is the name's own. */
  start: number;
  line: number;
  end: number;
  /** The first line of its decorators or attributes, or else `start`. */
  top: number;
  /** The name of the definition that holds it, or of its receiver. */
  owner?: string;
}

export interface Outline {
  /** In source order, so one that holds others comes before them. */
  definitions: Definition[];
  /** `syntax`: parsed, but some definitions may be missing. The others: not parsed. */
  problem?: "syntax" | "minified" | "unparsed";
}

const MAX_CHARS = 2 << 20;
const MAX_PARSE_MS = 5000;
/** Past this size, a file of such long lines is not worth the time. */
const MINIFIED = { chars: 512 << 10, lineChars: 1000 };
const MAX_MACRO_DEPTH = 3;
/** A definition takes about 100 bytes. */
const CACHED = { outlines: 128, definitions: 20_000 };
const DECORATORS = new Set(["decorator", "attribute_item"]);
const NAME_FIELDS = ["name", "declarator", "key", "left", "property"];

const parsers = new Map<string, Promise<Parser>>();
const cache = new Map<string, Outline>();

/** Undefined for a language that has no grammar here. */
export async function outline(path: string, text: string): Promise<Outline | undefined> {
  const language = languageOf(path, text);
  if (!language) return undefined;
  const found = await outlineIn(language, text);
  if (found.problem) tally[found.problem === "syntax" ? "syntax_errors" : "unparsed_files"]++;
  return found;
}

async function outlineIn(language: Language, text: string): Promise<Outline> {
  if (text.length > MAX_CHARS) return { definitions: [], problem: "unparsed" };
  const minified = text.length > MINIFIED.chars && text.length / text.split("\n").length > MINIFIED.lineChars;
  if (minified) return { definitions: [], problem: "minified" };
  const { grammar } = language;
  const key = `${grammar} ${Bun.hash(text)}`;
  const cached = cache.get(key);
  tally[cached ? "parse_cache_hits" : "parse_cache_misses"]++;
  if (cached) return cached;
  if (!parsers.has(grammar)) parsers.set(grammar, parserFor(grammar));
  const found = parse(await (parsers.get(grammar) as Promise<Parser>), language, text);
  if (found.problem !== "unparsed") cache.set(key, found);
  const held = (): number => sum([...cache.values()].map(({ definitions }) => definitions.length));
  for (const oldest of cache.keys()) {
    if (cache.size <= CACHED.outlines && held() <= CACHED.definitions) break;
    cache.delete(oldest);
  }
  return found;
}

function parse(parser: Parser, language: Language, text: string): Outline {
  const deadline = performance.now() + MAX_PARSE_MS;
  const types = [...Object.keys(language.kinds), ...(language.opaque ? [language.opaque] : [])];
  const found: Outline = { definitions: [] };

  const collect = (source: string, firstLine: number, around: Definition | undefined, depth: number): void => {
    const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
    if (!tree) {
      parser.reset();
      found.problem = "unparsed";
      return;
    }
    if (depth === 0 && tree.rootNode.hasError) found.problem = "syntax";
    const open: { endIndex: number; definition: Definition }[] = [];
    for (const node of tree.rootNode.descendantsOfType(types)) {
      while (node.startIndex >= (open.at(-1)?.endIndex ?? Number.POSITIVE_INFINITY)) open.pop();
      const holder = open.at(-1)?.definition ?? around;
      if (node.type === language.opaque) {
        const body = node.lastChild;
        const holds = depth < MAX_MACRO_DEPTH && body?.text.startsWith("{");
        if (body && holds) collect(body.text.slice(1, -1), firstLine + body.startPosition.row, holder, depth + 1);
        continue;
      }
      const definition = define(language, node, firstLine, holder);
      // `const f = function f() {}` is one definition.
      if (!definition || (definition.name === holder?.name && definition.line === holder.line)) continue;
      found.definitions.push(definition);
      open.push({ endIndex: node.endIndex, definition });
    }
    tree.delete();
  };
  collect(language.blank ? text.replace(language.blank, (noise) => " ".repeat(noise.length)) : text, 1, undefined, 0);
  return found;
}

function define(language: Language, node: Node, firstLine: number, holder?: Definition): Definition | undefined {
  const rule = language.kinds[node.type];
  const kind = typeof rule === "function" ? rule(node) : rule;
  const name = kind && nameIn(kind === "impl" ? node.childForFieldName("type") : node);
  if (!kind || !name || name.id === node.id) return undefined;
  const text = name.type === "string" ? name.text.slice(1, -1) : name.text;
  // Patterns and tuples are not names.
  const odd = name.type === "computed_property_name" || text.startsWith("operator");
  if (!(odd ? /^.{1,300}$/ : /^[^\s,()[\]{}]+$/).test(text)) return undefined;
  const { row, column } = node.endPosition;
  let first = node;
  while (DECORATORS.has(first.previousNamedSibling?.type ?? "")) first = first.previousNamedSibling as Node;
  const inType = /^(?:class|struct|impl|trait)$/.test(holder?.kind ?? "");
  return {
    name: text,
    kind: kind === "function" && inType ? "method" : kind,
    top: firstLine + first.startPosition.row,
    start: firstLine + node.startPosition.row,
    line: firstLine + name.startPosition.row,
    // A C macro takes in its line break.
    end: firstLine + row - (column === 0 ? 1 : 0),
    owner: language.owner?.(node) ?? name.parent?.childForFieldName("scope")?.text ?? holder?.name,
  };
}

/** Follows declarators, qualifiers and member accesses down to the name itself. */
function nameIn(node: Node | null): Node | null {
  if (!node || node.childCount === 0) return node;
  for (const field of NAME_FIELDS) {
    const inner = node.childForFieldName(field);
    if (inner) return nameIn(inner);
  }
  if (/^(?:generic|reference)_type$/.test(node.type)) return nameIn(node.childForFieldName("type"));
  return /^(?:parenthesized|reference)_declarator$|^type$/.test(node.type) ? nameIn(node.lastNamedChild) : node;
}
