/** The user's part of the authorization code flow. The browser's last address reaches a listener, or is pasted back. */

import { codeOf, SuiError } from "../errors.ts";
import { openInBrowser } from "../process/open.ts";
import { randomHex } from "../util/hash.ts";
import { oneLine } from "../util/text.ts";
import { within } from "../util/time.ts";
import type { Dialog } from "./dialog.ts";

const WAIT_MS = 15 * 60_000;
/** Stands in for "any port" when nothing listens. */
const USUAL_PORT = "1455";

export interface Way {
  /** Port 0 is any free one. */
  redirect: string;
  listen: boolean;
}

/** Over SSH the browser is on another machine, and cannot reach a listener here. */
export const isRemote = (): boolean => Boolean(process.env.SSH_CONNECTION || process.env.SSH_TTY);

/** A pasted address may have been wrapped, quoted, or cut down to its query. */
export function queryOf(pasted: string): URLSearchParams {
  const text = pasted.replace(/\s+/g, "").replace(/^["'<]|["'>]$/g, "");
  return new URLSearchParams(text.slice(text.indexOf("?") + 1).split("#")[0]);
}

function listen(
  redirect: URL,
  state: string,
  deliver: (query: URLSearchParams) => void,
): Bun.Server<undefined> | undefined {
  const page = (status: number, text: string): Response =>
    new Response(text, {
      status,
      headers: { "content-type": "text/plain", "cache-control": "no-store", connection: "close" },
    });
  try {
    return Bun.serve({
      hostname: "127.0.0.1",
      port: Number(redirect.port),
      reusePort: false,
      fetch(request) {
        const { pathname, searchParams } = new URL(request.url);
        // Any web page can call this port, so a wrong call must not end the sign-in.
        if (pathname !== redirect.pathname || searchParams.get("state") !== state)
          return page(400, "This is not the sign-in that sui is waiting for.");
        deliver(searchParams);
        return page(200, "sui has the answer. Close this page and go back to the terminal.");
      },
    });
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE") return undefined;
    throw error;
  }
}

async function pasted(dialog: Dialog, state: string, message: string, signal: AbortSignal): Promise<URLSearchParams> {
  for (;;) {
    const query = queryOf(await dialog.ask({ message, signal }));
    if (query.get("state") === state) return query;
    const problem = query.has("state")
      ? "That address is from another sign-in: its state differs."
      : "Paste the whole address from the browser's address bar, with its code and state.";
    if (!dialog.interactive) throw new SuiError(problem);
    dialog.say(problem);
  }
}

/** Sends the user to the page that `pageFor` gives, and returns what the browser brings back. */
export async function viaBrowser(
  { redirect: wanted, listen: listens, pageFor }: Way & { pageFor(redirect: string, state: string): Promise<string> },
  dialog: Dialog,
): Promise<{ code: string; query: URLSearchParams; redirect: string }> {
  const state = randomHex(16);
  const redirect = new URL(wanted);
  const called = Promise.withResolvers<URLSearchParams>();
  const server = listens ? listen(redirect, state, called.resolve) : undefined;
  if (listens && !server) dialog.say(`Port ${redirect.port} is in use, so the address must be pasted back.`);
  if (redirect.port === "0") redirect.port = String(server?.port ?? USUAL_PORT);
  const done = new AbortController();
  try {
    const page = await pageFor(redirect.href, state);
    const text = server ? "Sign in at" : "Sign in at this address. The last page will fail to load; copy its address.";
    dialog.visit({ text, url: page });
    if (listens) openInBrowser(page);
    const message = server
      ? "Waiting for the browser. Or paste the address it ends on"
      : "Paste the address it ends on";
    const ways = [
      called.promise,
      ...(server && !dialog.interactive ? [] : [pasted(dialog, state, message, done.signal)]),
    ];
    const query = await within(Promise.race(ways), WAIT_MS, dialog.signal);
    dialog.signal.throwIfAborted();
    if (!query) throw new SuiError("The sign-in was not finished in 15 minutes. Start it again.");
    const code = query.get("code");
    const why = [query.get("error"), query.get("error_description")].filter(Boolean).join(": ");
    if (why || !code) throw new SuiError(`The sign-in was denied (${oneLine(why || "no code came back", 200)}).`);
    return { code, query, redirect: redirect.href };
  } finally {
    done.abort();
    // The browser gets its page first, but a connection that it merely keeps open must not hold the port.
    if (server) await within(server.stop(), 500).finally(() => void server.stop(true));
  }
}
