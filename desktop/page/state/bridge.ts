/** The page's side of the bridge. */
import { Buffer } from "node:buffer";
import { batch } from "@preact/signals";
import { type Boot, type Call, type Calls, type Delivery, Refused, type Told } from "../../bridge.ts";

declare const suiPost: (token: string, call: Call) => void;

// The transcript's reducer measures text with it.
globalThis.Buffer = Buffer;

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");
export const listeners: ((told: Told) => void)[] = [];

const waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
let calls = 0;

export function host<Method extends keyof Calls>(
  method: Method,
  ...args: Parameters<Calls[Method]>
): Promise<ReturnType<Calls[Method]>> {
  return new Promise((resolve, reject) => {
    waiting.set(++calls, { resolve, reject });
    suiPost(boot.token, { id: calls, method, args });
  });
}

function receive(told: Told): void {
  if (told.type !== "reply") {
    for (const listener of listeners) listener(told);
    return;
  }
  const { id, result, error } = told;
  if (error) waiting.get(id)?.reject(new Refused(error.why, error.message));
  else waiting.get(id)?.resolve(result as never);
  waiting.delete(id);
}

const pieces: string[] = [];

function suiReceive(delivery: Delivery): void {
  if (typeof delivery !== "string") batch(() => delivery.forEach(receive));
  else if (delivery) pieces.push(delivery);
  else suiReceive([JSON.parse(pieces.splice(0).join(""))]);
}

Object.assign(globalThis, { suiReceive });
