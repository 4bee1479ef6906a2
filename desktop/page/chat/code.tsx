/** Code, output and diffs. Only so much is drawn at first, which keeps every frame short. */
import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type DiffFile, readDiff } from "../../../core/util/diff-lines.ts";
import { syntaxParts } from "../../../core/util/syntax.ts";
import { plural, printable } from "../../../core/util/text.ts";
import { Button } from "../parts.tsx";

const COLOURED_CHARS = 6000;
const COLOURED_LINES = 60;
const MORE_LINES = 500;
/** A limit in lines is one in characters too, for text with few line breaks. */
const CHARS_A_LINE = 200;
const LONG_LINE = 1000;

function coloured(code: string, tag: string): ComponentChildren {
  const parts = tag && code.length <= COLOURED_CHARS && syntaxParts(code, tag);
  return parts
    ? parts.map(({ text, kind }, i) =>
        kind ? (
          <span key={i} class={`is-${kind}`}>
            {text}
          </span>
        ) : (
          text
        ),
      )
    : code;
}

/** How many lines to draw, and a button for more that says what is `left`. */
function useLimit(first: number): [limit: number, more: (left: string) => VNode] {
  const limit = useSignal(first);
  const more = (left: string): VNode => (
    <Button look="more" run={() => (limit.value += MORE_LINES)}>
      {left}
    </Button>
  );
  return [limit.value, more];
}

function lineCount(text: string, from: number): number {
  let count = 0;
  for (let at = text.indexOf("\n", from); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

interface OutputProps {
  text: string;
  first?: number;
  look?: string;
  /** The language to colour it as. */
  tag?: string;
  children?: ComponentChildren;
}

export function Output({ text: given, first = 14, look = "panel", tag = "", children }: OutputProps): VNode {
  const [limit, more] = useLimit(first);
  const text = given.trimEnd();
  const shown = text
    .slice(0, limit * CHARS_A_LINE)
    .split("\n", limit)
    .join("\n");
  const left = useMemo(() => lineCount(text, shown.length), [text, limit]);
  const cutInLine = text[shown.length] !== "\n";
  return (
    <div class={look}>
      {children}
      <pre>{coloured(printable(shown), tag)}</pre>
      {shown.length < text.length &&
        more(cutInLine ? plural(text.length - shown.length, "more character") : plural(left, "more line"))}
    </div>
  );
}

function FileDiff({
  file: { path, hunks },
  first,
  named,
}: {
  file: DiffFile;
  first: number;
  named: boolean;
}): VNode | null {
  const lines = useMemo(() => hunks.flat(), [hunks]);
  const starts = useMemo(() => new Set(hunks.slice(1).map(([line]) => line)), [hunks]);
  const [limit, more] = useLimit(first);
  const tag = path.split(/[./]/).at(-1) ?? "";
  if (!lines.length && !named) return null;
  return (
    <div class="panel diff">
      {named && <header>{printable(path)}</header>}
      {lines.slice(0, limit).map(({ sign, text, number }, i) => (
        <div
          key={i}
          class={`line ${{ "+": "added", "-": "removed", " ": "" }[sign]} ${starts.has(lines[i]) ? "gap" : ""}`}
        >
          <span class="number">{number}</span>
          <span class="sign">{sign}</span>
          {text.length > LONG_LINE ? (
            <Output text={text} first={LONG_LINE / CHARS_A_LINE} look="long" />
          ) : (
            <code>{coloured(printable(text.replace(/\r$/, "")), i < COLOURED_LINES ? tag : "")}</code>
          )}
        </div>
      ))}
      {lines.length > limit && more(plural(lines.length - limit, "more line"))}
    </div>
  );
}

export function Diff({ diff, first = 16, named = false }: { diff: string; first?: number; named?: boolean }): VNode {
  const { files, rest } = useMemo(() => readDiff(diff), [diff]);
  return (
    <>
      {files.map((file, i) => (
        <FileDiff key={i} file={file} first={first} named={named || files.length > 1} />
      ))}
      {rest && <Output text={rest} first={first} />}
    </>
  );
}
