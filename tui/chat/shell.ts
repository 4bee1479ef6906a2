import { addNote } from "../../core/agent/notes.ts";
import type { CallItem } from "../../core/transcript.ts";
import { clip } from "../../core/util/text.ts";
import type { App } from "../app.ts";
import type { Chat } from "./chat.ts";

const TIMEOUT_MS = 86_400_000;
const TOLD_BYTES = 16_000;

/** The user's own `!command`: it needs no approval or sandbox, and the model hears of it with the next message. */
export async function runShell(app: App, chat: Chat, command: string, signal: AbortSignal): Promise<void> {
  const { agent } = chat.session;
  const call = { id: "", name: "bash", args: JSON.stringify({ command }) };
  const item: CallItem = { kind: "call", call, output: "", startedAt: Date.now(), byUser: true };
  chat.transcript.items.push(item);
  const onProgress = (latest: string): void => {
    item.output = agent.freshSecrets().mask(latest);
    app.redraw();
  };
  const { output, exit } = await agent.commands.run(command, { timeoutMs: TIMEOUT_MS, signal, onProgress });
  const text = agent.run.secrets.mask(output);
  const summary = exit === null ? "stopped" : `exit ${exit}`;
  const status = exit === 0 ? "ok" : exit === null ? "stopped" : "error";
  item.endedAt = Date.now();
  item.result = { role: "tool", callId: "", name: "bash", status, text, details: { summary } };
  addNote(agent, `The user ran \`${command}\` (${summary}):\n${clip(text, TOLD_BYTES)}`);
}
