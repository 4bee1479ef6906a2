import { expect, test } from "bun:test";
import { Box, isRunning, until } from "../lib/box.ts";
import { bash, type Call } from "../lib/model.ts";

const run = (command: string, more = {}): Call => ["bash", { command, ...more }];
const childrenOf = (box: Box, pid: number) => box.sh(`pgrep -P ${pid}`).trim().split("\n").map(Number);

test("a command means what it means to `bash -c`, and leaves nothing to the next", async () => {
  const commands = [
    "x=1; cd /; umask 077; set -o pipefail; echo done",
    'echo "[$x] $PWD $0 $#"; umask; false | true',
    "  printf '%s|' 'a  b' \\\n\t\"c\\\\d\" $'e\\tf' \\",
    "cat <<'END'\n  $kept \\n\nEND\necho $LINENO",
    "set -e; false; echo not reached",
    "shopt -s extglob\necho @(none)",
    "read line; echo $? $line",
    "trap 'echo bye' EXIT; exit 7",
    "echo é",
    `echo ${"long ".repeat(500)}`,
  ];
  const box = new Box();
  const { results } = await box.tools(commands.map((command) => run(command)));
  const expected = commands.map((command) => {
    const { stdout, exitCode } = Bun.spawnSync(["bash", "-c", command, "bash"], { cwd: box.cwd, env: box.env });
    return `${`${stdout}`.replace(/\n$/, "")}\n[exit ${exitCode}]`.replace(/^\n/, "");
  });
  expect(results.map((result) => result.replace(/\n\[Withheld.*/, ""))).toEqual(expected);
});

test("a command runs in a workspace that was replaced since the last one", async () => {
  const box = new Box();
  box.model.reply(bash("true"), () => {
    box.sh("cd ..; mv project old; mkdir project; touch project/new");
    return bash("ls");
  });
  await box.sui(["--yolo", "do it"]);
  expect(box.model.last.results[1]).toBe("new\n[exit 0]");
});

test("BASH_ENV is read when the command starts", async () => {
  const box = new Box({ files: { rc: "A=old" } });
  const calls = [run("sleep 0.1; echo A=new > rc"), run("echo $A")];
  const { results } = await box.tools(calls, ["--yolo"], { env: { BASH_ENV: box.path("rc") } });
  expect(results[1]).toBe("new\n[exit 0]");
});

test("the waiting shell may be killed, and ends with sui", async () => {
  const box = new Box();
  let left: number[] = [];
  const waiting = () => Number(box.sh(`pgrep -P ${child.pid} -f REPLY`));
  box.model.reply(
    bash("true"),
    async () => {
      const pid = waiting();
      process.kill(pid, "SIGKILL");
      await until(() => !childrenOf(box, child.pid).includes(pid));
      return bash("echo ran");
    },
    () => {
      left = childrenOf(box, child.pid);
      child.kill("SIGKILL");
      return "Done.";
    },
  );
  const { child, done } = box.start(["--yolo", "do it"]);
  await done;
  expect(box.model.last.results[1]).toBe("ran\n[exit 0]");
  expect(left).toHaveLength(2);
  await until(() => !left.some(isRunning));
});

test("a program that is stopped has a moment to tidy up, although its shell is gone", async () => {
  const box = new Box({ files: { tidy: "trap 'echo > tidied; exit' TERM; echo > ready; while :; do :; done" } });
  box.model.reply(bash("sh tidy; true"));
  const { child, done } = box.start(["--yolo", "do it"]);
  await until(() => box.has("ready"));
  child.kill("SIGINT");
  await done;
  expect(box.has("tidied")).toBe(true);
});

test.each(["sh tidy; true", "sh tidy; true é"])("a shell that is stopped outlasts its program: %s", async (command) => {
  const tidy = "trap 'sleep 0.05; ps -o ppid= -p $$ > after; exit' TERM; echo $PPID > ready; while :; do :; done";
  const box = new Box({ files: { tidy } });
  box.model.reply(bash(command));
  const { child, done } = box.start(["--yolo", "do it"]);
  await until(() => box.has("ready") && box.read("ready"));
  child.kill("SIGINT");
  await done;
  expect(Number(box.read("after"))).toBe(Number(box.read("ready")));
});
