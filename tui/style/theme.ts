/** The colours. Everything on screen is painted through `ink`, which follows the theme in force. */
import type { THEMES } from "../../core/settings/ui.ts";

export type Paint = (text: string) => string;
type ThemeName = (typeof THEMES)[number];

const trueColor = /^(truecolor|24bit)$/.test(process.env.COLORTERM ?? "");

/** Each colour in the slime, dark and light themes, and as an SGR code for the terminal's own palette. */
const COLUMN: Record<ThemeName, number> = { slime: 0, dark: 1, light: 2, terminal: 3 };
const FOREGROUND = {
  text: ["#d7e3f4", "#dedede", "#1c2a3d", ""],
  dim: ["#8497b5", "#939393", "#5c6b80", "2"],
  faint: ["#3a4d70", "#505050", "#b0bccc", "2"],
  border: ["#3f74b3", "#6e6e6e", "#7ba7d9", "2"],
  accent: ["#4fc3ff", "#8ab4f8", "#0a66c8", "34"],
  glow: ["#b5ecff", "#ffffff", "#0b7285", "36"],
  good: ["#5fdba7", "#8fd18f", "#16793f", "32"],
  warn: ["#f5c76b", "#e5c07b", "#956000", "33"],
  bad: ["#ff7d90", "#f28b82", "#c6283c", "31"],
  violet: ["#b4a2ff", "#c9a0f0", "#7545d0", "35"],
} as const;
const BACKGROUND = {
  base: ["#070b14", "#161616", "#ffffff", ""],
  panel: ["#111b2e", "#232323", "#eef2f7", ""],
  chosen: ["#1b3559", "#363636", "#d5e6fb", "7"],
  // Among 256 colours, the nearest to these tints would be grey.
  added: trueColor ? ["#0d2b26", "#18291b", "#e0f7e6", ""] : ["#005f00", "#005f00", "#d7ffd7", ""],
  removed: trueColor ? ["#321624", "#341c1c", "#fde6e8", ""] : ["#5f0000", "#5f0000", "#ffd7d7", ""],
  addedWords: trueColor ? ["#17594a", "#2a5531", "#a8e8b8", "4"] : ["#008700", "#008700", "#afffaf", "4"],
  removedWords: trueColor ? ["#6b2440", "#6b2f2f", "#f9b8bf", "4"] : ["#870000", "#870000", "#ffafaf", "4"],
} as const;

const same: Paint = (text) => text;

/** As chalk does, it opens again after an inner style of the same kind has closed. */
const style =
  (open: string, close: string): Paint =>
  (text) =>
    text && open + text.replaceAll(close, close + open) + close;
const sgr = (open: number | string, close: number): Paint => style(`\x1b[${open}m`, `\x1b[${close}m`);

const codes = new Map<string, [foreground: string, background: string]>();

export const colorCode = (hex: string, background = false): string =>
  codes.getOrInsertComputed(hex, () => {
    const code = Bun.color(hex, trueColor ? "ansi-16m" : "ansi-256") ?? "";
    return [code, code.replace("[38", "[48")];
  })[background ? 1 : 0];

export const ink = {
  bold: sgr(1, 22),
  italic: sgr(3, 23),
  underline: sgr(4, 24),
  inverse: sgr(7, 27),
  strike: sgr(9, 29),
} as Record<"bold" | "italic" | "underline" | "inverse" | "strike" | keyof typeof FOREGROUND, Paint>;

export const inkFor = (level: "info" | "warning" | "error"): Paint =>
  ({ info: ink.dim, warning: ink.warn, error: ink.bad })[level];

export const fill = {} as Record<keyof typeof BACKGROUND, Paint>;

export const theme = {
  /** Changes with the theme, for whatever keeps painted text. */
  id: "slime" as ThemeName,
  /** What the terminal's default colours are replaced with. */
  foreground: "\x1b[39m",
  background: "\x1b[49m",
  /** Whether backgrounds show, and whether pixel art does. */
  filled: false,
  pixels: false,
};

export function setTheme(name: ThemeName): void {
  const plain = Boolean(process.env.NO_COLOR);
  const filled = !plain && name !== "terminal";
  const column = COLUMN[name];
  const painters = (colors: Record<string, readonly string[]>, background: boolean) =>
    Object.entries(colors).map(([key, color]) => {
      const code = color[COLUMN.terminal];
      if (filled) return [key, style(colorCode(color[column] ?? "", background), background ? "\x1b[49m" : "\x1b[39m")];
      const off = { 2: 22, 4: 24, 7: 27 }[code ?? ""];
      if (code && off) return [key, sgr(code, off)];
      return [key, code && !plain ? sgr(code, 39) : same];
    });
  Object.assign(ink, Object.fromEntries(painters(FOREGROUND, false)));
  Object.assign(fill, Object.fromEntries(painters(BACKGROUND, true)));
  Object.assign(theme, {
    id: name,
    foreground: filled ? colorCode(FOREGROUND.text[column] ?? "") : "\x1b[39m",
    background: filled ? colorCode(BACKGROUND.base[column] ?? "", true) : "\x1b[49m",
    filled,
    pixels: filled && trueColor,
  });
}
