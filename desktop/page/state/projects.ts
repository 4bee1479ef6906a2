/** The folders that have been opened, and the one in view. */
import { computed, signal } from "@preact/signals";
import { within } from "../../../core/util/time.ts";
import { keyOf, type Place } from "../../bridge.ts";
import { boot, host, listeners } from "./bridge.ts";
import { saved } from "./ui.ts";
import { Workspace } from "./workspace.ts";

export const projects = saved<Place[]>("projects", []);
export const workspace = signal<Workspace | undefined>();
export const chat = computed(() => workspace.value?.current.value);
export const chatState = computed(() => chat.value?.state.value);
/** The one in view, and those that were left while they worked. */
export const connected = new Map<string, Workspace>();

const last = saved<Place | null>("last", null);

export const nameOf = ({ path }: Place): string => path.split("/").at(-1) || path;

listeners.push((told) => {
  const target = "place" in told ? connected.get(told.place) : undefined;
  if (told.type === "state") target?.onState(told.sessionId, told.state);
  if (told.type === "event") target?.chats.get(told.sessionId)?.apply(told.event);
  if (told.type === "next") void target?.follow(told.sessionId, told.next);
  if (told.type === "dropped") target?.onDrop(told.reason);
});

function disconnect(one: Workspace): void {
  connected.delete(one.key);
  one.close();
}

/** It connects once `ready` resolves. */
export function openPlace(place: Place, ready?: Promise<unknown>): void {
  const key = keyOf(place);
  const known = connected.get(key);
  const next = known ?? new Workspace(place);
  connected.set(key, next);
  if (!known || known.status.value === "down") void Promise.resolve(ready).then(() => next.connect());
  for (const other of connected.values()) if (other !== next && !other.busy) disconnect(other);
  if (!projects.value.some((one) => keyOf(one) === key)) projects.value = [place, ...projects.value];
  workspace.value = next;
  // A save starts the host, which would compete with the first frame.
  if (!last.value || keyOf(last.value) !== key) last.value = place;
}

/** Takes it off the list. Its chats stay on its machine. */
export function forget(place: Place): void {
  const open = connected.get(keyOf(place));
  if (open?.busy) throw new Error(`sui is still working in ${nameOf(place)}. Stop it first.`);
  if (open) disconnect(open);
  if (open && open === workspace.value) [workspace.value, last.value] = [undefined, null];
  projects.value = projects.value.filter((one) => keyOf(one) !== keyOf(place));
}

let picking = false;

export async function openFolder(): Promise<void> {
  // Keys that were pressed before the picker came up would each open another.
  if (picking) return;
  picking = true;
  const path = await host("pickFolder").finally(() => (picking = false));
  if (path) openPlace({ path });
}

export function reopen(): void {
  const place = boot.folder ? { path: boot.folder } : last.value;
  // Starting the agent would compete with the first frame, in which the message box already takes keys.
  const painted = new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  // A window that is out of sight has no frames.
  if (place) openPlace(place, within(painted, 500));
}
