/** What happens to the text that the user sends: a slash command, a shell command, or a message. */
import { SuiError } from "../../core/errors.ts";
import { nearest } from "../../core/util/suggest.ts";
import type { App } from "../app.ts";
import { isCalled, slashCommands } from "../extend.ts";

const COMMAND = /^\/([\p{L}\p{N}_:.-]+)(?:\s+([\s\S]*))?$/u;

async function chatIsOpen(app: App): Promise<boolean> {
  await app.opening;
  if (!app.chat) await app.openChat();
  return app.chat !== undefined;
}

export async function runCommand(app: App, name: string, args: string): Promise<void> {
  await app.opening;
  const all = await slashCommands(app);
  const command = all.find((one) => one.name === name) ?? all.find((one) => isCalled(one, name.toLowerCase()));
  if (!command) {
    const names = all.map((one) => one.name);
    const { noSuchCommand } = await import("../../core/extensions/commands.ts");
    throw new SuiError(`${noSuchCommand(name, nearest(name, names))} To send it as a message, start with a space.`);
  }
  if (command.idleOnly && app.busy) throw new SuiError(`/${name} must wait for the turn to end. Esc stops it.`);
  if (command.withoutChat || (await chatIsOpen(app))) await command.run(app, args);
}

/** Text that could not be sent goes back into the composer. */
function giveBack(app: App, text: string, error?: unknown): void {
  app.composer.text = [text, app.composer.text].filter(Boolean).join("\n");
  if (error) throw error;
}

/** To the chat, or to what stands in for it, whose work is not waited for. `typed` is what the user wrote for it. */
export async function sendMessage(app: App, text: string, typed = text): Promise<void> {
  const { driver } = app;
  if (!driver) return app.chat?.send(text);
  void app.attempt(() => Promise.try(() => driver.send(text)).catch((error) => giveBack(app, typed, error)));
}

export async function submit(app: App, text: string): Promise<void> {
  const [, name, args = ""] = COMMAND.exec(text.trimEnd()) ?? [];
  try {
    await app.opening;
    if (app.config.isStale()) app.reloadConfig();
    app.composer.history.add(text);
    if (name) await runCommand(app, name, args);
    else if (!(await chatIsOpen(app))) giveBack(app, text);
    else if (text.startsWith("!")) app.chat?.runShell(text.slice(1).trim());
    else await sendMessage(app, text);
  } catch (error) {
    // A command with nothing after its name is quicker to type again than to clear.
    if (name && !args) throw error;
    giveBack(app, text, error);
  }
}
