/** What the page may ask of the window and its host, and what it is told. */
import type { Notifications, Question, Refusal } from "../acp/protocol.ts";

/** The page's address. Nothing can be served from port 1, and a dev server on localhost keeps its cookies under it. */
export const PAGE_URL = "http://localhost:1/";

/** An address may be typed as its port alone. */
export const withHost = (typed: string): string => typed.trim().replace(/^:?(?=\d+(\/|$))/, "localhost:");

/** A folder on this machine, or on an SSH host. */
export interface Place {
  host?: string;
  path: string;
}

export const keyOf = ({ host = "", path }: Place): string => `${host}:${path}`;

/** `missing` and `older` are about the host's sui. `unreachable` is the one that trying again may cure. */
export type Why = Refusal["why"] | "missing" | "older" | "unreachable" | "cancelled";

export class Refused extends Error {
  constructor(
    readonly why: Why,
    message: string,
  ) {
    super(message);
  }
}

/** These need the toolkit, so they run on the window's thread. */
export interface WindowCalls {
  pickFolder(): string | undefined;
  /** The whole window, as base64 of a PNG. */
  snapshot(): string;
}

export interface HostCalls {
  connect(place: Place): void;
  /** Also gives up a connection that is being made. */
  disconnect(place: Place): void;
  /** One ACP request, or the notification `session/cancel`. */
  agent(place: Place, method: string, params: object): unknown;
  signIn(place: Place): string;
  cancelSignIn(): void;
  answer(id: number, answer?: string | null): void;
  hosts(): string[];
  install(host: string): void;
  /** The address to put in the frame. It ends the preview before it. */
  preview(place: Place, address: string): string;
  closePreview(): void;
  /** `null` deletes. */
  save(key: string, value: unknown): void;
  /** From base64 to a hash. It is kept for as long as a saved value names it. */
  keepImage(data: string): string;
  image(hash: string): string;
  openUrl(url: string): void;
  /** What `sui update` said. */
  update(checkOnly: boolean): string;
}

export type Calls = WindowCalls & HostCalls;

export interface Call {
  id: number;
  method: keyof Calls;
  args: unknown[];
}

export type Told =
  | { type: "reply"; id: number; result?: unknown; error?: { message: string; why?: Why } }
  | ({ type: "event"; place: string } & Notifications["_sui/event"])
  | ({ type: "state"; place: string } & Notifications["_sui/state"])
  | ({ type: "next"; place: string } & Notifications["_sui/next"])
  | ({ type: "tell" } & Notifications["_sui/tell"])
  /** From `ssh` if it has a `host`, from a slash command if it has a `title`, else from a sign-in. */
  | ({ type: "question"; id: number; host?: string } & Question)
  | { type: "question_closed"; id: number }
  | { type: "dropped"; place: string; reason: string };

/** Several at once, or a piece of one's JSON. An empty piece follows the last. */
export type Delivery = Told[] | string;

/** Written into the page, so that its first frame waits for nothing. */
export interface Boot {
  /** Every frame can post to the window. Only the page knows this, and a call without it is dropped. */
  token: string;
  version: string;
  saved: Record<string, unknown>;
  /** The folder that was named on the command line. */
  folder?: string;
}
