import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { Box, isRunning, until } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { ctrl, KEYS, Tui } from "./lib.ts";

function sql(box: Box, statement: string, run?: string) {
  using db = new Database(box.journalFile(run));
  db.run(statement);
}

const gate = (box: Box) => bash(`echo waiting-$((1+1)); until [ -e ${box.root}/go ]; do sleep 0.02; done`);

describe.each([
  [80, 24],
  [40, 12],
  [150, 46],
])("at %ix%i", (cols, rows) => {
  test("an edit is approved, shown as a diff and undone, and the chat goes on after a restart", async () => {
    const box = new Box({ files: { "sum.js": "a - b\n" } });
    box.model.reply(call("edit_file", { path: "sum.js", old_str: "-", new_str: "+" }), "Fixed **it**.");
    const tui = await Tui.open(box, { cols, rows, env: { COLORTERM: "truecolor", SUI_MOTION: "full" } });
    tui.send("fix the sum");
    await tui.see(/Change sum\.js.*1 - a - b.*1 \+ a \+ b/s);
    await tui.answer("y");
    await tui.see(/Fixed it\..*Finished · 2 requests · 1 tool/s);
    expect(box.read("sum.js")).toBe("a + b\n");
    tui.type(ctrl("t"));
    await tui.see(/1 file \+1 -1.*sum\.js.*1 \+ a \+ b/s);
    tui.send("/undo");
    await tui.see("Undid");
    expect(box.read("sum.js")).toBe("a - b\n");
    expect(await tui.quit()).toBe(0);

    const again = await Tui.open(box, { cols, rows });
    await again.see(/Fixed it.*Undid/s);
    again.send("thanks");
    await again.see("Done.");
    expect(box.model.last.text).toContain("fix the sum");
    expect(box.runs()).toHaveLength(1);
  });
});

test("Markdown is set with tables, lists and coloured code", async () => {
  const box = new Box();
  box.model.reply(
    "# Title\n\n- one\n  - two\n\n> said\n\n| a | b |\n|---|--:|\n| left | 1 |\n\n[here](http://x.invalid/p) <b>\n\n```py\nreturn 'text'\n```",
  );
  const tui = await Tui.open(box, { rows: 40 });
  tui.send("go");
  await tui.see(/● Title.*• one\s+◦ two.*▎ said.*│ left │ 1 │.*here \(http:\/\/x.invalid\/p\) <b>.*Finished/s);
  expect(tui.colorAt("return")).not.toBe(tui.colorAt("'text'"));
});

test("activity folds to one line, but for failures, and opens by key or click", async () => {
  const box = new Box({ files: { "a.txt": "inside-a", "b.txt": "b" } });
  box.model.reply(
    call("read_file", { path: "a.txt" }),
    call("read_file", { path: "gone.txt" }),
    call("read_file", { path: "b.txt" }),
  );
  const tui = await Tui.open(box);
  tui.send("look");
  await tui.see(/▸ 3 tools · Read ×3.*✗ Read gone\.txt.*does not exist.*Finished/s);
  expect(tui.screen).not.toContain("a.txt");
  tui.type(ctrl("o"));
  await tui.see("inside-a");
  tui.type(ctrl("o"));
  await tui.gone("inside-a");
  tui.click("3 tools");
  await tui.see("inside-a");
  tui.type(`${KEYS.tab}v`);
  await tui.see(/Details.*path: a\.txt/s);
});

test("live output, the todo list and a waiting message show, and the message lands between calls", async () => {
  const box = new Box();
  const items = [
    { text: "First step", status: "in_progress" },
    { text: "Second step", status: "pending" },
  ];
  box.model.reply(call("todo", { items }), gate(box));
  const tui = await Tui.open(box, { args: ["--yolo"] });
  tui.send("work");
  await tui.see(/│ waiting-2.*◐ First step.*○ Second step.*Running… · \d+ s/s);
  tui.send("/export");
  await tui.see(/Exported a partial report.*Running…/s);
  tui.send("also that");
  await tui.see("↳ next: also that");
  tui.type(KEYS.up);
  await tui.see("❯ also that");
  expect(tui.screen).not.toContain("↳ next");
  tui.send(`${ctrl("w")}this`);
  await tui.see("↳ next: also this");
  box.write("../go", "");
  await tui.see("Finished");
  expect(box.model.requests).toHaveLength(3);
  expect(box.model.last.messages.slice(-2).map(({ role }) => role)).toEqual(["tool", "user"]);
  expect(box.model.last.text).not.toContain("also that");
  expect(tui.screen).not.toContain("↳ next");
  expect(tui.output).toContain("\x07");
});

test("Esc closes the topmost thing, and from the composer stops the tool", async () => {
  const box = new Box();
  box.model.reply(bash("echo $$ > pid; echo started-$((1+1)); sleep 60"));
  const tui = await Tui.open(box, { args: ["--yolo"] });
  tui.send("work");
  await tui.see("started-2");
  tui.type(ctrl("p"));
  await tui.see("Palette");
  tui.type("\x1b");
  await tui.gone("Palette");
  expect(isRunning(Number(box.read("pid")))).toBe(true);
  tui.type("\x1b");
  await tui.see("Stopped");
  expect(isRunning(Number(box.read("pid")))).toBe(false);
});

test("a retry, a failure and reasoning are shown for what they are", async () => {
  const box = new Box();
  box.model.reply(
    { reasoning: "Quiet thought", text: "Loud answer" },
    { status: 429, headers: { "retry-after": "50" }, body: { error: { message: "slow down" } } },
    { status: 400, body: { error: { message: "bad thing" } } },
  );
  const tui = await Tui.open(box);
  tui.send("one");
  await tui.see(/Loud answer.*Finished/s);
  expect(tui.screen).not.toContain("Quiet thought");
  tui.type(ctrl("r"));
  await tui.see("Quiet thought");
  tui.send("two");
  await tui.see(/slow down.*Retry 1 in \d+ s/s);
  tui.type(ctrl("s"));
  await tui.see("Stopped");
  tui.send("/continue");
  await tui.see(/Failed.*bad thing/s);
});

test("one key accepts a plan and leaves plan mode", async () => {
  const box = new Box();
  box.model.reply("The plan.", call("write_file", { path: "a.txt", content: "a" }));
  const tui = await Tui.open(box);
  tui.type(KEYS.shiftTab.repeat(3));
  await tui.see(" plan · ");
  tui.send("think");
  await tui.see("ctrl+y accept the plan");
  // In a draft, the same key pastes.
  tui.type(`but not${ctrl("w")}${ctrl("y")} yet`);
  await tui.see(/❯ but not yet.* plan · /s);
  tui.type(ctrl("u"));
  await tui.see("ctrl+y accept the plan");
  tui.type(ctrl("y"));
  await tui.see(/Done\..* edits · /s);
  expect(box.read("a.txt")).toBe("a");
});

test("the view stays put while text streams, and the screen is never cleared", async () => {
  const box = new Box();
  const more = Promise.withResolvers<void>();
  const lines = (from) => Array.from({ length: 250 }, (_, i) => `line ${from + i}.\n`).join("");
  const chunk = (delta, finish_reason?) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: () =>
      new Response(
        (async function* () {
          yield chunk({ content: lines(0) });
          await more.promise;
          yield `${chunk({ content: lines(250) }, "stop")}data: [DONE]\n\n`;
        })(),
        { headers: { "content-type": "text/event-stream" } },
      ),
  });
  box.write(box.configFile, `[profiles.a]\nmodel = "m"\nbase_url = "${server.url}v1"`);
  const tui = await Tui.open(box);
  tui.send("go");
  await tui.see("line 249.");
  tui.type(KEYS.pageUp);
  await tui.see("end newest");
  const top = tui.screen.split("\n").slice(0, 15);
  more.resolve();
  await tui.gone("Writing");
  expect(tui.screen.split("\n").slice(0, 15)).toEqual(top);
  tui.type(KEYS.end);
  await tui.see("line 499.");
  for (const clear of ["\x1b[2J", "\x1b[3J", "\x1bc"]) expect(tui.output).not.toContain(clear);
});

test("scrolling up loads every earlier message, once and in order", async () => {
  const box = new Box();
  const turns = 70;
  box.model.reply(...Array.from({ length: turns }, (_, i) => ({ text: `step ${i}.`, ...call("session_info") })));
  await box.sui(["-p", "the very start"]);
  const tui = await Tui.open(box, { args: ["--resume", "latest"], rows: 60 });
  const seen = new Set<number>();
  for (let page = 0; ; page++) {
    const steps = [...tui.screen.matchAll(/step (\d+)\./g)].map(([, n]) => Number(n));
    expect(steps).toEqual(steps.map((_, i) => steps[0]! + i));
    expect(tui.screen).not.toContain("○");
    for (const step of steps) seen.add(step);
    if (tui.screen.includes("the very start")) break;
    tui.type(`${KEYS.pageUp}${page % 10}`);
    await tui.see(new RegExp(`${page % 10} +│`));
  }
  expect(seen.size).toBe(turns);
});

test("a chat that is open elsewhere can be forked, and one with other tools carried", async () => {
  const box = new Box();
  const first = await Tui.open(box);
  first.send("original");
  await first.see("Finished");
  const second = new Tui(box);
  await second.see("open in another sui");
  second.type(KEYS.down + KEYS.enter);
  await second.see(/❯ original.* ask · /s);
  expect(box.runs()).toHaveLength(2);
  await Promise.all([first.quit(), second.quit()]);

  for (const run of box.runs())
    sql(box, "UPDATE state SET value = json_set(value, '$.signature', 'old') WHERE key = 'epoch'", run);
  const third = new Tui(box);
  await third.see("tools have changed");
  third.send("\rmore");
  await third.see(/❯ more.*Finished/s);
  expect(box.model.last.text).toContain("original");
});

test("work that was cut long ago goes on only when the user says so", async () => {
  const box = new Box();
  box.model.reply({ cut: "hang", text: "half" });
  const first = await Tui.open(box);
  first.send("work");
  await first.see("half");
  first.child.kill("SIGKILL");
  await first.child.exited;
  sql(box, "UPDATE events SET at = at - 3600000");
  const tui = new Tui(box);
  await tui.see(/The last turn was cut (60 min|1 h) ago/);
  expect(box.model.requests).toHaveLength(1);
  tui.type("y");
  await tui.see("Done.");
});

test("a chat in which nothing was said leaves no run", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  tui.type(ctrl("d"));
  await until(() => tui.child.exitCode === 0);
  expect(box.runs()).toEqual([]);
});

test("a damaged latest chat leads to a new one, and words typed at that question are kept", async () => {
  const box = new Box();
  const first = await Tui.open(box);
  first.send("hello");
  await first.see("Finished");
  await first.quit();
  box.sh(`rm -f '${box.journalFile()}'-*`);
  box.write(box.journalFile(), "no database".repeat(500));
  const tui = new Tui(box);
  await tui.see("This chat cannot be opened");
  tui.send("my words");
  await tui.see(/❯ my words.* ask · /s);
});

test("one --max-cost covers every chat that is opened", async () => {
  const box = new Box({ profile: "pricing = { input = 1, output = 1 }" });
  box.model.reply({ text: "Dear words.", usage: { prompt: 1000, cached: 0, output: 2_000_000 } });
  const tui = await Tui.open(box, { args: ["--max-cost", "1"] });
  tui.send("hello");
  await tui.see(/Dear words.*Finished/s);
  tui.send("/clear");
  await tui.gone("Dear words");
  tui.send("again");
  await tui.see(/Spent \$2.*\/continue/s);
  expect(box.model.requests).toHaveLength(1);
});

test("what a long turn drops from the screen's memory comes back by scrolling, once and in order", async () => {
  const box = new Box();
  const steps = Array.from({ length: 45 }, (_, i) => i);
  box.model.reply(...steps.map((i) => ({ text: `step-${i}.`, calls: Array(9).fill(["todo", { items: [] }]) })));
  const tui = await Tui.open(box, { rows: 200 });
  tui.send("first words");
  await tui.see("Finished");
  tui.type(KEYS.pageUp);
  await tui.see("❯ first words");
  expect(tui.screen.match(/step-\d+/g)).toEqual(steps.map((i) => `step-${i}`));
  expect(tui.screen.match(/9 tools/g)).toHaveLength(steps.length);
});

test("a tool with the name of a member of every object is only an unknown tool", async () => {
  const box = new Box();
  box.model.reply(call("toString", {}), call("constructor", {}), call("__proto__", {}), "Fine.");
  const tui = await Tui.open(box);
  tui.send("go");
  await tui.see("Fine.");
});

test("the diff of a CRLF file shows no line end", async () => {
  const box = new Box({ files: { f: "one\r\ntwo\r\nlast\r\n" } });
  box.model.reply(call("edit_file", { path: "f", old_str: "one", new_str: "1" }), "Done.");
  const tui = await Tui.open(box);
  tui.send("go");
  await tui.see(/Change f.*3 +last/s);
  expect(tui.screen).not.toContain("␍");
  await tui.answer("y");
  await tui.see(/3 +last.*Done\./s);
  expect(tui.screen).not.toContain("␍");
});

test("after a one-turn run, the first chat says how to go on with it; /compact is explained", async () => {
  const box = new Box();
  await box.sui(["say hello"]);
  const tui = await Tui.open(box);
  await tui.see("/resume goes on with a one-turn run");
  tui.send("/compact");
  await tui.see("fold by themselves");
  tui.type(ctrl("u"));
  tui.send("/modle");
  await tui.see("Did you mean /model?");
});
