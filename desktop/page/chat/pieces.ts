/** Cuts Markdown into pieces that are parsed apart, since a parser's time can grow with the square of its input. */
import { lineEnd } from "../../../core/workspace/lines.ts";

/** A piece ends at the first gap between blocks after `usual` characters. Only a code block passes `most`. */
export const PIECE = { usual: 3000, most: 12_000 };

export interface Piece {
  text: string;
  /** Its content, if it is one fenced block that is too long to be parsed. */
  code?: string;
}

const FENCE = /^ {0,12}(`{3,}(?=[^`]*$)|~{3,})/;

/** The line at `at`, or as much of it as fits in a piece without cutting a character in half. */
function lineAt(text: string, at: number): string {
  const room = text.slice(at, at + PIECE.most);
  const end = lineEnd(room, 0);
  return room.slice(0, end === PIECE.most && /[\ud800-\udbff]/.test(room.charAt(end - 1)) ? end - 1 : end);
}

/** The start and end of the line that closes the fence `mark`, from `at` on. */
function fenceEnd(text: string, at: number, mark: string): [number, number] {
  for (let end = at; end < text.length; ) {
    const line = text.slice(end, lineEnd(text, end));
    end += line.length;
    const bare = line.trim();
    if (bare.startsWith(mark) && !bare.replaceAll(mark.charAt(0), "")) return [end - line.length, end];
  }
  return [text.length, text.length];
}

/** They join into `text`. More text changes only the last two. */
export function* piecesOf(text: string): Generator<Piece> {
  let [start, afterGap] = [0, false];
  for (let at = 0; at < text.length; ) {
    const line = lineAt(text, at);
    const whole = line.endsWith("\n") && (at === 0 || text[at - 1] === "\n");
    const mark = whole && FENCE.exec(line)?.[1];
    const next = at + line.length;
    const [closing, end] = mark ? fenceEnd(text, next, mark) : [next, next];
    const ripe = afterGap && at - start >= PIECE.usual && /^\S/.test(line);
    if (at > start && (ripe || end - start > PIECE.most)) {
      yield { text: text.slice(start, at) };
      start = at;
    }
    if (end - start > PIECE.most) {
      yield { text: text.slice(start, end), code: text.slice(next, closing) };
      start = end;
    }
    [at, afterGap] = [end, !line.trim()];
  }
  if (start < text.length) yield { text: text.slice(start) };
}
