import { fuzzyFilter } from "@earendil-works/pi-tui/dist/fuzzy.js";
import { Editor } from "../composer/editor.ts";
import { box, framed, type Row } from "../style/rows.ts";
import { clamp, fit, hints, safe, safeLine, spread, widthOf, wrap } from "../style/text.ts";
import { fill, ink } from "../style/theme.ts";
import type { Key } from "../terminal/input.ts";
import { type Dialog, type DialogOptions, messageRows, Scroller, scrollStep, stepAround } from "./dialog.ts";

/** All of its text is plain. */
export interface Choice<T> {
  value: T;
  label: string;
  /** Dim, after the label. */
  detail?: string;
  /** Cells at the right, under `SelectOptions.columns`. */
  cells?: string[];
  /** A heading over it and its neighbours. */
  group?: string;
  /** Marked ✓, and selected at first. */
  current?: boolean;
  /** Selected at first, with no mark. */
  selected?: boolean;
  /** Under a rule, while it is selected. */
  facts?: string;
  warning?: string;
}

export interface SelectOptions<T> extends DialogOptions {
  choices: Choice<T>[];
  /** Headings of the cells. A narrow terminal drops the last ones. */
  columns?: string[];
  /** It may open while the user types a message, so it has no search, and words go to the draft. */
  unasked?: boolean;
  /** A last choice made from what was typed, such as a model that no list has. */
  other?(typed: string): Choice<T> | undefined;
}

const LIST_ROWS = 16;
const MIN_LABEL_WIDTH = 26;

export class Select<T> implements Dialog {
  private readonly search = new Editor();
  private readonly scroller = new Scroller();
  /** Of the columns. */
  private readonly sizes: number[];
  private shown: Choice<T>[];
  private at: number;

  constructor(
    private readonly options: SelectOptions<T>,
    private readonly close: (value: T) => void,
    private readonly draft: (key: Key) => void,
  ) {
    const { columns = [], choices } = options;
    this.sizes = columns.map((name, i) =>
      Math.max(name.length, ...choices.map((one) => widthOf(one.cells?.[i] ?? ""))),
    );
    this.shown = options.choices;
    this.at = Math.max(
      0,
      this.shown.findIndex(({ current, selected }) => current || selected),
    );
  }

  onKey(key: Key): void {
    const step = key.name === "tab" ? 1 : scrollStep(key.name, LIST_ROWS);
    const count = this.shown.length;
    const before = this.search.text;
    if (key.name === "enter") this.pick(this.at);
    else if (step)
      this.at = Math.abs(step) === 1 ? stepAround(this.at, step, count) : clamp(this.at + step, 0, count - 1);
    else if (this.options.unasked) this.draft(key);
    else this.search.onKey({ ...key, text: key.text?.slice(0, 200).replaceAll("\n", " ") });
    if (this.search.text !== before) this.filter(this.search.text.trim());
  }

  private pick(index: number): void {
    const choice = this.shown[index];
    if (choice) this.close(choice.value);
  }

  private filter(typed: string): void {
    const { choices, other } = this.options;
    const words = typed.toLowerCase().split(/\s+/);
    const holding = (text: (choice: Choice<T>) => string): Choice<T>[] =>
      choices.filter((choice) => words.every((word) => text(choice).toLowerCase().includes(word)));
    const exact = new Set([
      ...holding(({ label }) => label).sort((a, b) => Number(b.label === typed) - Number(a.label === typed)),
      ...holding(({ label, group = "", detail = "" }) => `${group} ${label} ${detail}`),
    ]);
    const extra = typed && !choices.some(({ label }) => label === typed) ? other?.(typed) : undefined;
    const found = exact.size || extra ? [...exact] : fuzzyFilter(choices, typed, ({ label }) => label);
    this.shown = [...Map.groupBy(found, ({ group }) => group).values(), extra ? [extra] : []].flat();
    this.at = 0;
  }

  render(width: number, height: number): Row[] {
    const { title, message, columns = [], choices, unasked } = this.options;
    const inner = width - 4;
    const sizes = [...this.sizes];
    while (sizes.length && sizes.reduce((total, size) => total + size + 2, MIN_LABEL_WIDTH) > inner) sizes.pop();
    const cellsOf = (cells: string[] = []): string =>
      ink.dim(sizes.map((size, i) => safeLine(cells[i] ?? "").padStart(size)).join("  "));

    const { facts, warning } = this.shown[this.at] ?? {};
    const notes = [facts && ink.dim(safe(facts)), warning && ink.warn(safe(warning))].flatMap((note) =>
      note ? wrap(note, inner) : [],
    );
    const foot = notes.length && height > notes.length + 6 ? [ink.faint("─".repeat(Math.max(0, inner))), ...notes] : [];
    const head = messageRows(message, inner, height - foot.length - 3 - Math.min(5, choices.length));
    const [typed = { text: "" }] = this.search.render(inner - 2, 1);
    const field = spread(typed.text || ink.dim("Type to search"), cellsOf(columns), inner - 2);

    // Rows are made only for the window, so a list of thousands costs what a short one does.
    const entries = this.shown.flatMap(({ group }, i) =>
      group && group !== this.shown[i - 1]?.group ? [group, i] : [i],
    );
    const room = Math.min(LIST_ROWS, height - head.length - foot.length - 3);
    if (this.at === 0) this.scroller.top = 0;
    const labelWidth = Math.min(inner >> 1, Math.max(0, ...this.shown.map(({ label }) => label.length)) + 2);
    const list = this.scroller.window(entries, room, entries.indexOf(this.at)).map((entry): Row => {
      if (typeof entry === "string") return ink.violet(safeLine(entry));
      const { label, detail, cells, current } = this.shown[entry] as Choice<T>;
      const chosen = entry === this.at;
      const name = (chosen ? ink.accent : String)(safeLine(label)) + (current ? ink.good(" ✓") : "");
      const left = detail ? `${fit(name, Math.max(labelWidth, widthOf(name)))} ${ink.dim(safeLine(detail))}` : name;
      const text = spread((chosen ? ink.accent("› ") : "  ") + left, cellsOf(cells), inner);
      return { text: chosen ? fill.chosen(text) : text, click: () => this.pick(entry) };
    });
    const rows = [...head, ...(unasked ? [] : [framed({ ...typed, text: field }, ink.accent("❯ "))]), ...list];
    return box([...rows, ...(list.length ? foot : [ink.dim("  Nothing matches.")])], width, {
      title: ink.bold(safeLine(title)),
      note: this.scroller.position && ink.dim(`${this.at + 1} of ${this.shown.length}`),
      footer: hints(["↑↓", "move"], ["enter", "pick"], ["esc", "close"]),
      paint: ink.accent,
    });
  }
}
