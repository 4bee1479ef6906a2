/** What is open, and what the window remembers. */
import type { SessionInfo } from "@agentclientprotocol/sdk";
import { type Signal, signal } from "@preact/signals";
import { messageOf } from "../../../core/errors.ts";
import type { Told } from "../../bridge.ts";
import { boot, host, listeners } from "./bridge.ts";

export const dialog = signal<"commands" | "ssh" | "models" | "settings" | "sign-in" | "switch" | undefined>();
/** The chat whose deletion waits for the user's word. */
export const doomed = signal<SessionInfo | undefined>();
export const toast = signal<string | undefined>();
/** From ssh, a sign-in or a command, oldest first. */
export const questions = signal<(Told & { type: "question" })[]>([]);

listeners.push((told) => {
  if (told.type === "question") questions.value = [...questions.value, told];
  if (told.type === "question_closed") questions.value = questions.value.filter(({ id }) => id !== told.id);
});

/** Runs what the user asked for, and shows why if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    toast.value = messageOf(error);
  }
}

const kept = new Map<string, Signal<unknown>>();

/** A signal that outlives the window. Its usual value is not stored. */
export function saved<T>(key: string, usual: T): Signal<T> {
  let one = kept.get(key);
  if (!one) {
    one = signal(boot.saved[key] ?? usual);
    kept.set(key, one);
    let stored = one.peek();
    one.subscribe((value) => {
      if (value !== stored) void attempt(() => host("save", key, value === usual ? null : value));
      stored = value;
    });
  }
  return one as Signal<T>;
}

export const theme = saved<"system" | "light" | "dark">("theme", "system");
export const sidebarOpen = saved("sidebar", true);
export const previewOpen = saved("preview", false);

export const focusMessage = (): void => document.getElementById("message")?.focus();

export const MOD = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl";
export const hasMod = (event: KeyboardEvent): boolean => (MOD === "⌘" ? event.metaKey : event.ctrlKey);
