import type { Row } from "../style/rows.ts";
import { clamp, linked, wrap } from "../style/text.ts";
import { ink } from "../style/theme.ts";
import type { Key } from "../terminal/input.ts";

/** Something that takes the composer's place, and all keys, until it closes. */
export interface Dialog {
  /** At most `height` rows. */
  render(width: number, height: number): Row[];
  /** The wheel arrives as `wheel-up` and `wheel-down`. Esc and Ctrl+C close a dialog, and never arrive. */
  onKey(key: Key): void;
}

export interface DialogOptions {
  title: string;
  /** Plain text under the title. */
  message?: string;
  /** Closes the dialog as Esc would. */
  signal?: AbortSignal;
}

/** A dialog's message and a blank row, in at most `height` rows. */
export const messageRows = (message: string | undefined, width: number, height: number): string[] =>
  message ? [...wrap(linked(message), width).map(ink.dim), ""].slice(0, Math.max(0, height)) : [];

/** How many rows a key scrolls by, if it does. */
export function scrollStep(name: string, page: number): number | undefined {
  const jump = Math.max(1, page - 1);
  const far = Number.MAX_SAFE_INTEGER;
  const steps = { up: -1, down: 1, "wheel-up": -3, "wheel-down": 3, pageup: -jump, pagedown: jump };
  return new Map(Object.entries({ ...steps, home: -far, end: far })).get(name);
}

/** The place one step from `at` in a list of `count`, whose ends join. */
export const stepAround = (at: number, step: number, count: number): number => (at + step + count) % count || 0;

/** The first row of a window of `height` on `count` rows that has row `at` in its middle. */
export const topAround = (at: number, height: number, count: number): number =>
  clamp(at - (height >> 1), 0, Math.max(0, count - height));

/** A window on rows that may not all fit. */
export class Scroller {
  top = 0;
  private height = 1;
  private total = 0;

  /** One that `follows` stays at the end of rows that grow, until the user scrolls up. */
  constructor(private readonly follows = false) {}

  onKey({ name }: Key): boolean {
    const step = scrollStep(name, this.height);
    this.top = clamp(this.top + (step ?? 0), 0, Math.max(0, this.total - this.height));
    return step !== undefined;
  }

  /** With `keep`, that row is in it. */
  window<T>(rows: T[], height: number, keep?: number): T[] {
    if (this.follows && this.top + this.height >= this.total) this.top = rows.length;
    [this.height, this.total] = [Math.max(1, height), rows.length];
    if (keep !== undefined) this.top = clamp(this.top, keep - this.height + 1, keep);
    this.top = clamp(this.top, 0, Math.max(0, this.total - this.height));
    return rows.slice(this.top, this.top + this.height);
  }

  /** How many rows follow the window. */
  get below(): number {
    return Math.max(0, this.total - this.top - this.height);
  }

  /** Such as "↑↓ 21–40 of 90"; empty when all of it shows. */
  get position(): string {
    const { top, height, total } = this;
    const arrows = (top ? "↑" : "") + (this.below ? "↓" : "");
    return arrows && `${arrows} ${top + 1}–${Math.min(total, top + height)} of ${total}`;
  }
}
