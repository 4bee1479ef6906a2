/** The least that an agent on sui's runtime and libraries does: read a profile, journal, ask, and run commands. */
import { Database } from "bun:sqlite";
import { mkdtempSync, readFileSync } from "node:fs";
import OpenAI from "openai";
import { parse } from "smol-toml";

type Profile = { base_url: string; model: string };
type Said = OpenAI.Chat.ChatCompletionChunk.Choice.Delta;

const home = `${process.env.HOME}/.config/sui`;
const profiles = parse(readFileSync(`${home}/config.toml`, "utf8")).profiles as Record<string, Profile>;
const [{ base_url: baseURL, model }] = Object.values(profiles) as [Profile];
const client = new OpenAI({ baseURL, apiKey: "unused", maxRetries: 0 });

const journal = new Database(`${mkdtempSync(`${home}/run-`)}/journal.db`);
journal.run("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL");
journal.run("CREATE TABLE events (data TEXT); PRAGMA synchronous = NORMAL");

const messages: object[] = [];
function add(message: object): void {
  journal.query("INSERT INTO events VALUES (?)").run(JSON.stringify(message));
  messages.push(message);
}

add({ role: "user", content: process.argv.at(-1) });
for (;;) {
  const response = await client.post("/chat/completions", { body: { model, stream: true, messages } }).asResponse();
  // The scripted model says everything in its first event.
  const said: Said = JSON.parse(/^data: (.*)/.exec(await response.text())?.[1] ?? "").choices[0].delta;
  add({ role: "assistant", ...said });
  const call = said.tool_calls?.[0];
  if (!call) break;
  const shell = Bun.spawn(["bash", "-c", JSON.parse(call.function?.arguments ?? "").command]);
  add({ role: "tool", tool_call_id: call.id, content: await shell.stdout.text() });
}
journal.close();
process.exit();
