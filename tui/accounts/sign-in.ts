/** The sign-in flow, asked through the TUI's dialogs. Esc at any step cancels all of it. */
import { Cancelled, type Dialog } from "../../core/accounts/dialog.ts";
import { findService } from "../../core/accounts/services.ts";
import { signIn } from "../../core/accounts/sign-in.ts";
import type { Progress } from "../../core/flows/user.ts";
import type { App } from "../app.ts";

/** A stray Enter must not throw away the steps before it. */
const check = (answer: string): string | undefined => (answer ? undefined : "Type or paste it here. Esc cancels.");

function dialogOf(app: App, title: string, { signal, update }: Progress, said: string[]): Dialog {
  let page = "";
  let news: string[] = [];
  const answered = (answer: string | undefined): string => {
    if (answer === undefined) throw new Cancelled();
    news = [];
    update("Working…");
    return answer;
  };
  const message = (question: string): string => [page, ...news, question].filter(Boolean).join("\n\n");
  return {
    signal,
    interactive: true,
    staysOpen: true,
    say(text) {
      said.push(text);
      news.push(text);
    },
    visit({ text, url, code }) {
      // An address that wraps inside a frame cannot be selected in one piece.
      const copied = code ?? (url.length > 60 ? url : undefined);
      if (copied) app.tty.copy(copied);
      const note = copied && `The ${code ? "code" : "address"} was sent to your terminal's clipboard.`;
      page = [`${text}\n${url}`, code && `Code: ${code}`, note].filter(Boolean).join("\n\n");
      update(page);
    },
    async ask({ message: question, secret, initial, signal: withdrawn }) {
      const asked = { title, message: message(question), masked: secret, initial, check };
      const answer = await app.dialogs.text({ ...asked, signal: AbortSignal.any([signal, withdrawn ?? signal]) });
      if (!withdrawn || withdrawn.aborted) page = "";
      return answered(answer);
    },
    async choose(question, options) {
      page = "";
      const choices = options.map(({ value, label, hint }) => ({ value, label, detail: hint }));
      return answered(await app.dialogs.select({ title, message: message(question), choices, signal }));
    },
  };
}

/** Undefined if the user backed out. What the flow says is added to `said`. */
async function withDialog<T>(
  app: App,
  title: string,
  flow: (dialog: Dialog) => Promise<T>,
  said: string[] = [],
): Promise<T | undefined> {
  try {
    return await app.dialogs.progress({ title, message: "Working…" }, (progress) =>
      flow(dialogOf(app, title, progress, said)),
    );
  } catch (error) {
    if (error instanceof Cancelled) return undefined;
    throw error;
  }
}

/** Returns the name of the saved profile, or undefined if the user backed out. */
export async function signInWith(app: App, service: string | undefined): Promise<string | undefined> {
  const title = service ? `Set up ${findService(service).title}` : "Sign in";
  const said: string[] = [];
  const profile = await withDialog(app, title, (dialog) => signIn(app.root, { service }, dialog), said);
  app.reloadConfig();
  if (profile && app.chat) for (const text of said.slice(-1)) app.notice(text);
  return profile?.name;
}

export async function signInToServer(app: App, name: string | undefined): Promise<void> {
  const { signInToMcp } = await import("../../core/accounts/mcp-sign-in.ts");
  const done = await withDialog(app, "Sign in to an MCP server", (dialog) => signInToMcp(app.root, name, dialog));
  if (done) app.notice(done);
}
