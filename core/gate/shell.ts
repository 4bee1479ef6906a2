/** Reads a command line with the bash grammar, to learn what can be known of it without running it. */
import grammar from "tree-sitter-bash/tree-sitter-bash.wasm" with { type: "file" };
import type { Node, Parser } from "web-tree-sitter";
import { parserFor } from "../util/tree-sitter.ts";

/** A word as the program will get it, or undefined if that depends on an expansion. */
export type Word = string | undefined;

export interface Simple {
  words: Word[];
  /** The same words as they were typed. */
  typed: string[];
}

/** Its words, with each expansion as it was typed. */
export const spelt = ({ words, typed }: Simple): string[] => words.map((word, i) => word ?? typed[i] ?? "");

export interface Script {
  /** Every simple command, at any depth. */
  commands: Simple[];
  /** Files that redirects read and write. */
  reads: Word[];
  writes: Word[];
  /** Nothing but literal words, joined by `&&`, `||`, `;` and `|`, and redirects to literal files. */
  plain: boolean;
  /** It would be plain, but some arguments are globs or lists in braces. */
  globbed: boolean;
  /** The grammar could not read all of it, so `commands` may lack some. */
  broken: boolean;
}

const PLAIN_NODES = new Set(
  `program list pipeline redirected_statement command command_name file_redirect file_descriptor
   word number string string_content raw_string concatenation subshell comment`.split(/\s+/),
);
const PLAIN_TOKENS = new Set(["&&", "||", ";", "|", "|&", "(", ")", '"', "<", ">", ">>", ">&", "&>", "&>>"]);
/** Characters on which this grammar and bash are known to disagree. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const DOUBTFUL = /[\x00-\x08\x0b-\x1f\x7f]|[^\S \t\n]|\(\(/;

let parser: Promise<Parser> | undefined;

/** With `globs`, the characters of a glob count as any other. */
function literal(node: Node, globs = false): Word {
  const { type, text } = node;
  if (type === "raw_string") return text.slice(1, -1);
  if (type === "ansi_c_string") return text.includes("\\") ? undefined : text.slice(2, -1);
  if (type === "string") {
    const inner = text.slice(1, -1);
    // `$` is literal at the end, as in "end$", and before a character that starts no expansion.
    const expands = /`|\$[\w{([@*#?$!-]/.test(inner.replace(/\\./gs, " "));
    return expands ? undefined : inner.replace(/\\([$`"\\])/g, "$1");
  }
  if (type === "word" || type === "number") {
    const bare = text.replace(/\\./gs, "_");
    const expands = /[$`'"\s]|^~|[=:]~/.test(bare) || (!globs && /[*?[\]{}]/.test(bare));
    return expands || node.namedChildCount ? undefined : text.replace(/\\(.)/gs, "$1");
  }
  if (type !== "concatenation" && type !== "command_name") return undefined;
  const parts = node.children.map((child) => literal(child, globs));
  return parts.includes(undefined) ? undefined : parts.join("");
}

export async function parseShell(source: string): Promise<Script> {
  parser ??= parserFor(grammar);
  // A continuation between two words is harmless, unless it may be inside quotes.
  const joined = source.replace(/^([^'"#\n]*[ \t])\\\n/gm, "$1");
  const script = read(await parser, joined.replaceAll("\\\n", ""));
  if (!joined.includes("\\\n") && (script.plain || script.globbed || joined === source)) return script;
  // In a comment, in quotes or after a backslash it joins nothing, so both readings count.
  const other = read(await parser, source);
  return {
    commands: [...script.commands, ...other.commands],
    reads: [...script.reads, ...other.reads],
    writes: [...script.writes, ...other.writes],
    plain: false,
    globbed: false,
    broken: script.broken || other.broken || /\w\\\n\w/.test(source),
  };
}

function read(bash: Parser, source: string): Script {
  const tree = bash.parse(source);
  if (!tree) return { commands: [], reads: [], writes: [], plain: false, globbed: false, broken: true };

  const broken = tree.rootNode.hasError;
  const script: Script = { commands: [], reads: [], writes: [], plain: !broken, globbed: false, broken };
  const text = tree.rootNode.text;
  let covered = tree.rootNode.startIndex;
  const pending = [tree.rootNode];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!(node.isNamed ? PLAIN_NODES : PLAIN_TOKENS).has(node.type)) script.plain = false;
    if (node.type === "command") script.commands.push(simple(node, script));
    if (node.type === "file_redirect") redirect(node, script);
    if (node.type === "heredoc_redirect") addArguments(node.childrenForFieldName("argument"), script);
    if (hidesCommand(node)) script.broken = true;
    if (node.childCount === 0) {
      // Bash must not see anything in the text that the grammar skipped.
      const offset = tree.rootNode.startIndex;
      if (/[^ \t\n]/.test(text.slice(covered - offset, node.startIndex - offset))) script.plain = false;
      covered = node.endIndex;
    }
    for (const child of node.children.toReversed()) pending.push(child);
  }
  tree.delete();
  const doubtful = DOUBTFUL.test(source) || /\\\s|^\s*\\/.test(source.replace(/\S\\ /g, ""));
  if (doubtful || [...script.reads, ...script.writes].includes(undefined)) script.plain = false;
  const expands = script.commands.some(({ words }) => words.includes(undefined));
  return { ...script, plain: script.plain && !expands, globbed: script.plain && expands };
}

function simple(node: Node, script: Script): Simple {
  const name = node.childForFieldName("name");
  const parts = [...(name ? [name] : []), ...node.childrenForFieldName("argument")];
  // The grammar sometimes splits one word in two, or carries a command over a line break.
  for (const [i, part] of parts.slice(1).entries()) {
    const gap = node.text.slice((parts[i]?.endIndex ?? 0) - node.startIndex, part.startIndex - node.startIndex);
    if (gap === "" || gap.includes("\n")) script.plain = false;
  }
  // Ranges and many lists can stand for more words than fit in memory.
  const isVast = ({ text }: Node): boolean => text.length > 500 || /\{.*\.\.|(?:\{[^{]*){4}/s.test(text);
  const isKnown = (part: Node): boolean =>
    literal(part) !== undefined || (literal(part, true) !== undefined && !isVast(part));
  if (!parts.every(isKnown) || node.children.some(({ type }) => type === "subshell")) script.plain = false;
  return { words: parts.map((part) => literal(part)), typed: parts.map((part) => part.text) };
}

function addArguments(parts: Node[], { commands }: Script): void {
  commands.at(-1)?.words.push(...parts.map((part) => literal(part)));
  commands.at(-1)?.typed.push(...parts.map((part) => part.text));
}

/** The grammar overlooks some substitutions in a here-document and in `${…}`, and unescapes none between backticks. */
function hidesCommand(node: Node): boolean {
  const { type } = node;
  if (type === "command_substitution") return node.text.startsWith("`") && node.text.includes("\\");
  // It takes a line that starts with a backslash for more arguments of the line before.
  if (type === "word") return node.text.includes("\n");
  const body =
    type === "heredoc_body" && !/['"\\]/.test(node.parent?.descendantsOfType("heredoc_start")[0]?.text ?? "");
  return (body || type === "expansion") && /`|\$\(/.test(node.text.replace(/\\./gs, ""));
}

function redirect(node: Node, script: Script): void {
  const operator = node.children.find((child) => !child.isNamed)?.type ?? "";
  const [destination, ...rest] = node.childrenForFieldName("destination");
  // The grammar files the arguments of `ls 2>/dev/null -la` under the redirect.
  if (rest.length || node.text.includes("\n")) script.plain = false;
  // It also takes the argument of `head -2>&1` for a descriptor.
  if (!/^\d?$/.test(node.childForFieldName("descriptor")?.text ?? "")) script.plain = false;
  addArguments(rest, script);
  if (!destination) return;
  const target = literal(destination);
  if (target === "/dev/null" || (operator.endsWith("&") && /^[012]$/.test(target ?? ""))) return;
  (operator.startsWith("<") ? script.reads : script.writes).push(target);
}
