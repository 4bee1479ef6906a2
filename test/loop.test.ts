import { expect, test } from "bun:test";
import { Box } from "./lib/box.ts";
import { bash, call } from "./lib/model.ts";

const order = (events: any[]) =>
  events
    .flatMap(({ type, message }) => (type === "call_start" ? "start" : message?.role === "tool" ? "end" : []))
    .join(" ");

test("reads run side by side, and everything else in order", async () => {
  const box = new Box({ files: { a: "old\n" } });
  const read: [string, object] = ["read_file", { path: "a" }];
  box.model.reply({
    calls: [["bash", { command: "cat a" }], read, ["write_file", { path: "a", content: "new\n" }], read, read],
  });
  const { events } = await box.sui(["--mode", "edits", "--json", "go on"]);
  expect(order(events)).toBe("start start end end start end start start end end");
  expect(box.model.last.results.map((text) => /old|new|Replaced/.exec(text)![0])).toEqual([
    "old",
    "old",
    "Replaced",
    "new",
    "new",
  ]);
});

test("the same failing call gets a hint at the third time, and ends the turn at the tenth", async () => {
  const box = new Box();
  const missing = call("read_file", { path: "absent" });
  box.model.reply(...Array(10).fill(missing));
  expect(await box.sui(["go on"])).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("repeating a failing call"),
  });
  const hints = box.model.requests.map(({ raw }) => raw.split("You keep repeating").length - 1);
  expect(hints).toEqual([0, 0, 0, 1, 1, 1, 1, 1, 1, 1]);
  box.model.reply(missing, "Done.");
  expect((await box.sui(["--resume", "latest", "-p", "look again"])).exit).toBe(0);
});

test.each([
  ["take turns with others", 30, (i) => ["true", "exit 2", "false"][i % 3]],
  ["print another duration each time", 50, () => "echo >> n; echo failed in $(wc -l < n) ms; false"],
])("failing calls that %s are a loop too", async (_name, steps, command) => {
  const box = new Box();
  box.model.reply(...Array.from({ length: steps }, (_, i) => bash(command(i))));
  expect(await box.sui(["--yolo", "go on"])).toMatchObject({ exit: 1, stderr: expect.stringContaining("repeating") });
});

test("calls may repeat while they succeed, their results change, or other work comes between", async () => {
  const box = new Box();
  const retries = Array.from({ length: 11 }, (_, i) => [bash("false"), bash(`echo ${i} > f`)]).flat();
  const polls = Array(11).fill(bash("echo >> n; wc -l n; false"));
  const searches = Array.from({ length: 11 }, (_, i) => bash(`grep old${i} f`));
  box.model.reply(...Array(11).fill(bash("true")), ...polls, ...retries, ...searches, ...searches, "Done.");
  expect((await box.sui(["--yolo", "go on"])).exit).toBe(0);
  expect(box.model.last.raw).not.toContain("You keep repeating");
});

test("max_turns ends the turn as unfinished, and a resume goes on", async () => {
  const box = new Box({ config: "[agent]\nmax_turns = 3" });
  box.model.reply(...Array.from({ length: 4 }, () => bash("echo x >> log")));
  expect(await box.sui(["--yolo", "go on"])).toMatchObject({
    exit: 1,
    stdout: "",
    stderr: expect.stringContaining("unfinished: Reached max_turns (3"),
  });
  expect(box.model.requests).toHaveLength(3);
  expect(await box.sui(["--yolo", "--resume"])).toMatchObject({ exit: 0, stdout: "Done.\n" });
  expect(box.read("log")).toBe("x\n".repeat(4));
});

test("max_turns is 1,000 by default", async () => {
  const box = new Box();
  box.model.otherwise = () => {
    box.model.requests.length = 0;
    return call("todo", { items: [] });
  };
  box.configure({ config: "[memory]\ntail_tokens = 1000\nview_kb = 2" });
  const { exit, events } = await box.sui(["--json", "go on"]);
  expect(exit).toBe(1);
  expect(events.filter(({ purpose }) => purpose === "chat")).toHaveLength(1000);
});

test.each([
  ["reported", { prompt: 3000, cached: 0, output: 5000 }, 3],
  ["missing, and so estimated", null, 1],
])("--max-cost stops the run when usage is %s", async (_name, usage, requests) => {
  const box = new Box({ profile: "pricing = { input = 1000, output = 1000 }" });
  box.model.otherwise = { ...bash("true"), usage };
  const cap = usage ? "25" : "6";
  expect(await box.sui(["--yolo", "--max-cost", cap, "go on"])).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/unfinished: Spent .* --max-cost/),
  });
  expect(box.model.requests).toHaveLength(requests);
});

test("--max-cost without prices is a usage error that leaves no run", async () => {
  const box = new Box();
  expect(await box.sui(["--max-cost", "1", "go on"])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("Add pricing"),
  });
  expect(box.runs()).toEqual([]);
});

test("with compaction off, a full window is unfinished work", async () => {
  const box = new Box({ profile: "context_window = 16000", config: "[agent]\ncontext_compaction = false" });
  box.model.otherwise = bash("seq 3000");
  expect(await box.sui(["--yolo", "go on"])).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("unfinished: Out of context"),
  });
});

test("a wrong call goes back as an error that says how to correct it", async () => {
  const box = new Box({ wire: "anthropic" });
  const { exit, results } = await box.tools([
    ["read_fil", { path: "a" }],
    ["read_file", { file_path: "a" }],
    ["bash", '{"command": "touch f'],
    ["bash", "[1]"],
    ["bash", { command: "echo fine", timeout_ms: null }],
  ]);
  expect(exit).toBe(0);
  expect(results).toEqual([
    'There is no tool "read_fil". Did you mean "read_file"?',
    expect.stringMatching(/path is required; file_path is not an argument\. read_file takes: path, offset/),
    expect.stringContaining("not a JSON object"),
    expect.stringContaining("not a JSON object"),
    "fine\n[exit 0]",
  ]);
});

test("--json prints every stored event, in the journal's order", async () => {
  const box = new Box();
  box.model.reply(bash("true"));
  const { events, stderr } = await box.sui(["--yolo", "--json", "go on"]);
  expect(events[0]).toMatchObject({ type: "run", id: box.runs()[0] });
  expect(events.filter(({ seq }) => seq).map(({ at, ...event }) => event)).toEqual(box.journal());
  expect(events.at(-1)).toMatchObject({ type: "idle", status: "done" });
  expect(stderr).toBe("");
});
