/** The list over the composer, of what the word at the cursor can become. */
import { messageOf } from "../../core/errors.ts";
import type { App } from "../app.ts";
import { stepAround, topAround } from "../dialogs/dialog.ts";
import type { Row } from "../style/rows.ts";
import { fit, safeLine, widthOf } from "../style/text.ts";
import { fill, ink } from "../style/theme.ts";
import type { Key } from "../terminal/input.ts";
import type { Suggestion } from "./completion.ts";

export class Suggestions {
  private items: Suggestion[] = [];
  private at = 0;
  /** The word whose list is open, on its way, or was closed. */
  private word = "";
  /** The items were found for `word`, and not for fewer letters. */
  private current = false;
  private search: { stop: AbortController; done: Promise<void> } | undefined;

  /** `accept` puts a suggestion in the word's place; with `sent`, by the key that sends. */
  constructor(
    private readonly app: App,
    private readonly accept: (insert: string, sent: boolean) => void,
  ) {}

  get isOpen(): boolean {
    return this.items.length > 0;
  }

  /** It stays closed until the word is no longer `word`. */
  close(word = this.word): void {
    this.search?.stop.abort();
    [this.word, this.items, this.search] = [word, [], undefined];
  }

  follow(word: string): void {
    if (word === this.word) return;
    const { items } = this;
    this.close(word);
    if (!word) return;
    // The old list stays until the new one is there, which would otherwise flicker.
    [this.items, this.current] = [items, false];
    const stop = new AbortController();
    this.search = { stop, done: this.find(word, stop.signal) };
  }

  private async find(word: string, signal: AbortSignal): Promise<void> {
    try {
      for await (const items of (await import("./completion.ts")).completionsOf(this.app, word, signal)) {
        signal.throwIfAborted();
        const chosen = this.current && this.at > 0 && this.items[this.at]?.label;
        const at = items.findIndex(({ label }) => label === chosen);
        [this.items, this.at, this.current] = [items, Math.max(0, at), true];
        this.app.redrawNow();
      }
    } catch (error) {
      if (!signal.aborted) this.app.flash(messageOf(error), "error");
    }
    if (!signal.aborted) this.search = undefined;
  }

  /** Returns whether it took the key. */
  onKey({ name }: Key): boolean {
    const { items, search, current, app } = this;
    const sends = app.keys.action(name) === "send";
    if (name === "tab" && search && !(current && items.length))
      app.holdKeys(search.done.then(() => search.stop.signal.aborted || this.pick(0, false)));
    else if (!items.length) return false;
    else if (name === "up" || name === "down") this.at = stepAround(this.at, name === "up" ? -1 : 1, items.length);
    else if (name === "escape") this.close();
    // A list made for fewer letters than are there now must not decide what runs.
    else if ((name === "tab" || sends) && current) this.pick(this.at, sends);
    else return false;
    return true;
  }

  private pick(index: number, sent: boolean): void {
    const item = this.items[index];
    this.close();
    if (item) this.accept(item.insert, sent);
  }

  render(width: number, height: number): Row[] {
    const { items, at } = this;
    const top = topAround(at, height, items.length);
    const labelWidth = Math.max(...items.map(({ label }) => widthOf(label))) + 1;
    return items.slice(top, top + height).map(({ label, detail = "" }, y) => {
      const chosen = top + y === at;
      const name = `${fit(safeLine(label), detail ? Math.min(labelWidth, width >> 1) : width - 5)} `;
      const text = fit(`  ${chosen ? ink.accent(`› ${name}`) : `  ${name}`}${ink.dim(safeLine(detail))}`, width);
      return { text: chosen ? fill.chosen(text) : text, click: () => this.pick(top + y, true) };
    });
  }
}
