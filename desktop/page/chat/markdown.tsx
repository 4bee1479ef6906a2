/** Markdown as elements. No text is ever parsed as HTML: tags are shown as written, and images are only links. */

import { useSignal } from "@preact/signals";
import { Copy } from "lucide-preact";
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { type ComponentChildren, h, type VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { table } from "../../../core/util/table.ts";
import { plural } from "../../../core/util/text.ts";
import { Button, copy, Link } from "../parts.tsx";
import { Output } from "./code.tsx";
import { PIECE, type Piece, piecesOf } from "./pieces.ts";

const ENTITIES = table<string>({ amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0", "#39": "'" });

const MOST_CELLS = 3000;
const MOST_MARKS = 300;
const MOST_DEPTH = 24;
const CODE_LINES = 300;
/** Characters of one reply, which is more than a model writes at once. */
const AT_FIRST = 300_000;

const Code = ({ text, tag }: { text: string; tag?: string }): VNode => (
  <Output text={text} tag={tag} first={CODE_LINES} look="panel code">
    <Button icon={Copy} label="Copy" run={() => copy(text)} />
  </Output>
);

const all = (tokens: Token[], depth: number): ComponentChildren[] =>
  tokens.map((token) => (depth > MOST_DEPTH ? token.raw : one(token as MarkedToken, depth + 1)));

function one(token: MarkedToken, depth: number): ComponentChildren {
  const inner = (tokens: Token[] = []): ComponentChildren[] => all(tokens, depth);
  const cells = (tag: "th" | "td", row: Tokens.TableCell[]): VNode => (
    <tr>{row.map(({ tokens, align }) => h(tag, { style: { textAlign: align ?? "left" } }, inner(tokens)))}</tr>
  );
  switch (token.type) {
    case "heading":
      return h(`h${Math.min(token.depth + 2, 6)}`, null, inner(token.tokens));
    case "paragraph":
      return <p>{inner(token.tokens)}</p>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, inner(token.tokens));
    case "hr":
    case "br":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <Code text={token.text} tag={token.lang?.split(/\s/)[0]} />;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{inner(token.items)}</ol> : <ul>{inner(token.items)}</ul>;
    case "list_item":
      return <li>{inner(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return (
        <div class="table">
          <table>
            <thead>{cells("th", token.header)}</thead>
            <tbody>{token.rows.map((row) => cells("td", row))}</tbody>
          </table>
        </div>
      );
    case "link":
      return <Link url={token.href}>{inner(token.tokens)}</Link>;
    case "image":
      return <Link url={token.href}>{token.text || token.href}</Link>;
    case "text":
      return token.tokens
        ? inner(token.tokens)
        : token.text.replace(/&(#?\w+);/g, (whole, name) => ENTITIES[name] ?? whole);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

/** A short table can declare thousands of columns, and every row would be filled out to them. */
class Blocks extends Tokenizer {
  override table(source: string): Tokens.Table | undefined {
    const rows = this.rules.block.table.exec(source)?.[0].split("\n") ?? [];
    const columns = rows[1]?.split("|").length ?? 0;
    return columns * rows.length > MOST_CELLS ? undefined : super.table(source);
  }
}

/** Each mark that opens something is tried against all later ones. */
class Inlines extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.split(/[*_~[]+/, MOST_MARKS).length < MOST_MARKS) return super.inlineTokens(source, tokens);
    tokens.push({ type: "html", raw: source, text: source });
    return tokens;
  }
}

function drawn({ text, code }: Piece): ComponentChildren {
  if (code !== undefined) return <Code text={code} />;
  try {
    return all(new Inlines({ gfm: true, breaks: true, tokenizer: new Blocks() }).lex(text), 0);
  } catch {
    // Nesting overflowed the stack.
    return <Output text={text} first={CODE_LINES} />;
  }
}

const Drawn = ({ piece }: { piece: Piece }): ComponentChildren => useMemo(() => drawn(piece), [piece.text]);

export function Markdown({ text }: { text: string }): VNode {
  const [upTo, limit] = [useSignal(PIECE.usual * 2), useSignal(AT_FIRST)];
  const pieces: Piece[] = [];
  let length = 0;
  for (const piece of piecesOf(text)) {
    if (length >= upTo.value) break;
    pieces.push(piece);
    length += piece.text.length;
  }
  const left = text.length - length;
  useLayoutEffect(() => {
    // A piece a frame.
    const frame = left > 0 && length < limit.value && requestAnimationFrame(() => (upTo.value = length + 1));
    return () => frame && cancelAnimationFrame(frame);
  }, [left > 0, length, limit.value]);
  return (
    <div class="markdown">
      {pieces.map((piece, i) => (
        <Drawn key={i} piece={piece} />
      ))}
      {left > 0 && length >= limit.value && (
        <Button look="more" run={() => (limit.value = length + AT_FIRST)}>
          {plural(left, "more character")}
        </Button>
      )}
    </div>
  );
}
