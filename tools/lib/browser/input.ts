/** Clicks and keys, sent as a user's would be. */
import { SuiError } from "../../../core/errors.ts";
import { bitsOf, type Chord, NAMED_KEYS } from "../keys.ts";
import { type Channel, Refused, unlessRefused } from "./cdp.ts";
import { callOn } from "./script.ts";

/** Returns the element to click, now in view, or throws why a user could not click it. */
const REACH = `function () {
  const element = this.nodeType === 1 ? this : this.parentElement;
  if (element.matches(":disabled, [aria-disabled=true]")) throw "It is disabled.";
  if (element.matches("select:not([size], [multiple]) option")) throw "Use fill on its combobox to pick an option.";
  if (/^(?!https?:|javascript:|blob:|data:|about:)\\w/.test(element.closest("a[href]")?.protocol ?? "")) throw "That link would start another program.";
  let why = "It is not visible.";
  // A styled checkbox is often hidden behind its label.
  for (const candidate of [element, ...(element.labels ?? [])]) {
    for (const scroll of [false, true]) {
      if (scroll || window !== top) candidate.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      const box = [...candidate.getClientRects()].find(({ width, height }) => width && height);
      const hit = box && candidate.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      if (!hit) continue;
      if (candidate.contains(hit) || candidate.contains(hit.assignedSlot) || hit === candidate.getRootNode().host) return candidate;
      why = "It is covered by <" + hit.localName + (hit.id ? "#" + hit.id : "") + [...hit.classList].slice(0, 3).map(name => "." + name).join("") + ">.";
    }
  }
  throw why;
}`;

/** Returns true if the text is still to be typed, over what is now selected. */
const PREPARE = `function (text) {
  const field = this;
  const set = change => {
    field.focus();
    change();
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return false;
  };
  if (field.nodeType !== 1 || !(field.matches("input, textarea, select") || field.isContentEditable))
    throw "It is not a field. Give the role and name of the field itself.";
  if (field.matches(":disabled") || field.readOnly) throw "It is disabled or read-only.";
  if (field.localName === "select") {
    const options = [...field.options].filter(option => !option.disabled);
    const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text);
    if (!option) throw "It has no such option. A snapshot lists them.";
    return set(() => { field.selectedIndex = option.index });
  }
  if (/^(checkbox|radio|button|submit|reset|image|file)$/.test(field.type)) throw "An input of type " + field.type + " takes no text.";
  if (/^(date|time|datetime-local|month|week|color|range|number)$/.test(field.type)) {
    const probe = field.cloneNode();
    probe.value = text;
    if (probe.value !== text.toLowerCase() && probe.value !== text) throw "That is not a valid value for an input of type " + field.type + ".";
    // React hides the setter, and would miss a change made through its own.
    if (field.type !== "number") return set(() => Reflect.set(HTMLInputElement.prototype, "value", text, field));
  }
  field.focus();
  if (!field.matches(":focus")) throw "It cannot take the focus.";
  if (field.select) field.select(); else getSelection().selectAllChildren(field);
  return true;
}`;

/** Chromium on macOS leaves these shortcuts to a menu that a headless browser does not have. */
const META_COMMANDS: Record<string, string> = { a: "selectAll", z: "undo", Z: "redo" };
type Sign = [code: string, keyCode: number, characters: string];
/** Where a US keyboard has its signs. Shortcuts often go by `code` or `keyCode`. */
const SIGNS: Sign[] = [
  ["Semicolon", 186, ";:"],
  ["Equal", 187, "=+"],
  ["Comma", 188, ",<"],
  ["Minus", 189, "-_"],
  ["Period", 190, ".>"],
  ["Slash", 191, "/?"],
  ["Backquote", 192, "`~"],
  ["BracketLeft", 219, "[{"],
  ["Backslash", 220, "\\|"],
  ["BracketRight", 221, "]}"],
  ["Quote", 222, `'"`],
  ...[...")!@#$%^&*("].map((sign, digit): Sign => [`Digit${digit}`, 48 + digit, `${digit}${sign}`]),
];
const TYPED: Record<string, string> = { Enter: "\r", Space: " " };

/** The box of `node`, once it is in view and nothing covers it. */
async function boxOf(page: Channel, node: number): Promise<Record<"left" | "top" | "right" | "bottom", number>> {
  const { objectId } = await callOn(page, node, REACH);
  const { quads } = await page.send("DOM.getContentQuads", { objectId });
  // A quad is the x and y of four corners, which a transform may have turned.
  const boxes = quads.map((quad) => {
    const [xs, ys] = [quad.filter((_, i) => i % 2 === 0), quad.filter((_, i) => i % 2)];
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
  });
  const box = boxes.find(({ left, top, right, bottom }) => left < right && top < bottom);
  if (!box) throw new Refused("It is not visible.");
  return box;
}

export async function click(page: Channel, node: number): Promise<void> {
  const { left, top, right, bottom } = await boxOf(page, node);
  const at = { x: (left + right) / 2, y: (top + bottom) / 2 };
  await page.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...at });
  // Hovering opens and closes menus, and something else may now be under the pointer.
  const now = await boxOf(page, node);
  if ((at.x - now.left) * (at.x - now.right) > 0 || (at.y - now.top) * (at.y - now.bottom) > 0)
    throw new Refused("It moves away from the pointer.");
  const button = { ...at, button: "left", clickCount: 1 } as const;
  // From here on nothing may be tried again. A refusal means that the click closed the page.
  await Promise.all([
    // With no force, some libraries take the press for a screen reader's.
    page.send("Input.dispatchMouseEvent", { type: "mousePressed", ...button, buttons: 1, force: 0.5 }),
    page.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...button, buttons: 0 }),
  ]).catch(unlessRefused);
}

export async function fill(page: Channel, node: number, text: string): Promise<void> {
  if (!(await callOn(page, node, PREPARE, text)).value) return;
  if (text) await page.send("Input.insertText", { text });
  else await press(page, { key: "Delete", held: [] });
}

export async function focus(page: Channel, node: number): Promise<void> {
  await page.send("DOM.focus", { backendNodeId: node });
}

export async function scrollTo(page: Channel, node: number): Promise<void> {
  await page.send("DOM.scrollIntoViewIfNeeded", { backendNodeId: node });
}

export async function press(page: Channel, chord: Chord): Promise<void> {
  const { key, held } = chord;
  const named = NAMED_KEYS[key];
  const capital = key.toUpperCase();
  const [sign, signCode] = SIGNS.find(([, , characters]) => characters.includes(key)) ?? [];
  const plain = /^[A-Z]$/.test(capital) ? `Key${capital}` : "";
  const code = named ? key : (sign ?? plain);
  const event = {
    key: key === "Space" ? " " : key,
    code,
    windowsVirtualKeyCode: named?.[0] ?? signCode ?? (code ? capital.charCodeAt(0) : 0),
    modifiers: bitsOf(chord, ["Alt", "Control", "Meta", "Shift"]),
  };
  const text = held.some((modifier) => modifier !== "Shift") ? undefined : named ? TYPED[key] : key;
  const command = held.includes("Meta") && META_COMMANDS[key];
  const commands = command ? [command] : [];
  await Promise.all([
    page.send("Input.dispatchKeyEvent", { type: text ? "keyDown" : "rawKeyDown", ...event, text, commands }),
    page.send("Input.dispatchKeyEvent", { type: "keyUp", ...event }),
  ]).catch(unlessRefused);
}

export const privateField = (): SuiError =>
  new SuiError("That is a password or private element, which sui does not type into. Ask the user for another way in.");
