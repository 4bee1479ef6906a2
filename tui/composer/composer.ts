/** The box in which the user writes: the draft, its pastes, its history and its suggestions. */
import { plural } from "../../core/util/text.ts";
import type { App } from "../app.ts";
import { box, framed, type Row } from "../style/rows.ts";
import { clamp, hints } from "../style/text.ts";
import { ink, type Paint } from "../style/theme.ts";
import type { Key } from "../terminal/input.ts";
import { Editor } from "./editor.ts";
import { History, MAX_LENGTH } from "./history.ts";
import { Suggestions } from "./suggestions.ts";

const TEXT_ROWS = 6;
const SUGGESTION_ROWS = 8;
/** A larger paste stands in the draft as a label, and is sent whole. */
const INLINE_PASTE = { length: 2000, lines: 12 };
const PASTE_LABEL = /\[paste #\d+: \d+ \w+\]/g;

export class Composer {
  readonly editor = new Editor(PASTE_LABEL);
  readonly history: History;
  readonly suggestions: Suggestions;
  /** They outlive their draft, as Ctrl+Y and Ctrl+_ can bring a label back. */
  private readonly pastes = new Map<string, string>();
  private recall: { entries: string[]; at: number; shown: string } | undefined;

  constructor(private readonly app: App) {
    this.history = new History(app);
    this.suggestions = new Suggestions(app, (insert, sent) => this.complete(insert, sent));
  }

  /** The draft, with its pastes in full. */
  get text(): string {
    return this.editor.text.replace(PASTE_LABEL, (label) => this.pastes.get(label) ?? label);
  }

  set text(text: string) {
    this.editor.set(text.length > INLINE_PASTE.length * 10 ? this.labelled(text) : text);
    this.suggestions.close(this.word);
  }

  /** For the history. Where the pastes are too long for it, what was typed around them is still kept. */
  get draft(): string {
    const { text } = this;
    return text.length > MAX_LENGTH ? this.editor.text : text;
  }

  /** Puts `text` in the place of a draft that was not sent, which stays in the history. */
  discard(text = ""): void {
    if (this.editor.text) this.history.add(this.draft);
    this.history.dropDraft();
    this.text = text;
  }

  /** The `/command` or `@file` that ends at the cursor. */
  private get word(): string {
    const { text, cursor } = this.editor;
    const start = Math.max(0, cursor - 200);
    return (start ? /(?<=\s)@\S*$/ : /^\/[\w:.-]*$|(?<=^|\s)@\S*$/).exec(text.slice(start, cursor))?.[0] ?? "";
  }

  private labelled(text: string): string {
    const lines = text.trimEnd().split("\n").length;
    if (text.length <= INLINE_PASTE.length && lines <= INLINE_PASTE.lines) return text;
    return this.label(lines > 1 ? plural(lines, "line") : plural(text.length, "character"), text);
  }

  private label(size: string, text: string): string {
    const label = `[paste #${this.pastes.size + 1}: ${size}]`;
    this.pastes.set(label, text);
    return label;
  }

  /** Adds `text` to the draft, where a label with `size` stands for it. */
  insertAs(size: string, text: string): void {
    this.editor.insert(this.label(size, text));
  }

  /** Returns whether the key meant something here. */
  onKey(key: Key): boolean {
    const before = this.editor.text;
    const used = this.suggestions.onKey(key) || this.edit(key);
    if (this.editor.text !== before) this.history.keepDraft(() => this.draft);
    this.suggestions.follow(this.word);
    return used;
  }

  private edit(key: Key): boolean {
    const { editor, app } = this;
    const action = app.keys.action(key.name);
    const before = editor.text.slice(Math.max(0, editor.cursor - 2), editor.cursor);
    if (action === "newline") editor.insert("\n");
    else if (action === "send" && before === " \\") editor.replace(editor.cursor - 2, editor.cursor, "\n");
    else if (action === "send") this.send();
    else if (key.name === "paste") editor.insert(this.labelled(key.text ?? ""));
    else return editor.onKey(key) || ((key.name === "up" || key.name === "down") && this.walk(key.name));
    return true;
  }

  private send(): void {
    const { text } = this;
    if (!text.trim()) return;
    this.text = "";
    this.recall = undefined;
    this.app.submit(text);
  }

  /** History replaces only an empty draft, or an entry that it put there and that is still as it was. */
  private walk(direction: "up" | "down"): boolean {
    const { editor } = this;
    if (!editor.text && direction === "up" && this.app.chat?.transcript.queued.length) {
      this.app.session.dispatch({ type: "unqueue" });
      return true;
    }
    if (!editor.text) this.recall = { entries: this.history.read(), at: -1, shown: "" };
    const { recall } = this;
    if (recall?.shown !== editor.text) return false;
    recall.at = clamp(recall.at + (direction === "up" ? 1 : -1), -1, recall.entries.length - 1);
    this.text = recall.entries[recall.at] ?? "";
    if (direction === "up" && editor.text.includes("\n")) editor.cursor = editor.text.indexOf("\n");
    recall.shown = editor.text;
    return true;
  }

  private complete(insert: string, sent: boolean): void {
    const { editor, word } = this;
    editor.replace(editor.cursor - word.length, editor.cursor, insert);
    if (sent && (word.startsWith("/") || insert.trim() === word)) this.send();
    this.suggestions.follow(this.word);
  }

  render(width: number, height: number, paint: Paint, placeholder: string): Row[] {
    const { editor } = this;
    const room = clamp(height - 2, 1, TEXT_ROWS);
    const shell = editor.text.startsWith("!");
    const lines = editor.render(width - 6, room);
    if (!editor.text) lines[0] = { text: ink.dim(placeholder), caret: 0 };
    const rows = lines.map((row, y) => framed(row, y ? "  " : (shell ? ink.warn : ink.accent)("❯ ")));
    const { above, below } = editor.hidden(room);
    const note = ink.dim([above && `↑ ${above}`, below && `↓ ${below}`].filter(Boolean).join(" "));
    const title = shell ? ink.warn("shell command") : undefined;
    const footer = this.suggestions.isOpen ? hints(["tab", "complete"], ["esc", "close"]) : undefined;
    const list = this.suggestions.render(width, clamp(height - rows.length - 2, 1, SUGGESTION_ROWS));
    return [...list, ...box(rows, width, { paint: shell ? ink.warn : paint, title, note, footer })];
  }
}
