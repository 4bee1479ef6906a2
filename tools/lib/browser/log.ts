/** What pages and workers report between two calls: console output, exceptions, failed requests and dialogs. */
import type { Protocol } from "devtools-protocol";
import { oneLine } from "../../../core/util/text.ts";
import { isLocal } from "./address.ts";
import type { Channel } from "./cdp.ts";

const LINE_BYTES = 600;
/** Distinct lines that are kept. They have a share each, so that chatter cannot crowd out an error. */
const ROOM = { problem: 20, chatter: 10 };
const CONSOLE_PROBLEMS = ["error", "assert", "warning"];
/** A page is not ready while it waits for one of these. */
const AWAITED = ["Document", "Script", "Stylesheet", "Fetch", "XHR"];

type Kind = keyof typeof ROOM;

function describe({ value, preview, description, type, subtype }: Protocol.Runtime.RemoteObject): string {
  // The properties of an error, a date or an element say less than its description.
  if (!preview || (subtype && subtype !== "array")) return description ?? (value === undefined ? type : String(value));
  const list = subtype === "array";
  const parts = preview.properties.map(({ name, value }) => (list ? value : `${name}: ${value}`));
  const inside = [...parts, ...(preview.overflow ? ["…"] : [])].join(", ");
  return list ? `[${inside}]` : `{${inside}}`;
}

const at = (url: string | undefined, line = 0): string => (url ? ` (${url}:${line + 1})` : "");

export class PageLog {
  /** Requests of the present action that have no answer yet, by id. */
  readonly pending = new Map<string, string>();
  private readonly lines = { problem: new Map<string, number>(), chatter: new Map<string, number>() };
  private dropped = 0;

  constructor(
    private readonly allowRemote: boolean,
    private readonly mask: (text: string) => string,
  ) {}

  add(text: string, kind: Kind = "problem"): void {
    const lines = this.lines[kind];
    // Masked first, so that the cut splits no secret.
    const line = oneLine(this.mask(text.slice(0, LINE_BYTES * 16)), LINE_BYTES);
    if (lines.size < ROOM[kind] || lines.has(line)) lines.set(line, (lines.get(line) ?? 0) + 1);
    else this.dropped++;
  }

  /** The lines so far, which are then forgotten. */
  take(): string[] {
    const { problem, chatter } = this.lines;
    const lines = [...problem, ...chatter].map(([line, times]) => `! ${line}${times > 1 ? ` (${times} times)` : ""}`);
    if (this.dropped) lines.push(`! and ${this.dropped} more`);
    problem.clear();
    chatter.clear();
    this.dropped = 0;
    return lines;
  }

  /** Chromium's error for a request, or the real cause where it is sui's own guard. */
  private explain(url: string, error: string): string {
    const parsed = URL.parse(url);
    const blocked = !this.allowRemote && parsed && !isLocal(parsed) && error.includes("ERR_NAME_NOT_RESOLVED");
    return blocked ? "blocked, since allow_remote is off" : error;
  }

  watch(channel: Channel): Promise<unknown> {
    channel.on("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
      const text = `console.${type.replace("warning", "warn")}: ${args.map(describe).join(" ")}`;
      const [from] = stackTrace?.callFrames ?? [];
      if (CONSOLE_PROBLEMS.includes(type)) this.add(text + at(from?.url, from?.lineNumber));
      else if (type === "log" || type === "info") this.add(text, "chatter");
    });
    channel.on("Runtime.exceptionThrown", ({ exceptionDetails: { text, exception, url, lineNumber } }) => {
      const what = exception ? describe(exception) : "";
      this.add(`${text} ${what}${what.includes("\n    at ") ? "" : at(url, lineNumber)}`);
    });
    // The browser's own complaints, such as CORS and CSP. Requests and workers report for themselves.
    channel.on("Log.entryAdded", ({ entry: { level, source, text } }) => {
      if (level === "error" && source !== "network" && source !== "worker") this.add(text);
    });
    this.watchRequests(channel);
    // Nothing here reads a body, so Chromium need keep none.
    const network = channel.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
    // From a cache or a service worker, a page would run the script that the agent has just fixed as it was before.
    const fresh = [
      channel.send("Network.setCacheDisabled", { cacheDisabled: true }),
      channel.send("Network.setBypassServiceWorker", { bypass: true }),
    ];
    return Promise.all([channel.send("Runtime.enable"), channel.send("Log.enable"), network, ...fresh]);
  }

  private watchRequests(channel: Channel): void {
    const open = new Map<string, { method: string; url: string }>();
    const end = ({ requestId }: { requestId: string }): void => {
      open.delete(requestId);
      this.pending.delete(requestId);
    };
    const fail = (requestId: string, error: string): void => {
      const request = open.get(requestId);
      if (request) this.add(`${request.method} ${request.url.slice(0, 400)}: ${this.explain(request.url, error)}`);
      end({ requestId });
    };
    channel.on("Network.requestWillBeSent", ({ requestId, loaderId, request: { method, url }, type = "Other" }) => {
      // The browser asks for it unprompted.
      if (type === "Other" && url.endsWith("/favicon.ico")) return;
      open.set(requestId, { method, url });
      // A worker's script has no loader, and its end is reported elsewhere.
      if (AWAITED.includes(type) && loaderId) this.pending.set(requestId, url);
    });
    channel.on("Network.responseReceived", ({ requestId, response: { status, statusText } }) => {
      if (status >= 400) fail(requestId, `${status} ${statusText}`);
    });
    channel.on("Network.loadingFinished", end);
    channel.on("Network.loadingFailed", ({ requestId, canceled, errorText, blockedReason }) =>
      canceled ? end({ requestId }) : fail(requestId, errorText || `blocked by ${blockedReason}`),
    );
    channel.on("Network.webSocketCreated", ({ requestId, url }) => open.set(requestId, { method: "WebSocket", url }));
    channel.on("Network.webSocketFrameError", ({ requestId, errorMessage }) => fail(requestId, errorMessage));
    channel.on("Network.webSocketClosed", end);
  }
}
