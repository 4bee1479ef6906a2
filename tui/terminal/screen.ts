/** Draws frames by rewriting only the rows that changed, and lets the mouse click and select in them. */
import { forTerminal } from "../style/marks.ts";
import { type RichRow, type Row, rich } from "../style/rows.ts";
import { cut, safeLine, spaces, widthOf } from "../style/text.ts";
import { theme } from "../style/theme.ts";
import type { Mouse } from "./input.ts";
import { type Point, Selection } from "./selection.ts";
import type { Tty } from "./tty.ts";

export class Screen {
  private rows: RichRow[] = [];
  private drawn: string[] = [];
  private cursor = "";
  private title = "";
  private drag: { from: Point; to?: Point } | undefined;

  constructor(private readonly tty: Tty) {}

  /** The next frame is drawn whole. */
  forget(): void {
    [this.drawn, this.title] = [[], ""];
  }

  /** Of the window or tab. */
  setTitle(title: string): void {
    if (title !== this.title) this.tty.write(`\x1b]2;${safeLine(title)}\x1b\\`);
    this.title = title;
  }

  draw(frame: Row[], width: number): void {
    this.rows = frame.map(rich);
    const { selection } = this;
    let out = "";
    let cursor = "";
    for (const [y, { text, caret }] of this.rows.entries()) {
      if (caret !== undefined) cursor = `\x1b[${y + 1};${caret + 1}H\x1b[?25h`;
      const line = selection?.marked(y) ?? text;
      if (line === this.drawn[y]) continue;
      this.drawn[y] = line;
      const shown = cut(forTerminal(line), width, "")
        .replaceAll("\x1b[39m", theme.foreground)
        .replaceAll("\x1b[49m", theme.background);
      const base = `\x1b[0m${theme.foreground}${theme.background}`;
      // Spaces, since not every terminal erases in the background colour.
      out += `\x1b[${y + 1};1H${base}${shown}${base}${spaces(width - widthOf(shown))}`;
    }
    if (out || cursor !== this.cursor) this.tty.write(`\x1b[?2026h\x1b[?25l${out}${cursor}\x1b[?2026l`);
    this.cursor = cursor;
  }

  private get selection(): Selection | undefined {
    const { from, to } = this.drag ?? {};
    if (!from || !to) return undefined;
    const texts = this.rows.map(({ text }) => text);
    return new Selection(texts, from, to);
  }

  /** A press and release in one place clicks. A drag selects, and its text is returned at the release. */
  onMouse({ action, x, y }: Mouse): string | undefined {
    const { drag, selection } = this;
    if (action === "press") this.drag = { from: { x, y } };
    if (action === "drag" && drag) drag.to = { x, y };
    if (action !== "release" || !drag) return undefined;
    this.drag = undefined;
    if (!selection) this.rows[y]?.click?.(x);
    return selection?.text;
  }
}
