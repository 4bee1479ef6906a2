/** The transcript on screen. Only the blocks in sight are painted, so a chat's length does not matter. */
import type { Item } from "../../core/transcript.ts";
import type { App } from "../app.ts";
import type { Chat } from "../chat/chat.ts";
import { scrollStep } from "../dialogs/dialog.ts";
import type { Row } from "../style/rows.ts";
import { chop, clamp, safe } from "../style/text.ts";
import { ink } from "../style/theme.ts";
import type { Key } from "../terminal/input.ts";
import { type Block, blockRows, blocksOf } from "./blocks.ts";
import { callDetails, verbOf } from "./calls.ts";

/** A row of a block. A block's last row is the gap after it. */
interface Place {
  index: number;
  row: number;
}

/** Thousands of calls can fold to one row, and are not all loaded just to fill the screen. */
const FILLING_ITEMS = 200;

export class Pane {
  /** The block that has the keys. */
  focus: Item | undefined;
  private open = false;
  private reasoning = false;
  /** Blocks that are open while the rest are folded, or the other way round. */
  private toggled = new WeakSet<Item>();
  /** The top row while the user has scrolled up. New output does not move it. */
  private anchor: { item: Item; row: number } | undefined;
  private blocks: Block[] = [];
  private readonly rows = new Map<Item, string[]>();
  private size = { width: 80, height: 1 };

  constructor(
    private readonly app: App,
    private readonly chat: Chat,
  ) {}

  get following(): boolean {
    return !this.anchor;
  }

  follow(): void {
    [this.anchor, this.focus] = [undefined, undefined];
  }

  toggleAll(): void {
    this.open = !this.open;
    this.toggled = new WeakSet();
  }

  toggleReasoning(): boolean {
    this.reasoning = !this.reasoning;
    return this.reasoning;
  }

  private refresh(): void {
    this.blocks = blocksOf(this.chat.transcript.items);
    this.rows.clear();
  }

  private indexOf(item: Item | undefined): number {
    return this.blocks.findLastIndex((block) => block.includes(item as Item));
  }

  private rowsOf(index: number): string[] {
    const block = this.blocks[index];
    if (!block) return [];
    const live = this.chat.busy && index === this.blocks.length - 1;
    const open = this.open !== this.toggled.has(block[0]);
    const look = { width: this.size.width - 2, open, reasoning: this.reasoning, live, clock: this.app.clock };
    return this.rows.getOrInsertComputed(block[0], () => blockRows(block, look));
  }

  private heightOf(index: number): number {
    const { length } = this.rowsOf(index);
    return length && length + 1;
  }

  /** Going up past what is loaded loads more, until there are `most` items. */
  private moved({ index, row }: Place, by: number, most = Number.POSITIVE_INFINITY): Place {
    const place = { index, row: row + by };
    while (place.row < 0) {
      if (place.index === 0) {
        const first = this.blocks[0]?.[0];
        if (this.chat.transcript.items.length >= most || !this.chat.loadEarlier()) return { index: 0, row: 0 };
        this.refresh();
        place.index = Math.max(0, this.indexOf(first));
      } else place.row += this.heightOf(--place.index);
    }
    while (place.index < this.blocks.length && place.row >= this.heightOf(place.index))
      place.row -= this.heightOf(place.index++);
    return place;
  }

  private get top(): Place {
    const index = this.indexOf(this.anchor?.item);
    const row = clamp(this.anchor?.row ?? 0, 0, this.heightOf(index) - 1);
    if (index >= 0 && this.moved({ index, row }, this.size.height).index < this.blocks.length) return { index, row };
    this.anchor = undefined;
    return this.moved({ index: this.blocks.length, row: 0 }, -this.size.height, FILLING_ITEMS);
  }

  private pin({ index, row }: Place): void {
    const item = this.blocks[index]?.[0];
    this.anchor = item && { item, row };
  }

  private toggle(item: Item): void {
    // What the user is looking at stays put, unless it would be folded out of sight.
    const [top, index] = [this.top, this.indexOf(item)];
    this.pin(index === top.index ? { index, row: 0 } : top);
    if (!this.toggled.delete(item)) this.toggled.add(item);
  }

  focusLast(): void {
    this.refresh();
    this.moveFocus(this.blocks.length, -1, (block) => block.some(({ kind }) => kind === "call"));
    if (!this.focus) this.moveFocus(this.blocks.length, -1);
  }

  private moveFocus(from: number, step: number, wanted = (block: Block): boolean => block[0].kind !== "outcome"): void {
    for (let index = from + step; this.blocks[index]; index += step) {
      const block = this.blocks[index] as Block;
      if (!wanted(block) || !this.heightOf(index)) continue;
      this.focus = block[0];
      const { top } = this;
      const at = this.indexOf(this.focus);
      if (at <= top.index || at >= this.moved(top, this.size.height - 1).index)
        this.pin(this.moved({ index: at, row: 0 }, -2));
      return;
    }
  }

  /** Returns whether it took the key. */
  onKey({ name }: Key, draftIsEmpty: boolean): boolean {
    const scrolls = /^(page|wheel)/.test(name);
    const ends = name === "ctrl+end" || (name === "end" && draftIsEmpty);
    if (!scrolls && !ends && !this.focus) return false;
    this.refresh();
    const index = this.indexOf(this.focus);
    const block = this.blocks[index];
    if (scrolls) this.pin(this.moved(this.top, scrollStep(name, this.size.height) ?? 0));
    else if (ends || !block || name === "tab" || name === "escape") this.follow();
    else if (name === "up" || name === "down") this.moveFocus(index, name === "up" ? -1 : 1);
    else if (name === "enter" || name === "space") this.toggle(block[0]);
    else if (name === "v") void this.app.dialogs.page({ title: "Details", body: (width) => detailsOf(block, width) });
    else {
      this.focus = undefined;
      return false;
    }
    return true;
  }

  /** At most `height` rows. */
  render(width: number, height: number): Row[] {
    this.size = { width, height };
    this.refresh();
    const out: Row[] = [];
    for (let { index, row } = this.top; out.length < height && index < this.blocks.length; index++, row = 0) {
      const block = this.blocks[index] as Block;
      const gutter = this.focus && block.includes(this.focus) ? ink.accent("▎") : " ";
      const click = (): void => this.toggle(block[0]);
      const rows = this.rowsOf(index);
      for (const text of rows.slice(row, row + height - out.length)) out.push({ text: gutter + text, click });
      if (rows.length && out.length < height) out.push("");
    }
    return out;
  }
}

/** A block as it was written, with nothing left out. */
function detailsOf(block: Block, width: number): string[] {
  return block.flatMap((item) => {
    if (item.kind === "call") return [ink.bold(ink.accent(safe(verbOf(item)))), ...callDetails(item, width), ""];
    const thought =
      item.kind === "reply" && item.reasoning ? [...chop(safe(item.reasoning), width).map(ink.dim), ""] : [];
    return [...thought, ...chop(safe(item.kind === "outcome" ? (item.reason ?? "") : item.text), width)];
  });
}
