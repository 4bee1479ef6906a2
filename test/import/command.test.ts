import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Box, KEY, until } from "../lib/box.ts";
import { call, summaries } from "../lib/model.ts";
import { Terminal } from "../lib/terminal.ts";
import { briefOf, eventsOf, filler, messagesOf, reads, recall, SMALL_TAIL, viewOf } from "../memory/chat.ts";
import { Tui } from "../tui/lib.ts";
import { claudeRecords, codexRecords, jsonl, piRecords, plainChat } from "./histories.ts";

const PRICED = { profile: "pricing = { input = 1, output = 5 }" };
const talk = (count: number, bytes = 1000) => Array.from({ length: count }, (_, i) => filler(`said-${i}`, bytes));
const boxWith = (texts: string[], options = {}) =>
  new Box({ ...options, files: { "chat.jsonl": plainChat("/project", texts) } });

test("bare, it finds this directory's chats, leaves them as they are, and makes no duplicate", async () => {
  const box = new Box();
  box.write("../home/.claude/projects/any/a.jsonl", jsonl(claudeRecords(box.cwd)));
  box.write("../home/.claude/projects/any/a/subagents/b.jsonl", plainChat(box.cwd, ["a subagent"]));
  box.write("../home/.codex/sessions/2026/03/04/rollout-a.jsonl", jsonl(codexRecords(box.cwd)));
  box.write("../home/.pi/agent/sessions/any/a.jsonl", jsonl(piRecords(box.cwd)));
  box.write("../home/.pi/agent/sessions/other/a.jsonl", plainChat(box.home, ["elsewhere"]));
  for (const name of ["1", "2.part"]) {
    box.write(`../home/.unii/sessions/key/${name}/main.index`, "");
    box.write(`../home/.unii/sessions/key/${name}/meta.json`, JSON.stringify({ cwd: box.cwd }));
    box.write(`../home/.unii/sessions/key/${name}/main/a.jsonl`, jsonl([{ i: 0, kind: "user", text: name }]));
  }
  const state = () => box.sh("cd ../home; find .claude .codex .pi .unii -type f -exec cksum {} + | sort");
  const before = state();

  expect((await box.sui(["import", "--list"])).stdout.trim().split("\n")).toHaveLength(4);
  expect(box.runs()).toEqual([]);
  const { stdout } = await box.sui(["import"]);
  expect(stdout.match(/(?<=^Imported \S+ {2})[^:]+/gm)!.sort()).toEqual(["Claude Code", "Codex", "pi", "unii"]);
  expect((await box.sui(["import"])).stdout.match(/^Already imported/gm)).toHaveLength(4);
  box.sh("cp ../home/.pi/agent/sessions/any/a.jsonl copy.jsonl");
  expect((await box.sui(["import", "copy.jsonl"])).stdout).toStartWith("Already imported");
  expect(box.runs()).toHaveLength(4);
  expect(state()).toBe(before);
  expect([box.model.requests, box.model.compactorRequests]).toEqual([[], []]);
});

test("bare, with no chat of this directory, it takes a UniiChat server's", async () => {
  const box = new Box();
  box.write("../home/server/users/1/main.index", "");
  box.write("../home/server/users/1/main/a.jsonl", jsonl([{ i: 0, kind: "user", text: "Hello" }]));
  expect((await box.sui(["import"], { env: { UNII_DIR: "~/server" } })).stdout).toMatch(/^Imported \S+ +unii: Hello/);
});

test("listing and resuming a long chat read none of its folded messages", async () => {
  const box = boxWith(talk(1000));
  await box.sui(["import", "chat.jsonl"]);
  using db = new Database(box.journalFile());
  expect(db.run("UPDATE events SET data = 'unreadable' WHERE message < 700").changes).toBe(700);
  expect((await box.sui(["sessions"])).stdout).toContain("said-0");
  expect(await box.sui(["--resume", "latest", "-p", "Go on."])).toMatchObject({ exit: 0, stdout: "Done.\n" });
  expect(box.model.last.text).toContain("said-999");
});

test("a history that has grown replaces an unused import, and never one that was used", async () => {
  const box = boxWith(talk(2));
  await box.sui(["import", "chat.jsonl"]);
  box.write("chat.jsonl", plainChat("/project", talk(4)));
  expect((await box.sui(["import", "chat.jsonl"])).stdout).toStartWith("Updated");
  expect([box.runs().length, messagesOf(box).length]).toEqual([1, 4]);

  await box.sui(["--resume", "latest", "-p", "Go on."]);
  box.write("chat.jsonl", plainChat("/project", talk(6)));
  expect((await box.sui(["import", "chat.jsonl"])).stdout).toStartWith("Imported");
  expect(box.runs()).toHaveLength(2);
});

test.each([
  ["notes.md", "# Notes\n"],
  ["log.jsonl", '{"type":"user","level":"info"}\n'],
  ["data.json", '{"messages":[]}'],
  ["empty.jsonl", ""],
  ["junk.jsonl.zst", "not compressed"],
  ["folder/a.txt", ""],
])("%s is refused by name", async (name, content) => {
  const box = new Box({ files: { [name]: content } });
  const path = name.split("/")[0]!;
  expect(await box.sui(["import", path])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining(`${path} is not a history of`),
  });
  expect(box.runs()).toEqual([]);
});

test("with nothing to find or no such path, it says so", async () => {
  const box = new Box();
  expect(await box.sui(["import"])).toMatchObject({ exit: 1, stderr: expect.stringContaining("have no chat in") });
  expect(await box.sui(["import", "nope"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("nope does not exist"),
  });
});

test("secrets are masked, a title cannot drive the terminal, and no model need be set up", async () => {
  const box = boxWith([`\x1b[2Jmy key is ${KEY}`, `found ghp_${"a".repeat(36)} \ud800`]);
  box.write(box.configFile, "");
  const { exit, stdout } = await box.sui(["import", "chat.jsonl"]);
  expect([exit, stdout.includes("\x1b")]).toEqual([0, false]);
  expect(messagesOf(box).map(({ text }) => text)).toEqual([
    "\x1b[2Jmy key is [masked:TEST_KEY]",
    "found [masked:token] \ufffd",
  ]);
});

test("an import that is killed leaves no chat, and the next one cleans up", async () => {
  const box = boxWith(talk(30_000, 100));
  const { child, done } = box.start(["import", "chat.jsonl"]);
  await until(() => box.has(`${box.state}/importing/journal.db`));
  child.kill("SIGKILL");
  await done;
  expect(box.runs()).toEqual([]);
  box.write("chat.jsonl", plainChat("/project", talk(2)));
  expect((await box.sui(["import", "chat.jsonl"])).exit).toBe(0);
  expect([messagesOf(box).length, box.has(`${box.state}/importing`)]).toEqual([2, false]);
});

test("a small import is summarised when it is first used, and the next fold takes the lines", async () => {
  const box = boxWith(talk(20), { config: SMALL_TAIL });
  expect((await box.sui(["import", "chat.jsonl"])).stdout).not.toContain("would cost");
  expect(box.model.compactorRequests).toEqual([]);
  box.model.reply(...reads(box, 4));
  await box.sui(["--resume", "latest", "-p", "Read them."]);
  expect(viewOf(box.model.requests[0]!)[1]!.text).toStartWith("you: said-1 lorem");
  expect(viewOf(box.model.last)[1]!.text).toStartWith("summary of 1+1");
});

test("a large import names its price, and nothing is spent on it until the user agrees", async () => {
  const box = boxWith(talk(1000), PRICED);
  const { stdout } = await box.sui(["import", "chat.jsonl"]);
  const quoted = Number(/would cost about \$([\d.]+) .* with test-model/.exec(stdout)![1]);
  box.model.reply(call("todo", { items: [] }));
  expect(await recall(box, { action: "search", query: "said-3" })).toBeDefined();
  expect(box.model.last.results.at(-1)).toStartWith("3+1 ");
  const view = viewOf(box.model.last);
  const upTo = view.at(-1)!.id + view.at(-1)!.n;
  expect(briefOf(box.model.last)).not.toContain('open task">');
  const asked = () => box.model.compactorRequests.flatMap(({ text }) => [...text.matchAll(/<node at="(\d+)\+(\d+)"/g)]);
  expect(asked().filter(([, id, n]) => Number(id) + Number(n) <= upTo)).toEqual([]);

  box.model.compactor = (request) => {
    const text = summaries(request);
    return { text, usage: { prompt: Math.ceil(request.text.length / 4), output: Math.ceil(text.length / 4) } };
  };
  const capped = await box.sui(["import", "chat.jsonl", "--summarize", "--max-cost", "0.05"]);
  expect(capped).toMatchObject({ exit: 1, stderr: expect.stringContaining("run this again for the rest") });
  expect((await box.sui(["import", "chat.jsonl"])).stdout).toContain("would cost");
  expect((await box.sui(["import", "chat.jsonl", "--summarize"])).exit).toBe(0);
  expect((await box.sui(["import", "chat.jsonl"])).stdout).not.toContain("would cost");

  const paid = eventsOf(box, "request").reduce(
    (usd, { purpose, cost = 0 }) => usd + (purpose === "chat" ? 0 : cost),
    0,
  );
  expect(paid).toBeWithin(quoted / 2, quoted * 1.2);
  await box.sui(["--resume", "latest", "-p", "Go on."]);
  expect(viewOf(box.model.last).filter(({ text }) => !text.startsWith("summary of"))).toEqual([]);
});

test("an import made with no window in mind opens in a small one", async () => {
  const box = boxWith(talk(1000), { profile: "context_window = 8000" });
  await box.sui(["import", "chat.jsonl"]);
  expect((await box.sui(["--resume", "latest", "-p", "Go on."])).exit).toBe(0);
  expect(box.model.last.raw.length / 4).toBeLessThan(8000);
});

test("on a terminal it shows the price, asks, and spends only after a yes", async () => {
  const box = boxWith(talk(500), PRICED);
  for (const [keys, agreed] of [
    ["\r", false],
    ["y\r", true],
  ] as const) {
    const terminal = new Terminal(box, ["import", "chat.jsonl"], { cols: 120 });
    await terminal.see(/would cost about \$.*Summarise them now\?/s);
    terminal.type(keys);
    await terminal.see("Go on with: sui --resume");
    expect(box.model.compactorRequests.length > 0).toBe(agreed);
    expect(terminal.output).toContain(agreed ? "Summarising: " : "%, 500 messages");
    await terminal.child.exited;
  }
});

test("the TUI's /import asks too", async () => {
  const box = boxWith(talk(500), PRICED);
  const terminal = await Tui.open(box);
  terminal.type("/import chat.jsonl\r");
  await terminal.see(/Summarise the older messages\?.*cost about \$/s);
  expect(box.model.compactorRequests).toEqual([]);
  terminal.type("y");
  await terminal.see("The older messages are summarised.");
});

test("/import keeps the model that was picked, with its profile", async () => {
  const box = boxWith(talk(2));
  const other = `\n[profiles.other]\nmodel = "m"\nbase_url = "${box.model.url}"\nkey_env = "TEST_KEY"\nheaders = { x-profile = "other" }`;
  box.write(box.configFile, box.read(box.configFile) + other);
  await box.sui(["import", "chat.jsonl"]);
  await box.sui(["--resume", "latest", "--profile", "other", "-p", "hello"]);
  expect(box.model.last.headers.get("x-profile")).toBe("other");
  const tui = await Tui.open(box, { args: ["--new", "--model", "picked-model"] });
  tui.send("/import chat.jsonl");
  await tui.see("Imported 2 messages");
  tui.send("go on");
  await until(() => box.model.last.raw.includes("go on"));
  expect([box.model.last.body.model, box.model.last.headers.get("x-profile")]).toEqual(["picked-model", null]);
});
