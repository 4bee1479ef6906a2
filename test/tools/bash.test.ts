import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { Box, isRunning, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { bash, type Call, call, type Sent } from "../lib/model.ts";
import { Terminal } from "../lib/terminal.ts";

const run = (command: string, more = {}): Call => ["bash", { command, ...more }];
const pidIn = async (box: Box) => Number(await until(() => box.has("pid") && box.read("pid")));
const onJob = (args: object) => (sent: Sent) =>
  call("read_tool_output", { id: /job-\w+/.exec(sent.text)![0], ...args });
const SLEEPER = "sleep 300 & echo $! > pid; wait";

test("a command has no pager, no stdin and no terminal, even when sui has one", async () => {
  const box = new Box().git();
  box.sh("git config core.pager 'sleep 300'");
  box.model.reply(bash("git -p log --format=%s; echo $PAGER"), bash("cat"), bash("echo x > /dev/tty"));
  await new Terminal(box, ["--yolo", "do it"], { env: { PAGER: "less" } }).child.exited;
  const [log, cat, tty] = box.model.last.results;
  expect([log, cat]).toEqual(["Start\ncat\n[exit 0]", "[exit 0]"]);
  expect(tty).toContain("[exit 1]");
});

for (const flags of [["--yolo"], ["--mode", "auto"]]) {
  test.skipIf(flags.length > 1 && lacks("bwrap"))(`a command can open its output by name (${flags})`, async () => {
    const calls = [
      run("echo a > /dev/stderr; echo b | tee /dev/stdout; echo c >> /dev/fd/2"),
      run("echo é > /dev/stdout"),
    ];
    expect((await new Box().tools(calls, flags)).results).toEqual(["a\nb\nb\nc\n[exit 0]", "é\n[exit 0]"]);
  });
}

test.skipIf(process.platform !== "linux")("commands leave no file open", async () => {
  const count = run("ls /proc/$PPID/fd | wc -l");
  const { results } = await new Box().tools([count, count, ...Array(40).fill(run("echo x")), count]);
  expect(Number.parseInt(results.at(-1)!, 10) - Number.parseInt(results[1]!, 10)).toBeLessThan(15);
});

test("a child in the background does not hold up the call, and ends with sui", async () => {
  const box = new Box();
  const detach = `${Bun.which("setsid") ? "setsid sleep 300" : "perl -MPOSIX -e 'setsid; sleep 300'"} & echo $! > detached; echo ok`;
  afterTest(() => process.kill(Number(box.read("detached"))));
  const { results } = await box.tools([run("sleep 300 & echo $! > pid; echo ok"), run(detach)]);
  expect(results).toEqual(["ok\n[exit 0]", "ok\n[exit 0]"]);
  expect(isRunning(await pidIn(box))).toBe(false);
});

test("a timeout ends the command's children, also those that ignore SIGTERM", async () => {
  const box = new Box();
  box.model.reply(
    bash(`trap '' TERM; ${SLEEPER}`, { timeout_ms: 1500 }),
    async () => `running: ${isRunning(await pidIn(box))}`,
  );
  expect((await box.sui(["--yolo", "do it"])).stdout).toBe("running: false\n");
  expect(box.model.last.results[0]).toContain("Timed out after 1.5 s");
});

test.each(["SIGINT", "SIGTERM"] as const)("%s ends the command's children, and the result says so", async (signal) => {
  const box = new Box();
  box.model.reply(bash(SLEEPER));
  const { child, done } = box.start(["--yolo", "do it"]);
  const pid = await pidIn(box);
  child.kill(signal);
  expect((await done).exit).toBe(130);
  await until(() => !isRunning(pid));
  expect(box.journal().find(({ message }) => message?.role === "tool").message.text).toContain(signal);
});

test("endless output stays within fixed caps, in the foreground and in a job", async () => {
  const box = new Box();
  const flood = "yes | head -c 300000000";
  box.model.reply(bash(flood), bash(`sleep 0.5; ${flood}`, { background: true }), onJob({ wait_ms: 50_000 }));
  // Not the child's maxRSS, which starts from this process's own.
  box.model.reply(bash("awk '/VmHWM/ { print $2 }' /proc/$PPID/status 2>/dev/null || ps -o rss= -p $PPID"));
  await box.sui(["--yolo", "do it"]);
  const [foreground = "", , job = "", peakKiB = ""] = box.model.last.results;
  for (const result of [foreground, job]) {
    expect(result.length).toBeLessThanOrEqual(24_000);
    expect(result).toContain("bytes cut");
  }
  expect(statSync(box.journalFile()).size).toBeLessThan(5 << 20);
  expect(Number.parseInt(peakKiB, 10)).toBeLessThan(200 << 10);
});

test("what was cut can be read back whole, after a restart", async () => {
  const box = new Box();
  const command = "seq -f 'é%g' 9000";
  const { results } = await box.tools([run(command)]);
  const id = /out-\w+/.exec(results[0]!)![0];
  box.model.otherwise = ({ results }) => {
    const last = results.at(-1)!;
    return last.endsWith("end]")
      ? "Done."
      : call("read_tool_output", { id, offset: Number(/next_offset (\d+)/.exec(last)?.[1] ?? 0) });
  };
  await box.sui(["--resume", "latest", "read it"]);
  const pages = box.model.last.results.slice(1).map((page) => page.replace(/\n\[bytes .*\]$/, ""));
  expect(pages.join("")).toBe(`${box.sh(command)}[exit 0]`);
});

test("a job can be read and stopped", async () => {
  const box = new Box();
  box.model.reply(
    bash(`until [ -e go ]; do sleep 0.05; done; echo serving; ${SLEEPER}`, { background: true }),
    async (sent) => {
      box.write("go", "");
      await pidIn(box);
      return onJob({ wait_ms: 100 })(sent);
    },
    onJob({ stop: true }),
    async () => `running: ${isRunning(await pidIn(box))}`,
  );
  expect((await box.sui(["--yolo", "do it"])).stdout).toBe("running: false\n");
  expect(box.model.last.results.join("|")).toMatch(
    /Running as job-\w+\]\|serving\n\[job-\w+ is running\]\|.*was stopped\]$/s,
  );
});

test("a command longer than the kernel's limit on one argument runs", async () => {
  const box = new Box();
  const text = "é😀 'x' $y\n".repeat(20_000);
  await box.tools([run(`cat > f <<'END'\n${text}END`)]);
  expect(box.read("f")).toBe(text);
});

test.skipIf(lacks("prlimit"))("when descriptors run out, each tool names the cure and the chat goes on", async () => {
  const box = new Box({ files: { "a.txt": "here" } });
  const limit = (files: number) => box.sh(`prlimit --pid ${child.pid} --nofile=${files}:`);
  const raised = Promise.withResolvers();
  const calls: Call[] = [
    ["bash", { command: "echo ran" }],
    ["read_file", { path: "a.txt" }],
  ];
  box.model.reply(
    bash("true"),
    () => {
      limit(3);
      return { calls };
    },
    async () => {
      await raised.promise;
      return { calls };
    },
  );
  const { child, done } = box.start(["--yolo", "do it"]);
  await until(() => box.model.last && box.journal().some(({ message }) => message?.name === "read_file"));
  raised.resolve(limit(256));
  expect((await done).exit).toBe(0);
  const [, command, read, ...later] = box.model.last.results;
  expect(read).toContain("Raise `ulimit -n`");
  expect(command).toMatch(/^ran|Raise `ulimit -n`/);
  expect(later).toEqual(["ran\n[exit 0]", "1\there"]);
});
