import { expect, test } from "bun:test";
import { BINARY, Box, until } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { Terminal } from "../lib/terminal.ts";
import { plan, Team, task } from "../mission/lib.ts";

test("results of calls that ran side by side say whose they are", async () => {
  const box = new Box({ files: { one: "1\n", two: "1\n2\n" } });
  const reads = ["one", "two"].map((path): [string, object] => ["read_file", { path }]);
  box.model.reply({ calls: reads }, call("read_file", { path: "one" }));
  const { stderr } = await box.sui(["go on"]);
  expect(stderr).toContain("● read_file two\n  one: 1 line\n  two: 2 lines\n● read_file one\n  1 line\n");
});

test("the user is told when the model gets only a part of the message", async () => {
  const box = new Box({ profile: "context_window = 32000" });
  const piped = (lines: number) => box.sui(["review this"], { stdin: "a line of the log\n".repeat(lines) });
  expect((await piped(1000)).stderr).not.toContain("too long");
  expect((await piped(20_000)).stderr).toContain("The message is too long for the model's window");
});

test("a message that is refused leaves no run", async () => {
  const box = new Box();
  expect((await box.sui(["review this"], { stdin: "a".repeat(16 << 20) })).exit).toBe(2);
  expect(box.runs()).toEqual([]);
});

test("a resume says that it goes on with a goal", async () => {
  const box = new Box({ config: "[agent]\nmax_turns = 1" });
  await box.sui(["--goal", "all green", "--until", "false"]);
  expect((await box.sui(["--resume", "latest", "what now"])).stderr).toMatch(/goal is still active.*all green/);
});

test.each(['"X Team" = "tools"', 'X-Key = "sécret-value-123"'])("the header %s is a config error", async (header) => {
  const { exit, stderr } = await new Box({ profile: `headers = { ${header} }` }).sui(["go on"]);
  expect([exit, stderr]).toEqual([2, expect.stringMatching(/config\.toml:\d+.*headers.*must be/)]);
  expect(stderr).not.toContain("value-123");
});

test("a call without an id is given one", async () => {
  const box = new Box({ wire: "openai-responses" });
  const output = [{ type: "function_call", name: "todo", arguments: '{"items":[]}' }];
  box.model.reply({ raw: [`data: ${JSON.stringify({ type: "response.completed", response: { output } })}\n\n`] });
  await box.sui(["go on"]);
  expect(box.model.last.body.input.slice(-2).map((item: any) => item.call_id)).toEqual(["call_1_0", "call_1_0"]);
});

test("a terminal that closes, and so hangs up twice, stops the turn in good order", async () => {
  const box = new Box();
  box.model.reply(bash("trap 'touch stopping' TERM; touch started; until test -e finish; do sleep 0.05; done"));
  const child = Bun.spawn([BINARY, "--yolo", "go on"], { cwd: box.cwd, env: box.env, terminal: { data() {} } });
  for (const stage of ["started", "stopping"]) {
    await until(() => box.has(stage));
    child.kill("SIGHUP");
  }
  box.write("finish", "");
  expect(await child.exited).toBe(130);
  child.terminal?.close();
  expect(box.journal().at(-1)).toMatchObject({ type: "turn_end", status: "stopped" });
});

test("a patch's diffs name their files", async () => {
  const box = new Box({ files: { one: "old\n", two: "old\n" } });
  const edits = ["one", "two"].map((path) => ({ path, old_str: "old", new_str: "new" }));
  box.model.reply(call("patch_files", { action: "preview", edits }), ({ results }) =>
    call("patch_files", { action: "apply", edits, preview_id: /patch-\w+/.exec(results[0])[0] }),
  );
  expect((await box.sui(["--yolo", "go on"])).stderr).toMatch(/ {4}one\n.*\n.*-old\n.*\+new\n {4}two\n/);
});

test("piped input goes with a goal", async () => {
  const box = new Box();
  await box.sui(["--goal", "the spec is met", "--until", "true"], { stdin: "The spec: be quick." });
  expect(box.model.last.text).toContain("The spec: be quick.\n\nGoal: the spec is met");
  expect((await box.sui(["sessions"])).stdout).toEndWith("  the spec is met\n");
});

test("a terminal is told what the run waits for, and keeps none of that", async () => {
  const box = new Box();
  const reply = Promise.withResolvers<string>();
  box.model.reply(bash("true"), () => reply.promise);
  const terminal = new Terminal(box, ["--yolo", "--goal", "ready", "--until", "until [ -e go ]; do sleep 0.02; done"]);
  await terminal.see(/exit 0\nThinking…/);
  reply.resolve("Hi");
  await terminal.see(/exit 0\nHi\nChecking the goal…/);
  box.write("go", "");
  await terminal.see(/^Goal active: ready\n● bash true\n {2}exit 0\nHi\nGoal met: .*\n2 requests/);
});

test("a mission takes the chat's flags for a model", async () => {
  const team = new Team(plan([task("a")]));
  await team.mission("--mode", "plan", "--profile", "test", "--model", "picked", "--effort", "high");
  expect(team.model.last.body).toMatchObject({ model: "picked", reasoning_effort: "high" });
});
