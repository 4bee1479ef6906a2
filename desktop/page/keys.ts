/** The window's shortcuts. Each is pressed with Ctrl, or with ⌘ on a Mac. */
import { answerFirst } from "./chat/approval.tsx";
import { togglePreview } from "./preview/preview.tsx";
import { chatState, openFolder, workspace } from "./state/projects.ts";
import { attempt, dialog, focusMessage, hasMod, sidebarOpen } from "./state/ui.ts";

export const SHORTCUTS: Record<string, [what: string, run: () => unknown]> = {
  K: ["Go to a project or chat", () => (dialog.value = "switch")],
  N: ["New chat", () => workspace.value?.show("")],
  O: ["Open a folder", openFolder],
  "Shift+O": ["Connect over SSH", () => (dialog.value = "ssh")],
  "Shift+M": ["Pick a model", () => chatState.value?.model && (dialog.value = "models")],
  P: ["Commands", () => chatState.value?.model && (dialog.value = "commands")],
  "Shift+Enter": ["Allow the waiting call", () => answerFirst({ choice: "once" })],
  "Shift+Backspace": ["Deny it", () => answerFirst({ choice: "deny" })],
  L: ["Go to the message box", focusMessage],
  B: ["Show or hide the sidebar", () => (sidebarOpen.value = !sidebarOpen.value)],
  "Shift+P": ["Show or hide the preview", togglePreview],
  ",": ["Settings", () => (dialog.value = "settings")],
};

export function onKey(event: KeyboardEvent): void {
  // Typing with the focus nowhere, as after a click on Allow, or on a button, is meant for the message box.
  const typing = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
  if (typing && !(event.target as Element).matches("input, textarea, .annotator")) focusMessage();
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const [, run] = SHORTCUTS[`${event.shiftKey ? "Shift+" : ""}${key}`] ?? [];
  if (!run || !hasMod(event) || event.altKey || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (!event.repeat) void attempt(run);
}
