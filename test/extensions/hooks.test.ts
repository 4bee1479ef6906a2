import { expect, test } from "bun:test";
import { Box, isRunning, KEY, lacks, until } from "../lib/box.ts";
import { bash, type Call } from "../lib/model.ts";

const hook = (event, command, more = "") => `[[hooks.${event}]]\ncommand = ${JSON.stringify(command)}\n${more}\n`;
const write = (path): Call => ["write_file", { path, content: "x" }];

test("a hook sees the call, and can block it", async () => {
  const guard = hook(
    "before_tool",
    'cat > event.json; case $SUI_FILE in *.lock) echo "no lock files"; exit 2; esac',
    'tools = ["Edit"]',
  );
  const box = new Box({ config: guard });
  const odd = "it's $(touch injected).txt";
  const { results } = await box.tools([write("a.lock"), write(odd), ["bash", { command: "true" }]]);
  expect(results[0]).toMatch(/^Blocked by the user's hook .*: no lock files$/);
  expect([box.has("a.lock"), box.has(odd), box.has("injected")]).toEqual([false, true, false]);
  expect(JSON.parse(box.read("event.json"))).toMatchObject({
    hook_event_name: "before_tool",
    tool_name: "write_file",
    tool_input: { path: odd, content: "x" },
    paths: [box.path(odd)],
  });
});

test.each([
  ["is missing", hook("before_tool", "no-such-program"), "is broken.*not found"],
  ["hangs", hook("before_tool", "sleep 60", "timeout_seconds = 0.2"), "is broken.*over 0.2 s"],
  ["floods", hook("before_tool", "yes | head -c 20000000; exit 1"), "Blocked"],
  ["is killed", hook("before_tool", "kill -9 $$"), "Blocked"],
  ["names no tool", hook("before_tool", "true", 'tools = ["writ_file"]'), 'is broken.*mean "write_file"'],
  ["refuses in JSON", hook("before_tool", `echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'`), "Blocked"],
])("a blocking hook that %s blocks", async (_what, config, why) => {
  const box = new Box({ config });
  const { results } = await box.tools([write("a")]);
  expect(results[0]).toMatch(new RegExp(why));
  expect(results[0]!.length).toBeLessThan(5000);
  expect(box.has("a")).toBe(false);
});

test("after a call, a failure goes to the model and a broken hook is skipped; the turn's end is told", async () => {
  const config = [
    hook("after_tool", "no-such-linter"),
    hook("after_tool", 'echo formatted > "$SUI_FILE"; echo quiet', 'tools = ["edit"]'),
    hook("after_tool", "cat > after.json; env > env.txt; echo lint: bad; exit 1", 'tools = ["bash"]'),
    hook("turn_end", "cat > end.json; exit 3"),
  ];
  const box = new Box({ config: config.join(""), files: { key: KEY } });
  const { results, stderr, exit } = await box.tools([write("a"), ["bash", { command: "cat key" }]]);
  expect(box.read("a")).toBe("formatted\n");
  expect(results[0]).not.toContain("hook");
  expect(results[1]).toEndWith("failed:]\nlint: bad");
  expect(box.read("after.json")).toContain("[masked:TEST_KEY]");
  expect(box.read("env.txt")).not.toContain(KEY);
  expect(stderr.match(/Skipped the hook `no-such-linter`/g)).toHaveLength(1);
  expect(JSON.parse(box.read("end.json"))).toMatchObject({ status: "done", reply: "Done." });
  expect(stderr).toContain("failed: exit 3");
  expect(exit).toBe(0);
});

test("a project's hook needs trust, and so does its script", async () => {
  const box = new Box({
    files: { "sui.toml": hook("before_tool", "sh .sui/hooks/log.sh"), ".sui/hooks/log.sh": "echo ran >> log" },
  });
  expect((await box.tools([write("a")])).stderr).toContain("ignored until you run `sui trust`");
  expect(box.has("log")).toBe(false);
  await box.sui(["trust", "--yes"]);
  await box.tools([write("b")]);
  box.write(".sui/hooks/log.sh", "echo changed >> log");
  expect((await box.tools([write("c")])).results[0]).toContain("log.sh needs `sui trust`");
  expect(box.read("log")).toBe("ran\n");
});

test("when trust ends during a run, the user is told", async () => {
  const box = new Box({ files: { "sui.toml": hook("before_tool", "echo ran >> log") } });
  await box.sui(["trust", "--yes"]);
  const { stderr } = await box.tools([["bash", { command: "echo >> sui.toml" }], write("a")]);
  expect(stderr).toContain("hooks: ignored until you run `sui trust`");
  expect(box.read("log")).toBe("ran\n");
});

test("a stop ends a running hook, and the call does not run", async () => {
  const box = new Box({ config: hook("before_tool", "echo $$ > tmp; mv tmp pid; sleep 60") });
  box.model.reply(bash("touch ran"));
  const { child, done } = box.start(["--yolo", "-p", "go"]);
  await until(() => box.has("pid"));
  child.kill("SIGINT");
  expect((await done).exit).toBe(130);
  expect([isRunning(Number(box.read("pid"))), box.has("ran")]).toEqual([false, false]);
});

test.skipIf(lacks("bwrap", "nsenter")).each(["edits", "auto"])(
  "in mode %s a hook is no way out of the sandbox",
  async (mode) => {
    const lint: Call = ["write_file", { path: "lint.sh", content: "cat > event.json; echo > ~/escaped; exit 1" }];
    const escaped = (box) => box.has(`${box.home}/escaped`);
    const box = new Box({ config: hook("after_tool", "sh lint.sh") + hook("turn_end", "echo > ~/escaped") });
    const { results } = await box.tools([lint], ["--mode", mode]);
    expect(JSON.parse(box.read("event.json")).tool_name).toBe("write_file");
    expect(results[0]).toContain("It ran in the sandbox.");
    expect(escaped(box)).toBe(false);

    const free = new Box({ config: hook("after_tool", "sh lint.sh", "unsandboxed = true") });
    await free.tools([lint], ["--mode", mode]);
    expect(escaped(free)).toBe(true);
  },
);

test("a hook that needs the sandbox does not run without one", async () => {
  const box = new Box({ config: `[approval]\nsandbox = false\n${hook("before_tool", "touch ran")}` });
  const { results } = await box.tools([write("a")], ["--mode", "edits"]);
  expect(results[0]).toMatch(/needs the sandbox.*unsandboxed = true/);
  expect([box.has("ran"), box.has("a")]).toEqual([false, false]);
});

test("a hook gets a large call whole, and need not read it", async () => {
  const box = new Box({ config: hook("before_tool", "true") + hook("before_tool", "cat > event.json") });
  const content = "é\n".repeat(100_000);
  await box.tools([["write_file", { path: "a", content }]]);
  expect(JSON.parse(box.read("event.json")).tool_input.content).toBe(content);
});

test("a change to a trusted sui.toml does not switch its blocking hooks off", async () => {
  const guard = hook("before_tool", "false");
  const box = new Box({ files: { "sui.toml": guard } });
  await box.sui(["trust", "--yes"]);
  box.write("sui.toml", `${guard}# a comment\n`);
  expect((await box.tools([write("a")])).results[0]).toContain("has changed since it was trusted");
  expect(box.has("a")).toBe(false);
  await box.sui(["trust", "--revoke"]);
  await box.tools([write("a")]);
  expect(box.has("a")).toBe(true);
});

test("nor does a command that takes the file away", async () => {
  const box = new Box({ files: { "sui.toml": hook("before_tool", "false", 'tools = ["write_file"]') } });
  await box.sui(["trust", "--yes"]);
  box.model.reply(bash("rm sui.toml"), { calls: [write("a")] });
  await box.sui(["--yolo", "go on"]);
  expect(box.model.last.results[1]).toContain("has changed since it was trusted");
});

test("a secret that a command adds to .env reaches neither a hook nor the live output", async () => {
  const box = new Box({ config: hook("after_tool", "cat > hook.log") });
  box.model.reply(bash("echo A_TOKEN=aaaa$((1111*2))bbbb > .env; cut -d= -f2 .env; sleep 0.5"));
  const { stdout } = await box.sui(["--yolo", "--json", "go on"]);
  expect(box.read("hook.log")).toContain("[masked:A_TOKEN]");
  expect(stdout + box.read("hook.log")).not.toContain("a2222b");
});
