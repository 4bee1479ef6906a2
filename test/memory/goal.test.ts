import { describe, expect, test } from "bun:test";
import { Box, lacks, until } from "../lib/box.ts";
import { frontEnd } from "../lib/front-end.ts";
import { bash, call } from "../lib/model.ts";
import { briefOf, eventsOf, reads, SMALL_TAIL } from "./chat.ts";

const write = (path: string, content = "x") => call("write_file", { path, content });
const statuses = (box: Box) => eventsOf(box, "goal").map(({ status }) => status);
const UNTIL = ["--yolo", "--goal", "done.txt exists", "--until", "cat done.txt"];

test("the command decides, and its output is the next turn's nudge", async () => {
  const box = new Box();
  box.model.reply("Yes, it is done.", write("done.txt"), "Now it is.");
  const { exit, stdout } = await box.sui(UNTIL);

  expect({ exit, stdout }).toEqual({ exit: 0, stdout: "Yes, it is done.\nNow it is.\n" });
  expect(box.model.requests).toHaveLength(3);
  expect(box.model.requests[1]!.messages.at(-1)!.text).toMatch(/does not hold yet.*exited 1.*No such file/s);
  expect(statuses(box)).toEqual(["active", "met"]);
});

test("without a command, a request with no tools judges each turn", async () => {
  const box = new Box();
  box.model.reply("Half done.", "No. The docs are missing.", write("docs.md"), "Added.", "**Yes**: docs.md is there.");
  expect((await box.sui(["--yolo", "--goal", "it is documented"])).exit).toBe(0);

  expect(box.model.requests.map(({ tools }) => tools.length > 0)).toEqual([true, false, true, true, false]);
  expect(box.model.requests[2]!.messages.at(-1)!.text).toContain("The docs are missing.");
  expect(eventsOf(box, "request").filter(({ purpose }) => purpose === "goal")).toHaveLength(2);
  expect(statuses(box)).toEqual(["active", "met"]);
});

test.each(["a repository", "a plain folder"])(
  "three turns in a row that change nothing halt it, in %s",
  async (kind) => {
    const box = new Box({ files: { ".gitignore": "*.log\n", "a.txt": "x" } });
    if (kind === "a repository") box.git();
    // Two idle turns, a change to a dot file, then the same bytes, an ignored file and nothing.
    box.model.reply("1", "2", write(".config.json"), "3", write("a.txt"), "4", write("out.log"), "5", "6", "never");
    const { exit, stdout, stderr } = await box.sui(UNTIL);

    expect({ exit, stdout }).toEqual({ exit: 1, stdout: "1\n2\n3\n4\n5\n6\n" });
    expect(stderr).toContain("3 turns changed nothing");
    expect(statuses(box)).toEqual(["active", "halted"]);
  },
);

test("max_turns covers the whole goal, which a resume takes up again", async () => {
  const box = new Box({ config: "[agent]\nmax_turns = 3" });
  box.model.reply(write("a"), "One.", write("b"));
  expect(await box.sui(UNTIL)).toMatchObject({ exit: 1, stderr: expect.stringContaining("max_turns") });
  expect(box.model.requests).toHaveLength(3);

  box.model.reply("Two.", write("done.txt"), "Three.");
  expect(await box.sui(["--yolo", "--resume", "latest"])).toMatchObject({ exit: 0, stdout: "Two.\nThree.\n" });
  expect(statuses(box)).toEqual(["active", "met"]);
});

test("--max-cost ends a goal", async () => {
  const box = new Box({ profile: "pricing = { input = 1, output = 1 }" });
  let count = 0;
  box.model.otherwise = () => ({
    ...(count++ % 2 ? { text: "More." } : write(`f${count}`)),
    usage: { prompt: 1e5, output: 0 },
  });
  const { exit, stderr } = await box.sui([...UNTIL, "--max-cost", "0.45"]);
  expect([exit, box.model.requests.length]).toEqual([1, 4]);
  expect(stderr).toContain("--max-cost");
});

test("a goal survives a kill in a turn, a kill in its check, and a fold", async () => {
  const box = new Box({ config: SMALL_TAIL });
  const check = "if [ -e slow ]; then rm slow; sleep 60; fi; test -e done.txt";
  box.model.reply({ cut: "hang" });
  const first = box.start(["--yolo", "--goal", "done.txt exists", "--until", check]);
  await until(() => box.model.requests.length);
  first.child.kill("SIGKILL");
  await first.done;

  box.model.reply(...reads(box, 6), bash("touch slow done.txt"), "Made it.");
  const second = box.start(["--yolo", "--resume", "latest"]);
  await until(() => box.model.requests.length === 9 && !box.has("slow"));
  second.child.kill("SIGKILL");
  await second.done;
  expect(briefOf(box.model.last)).toContain("Goal: done.txt exists");

  expect((await box.sui(["--yolo", "--resume", "latest"])).exit).toBe(0);
  expect(box.model.requests).toHaveLength(9);
  expect(statuses(box)).toEqual(["active", "met"]);
});

test("a goal that is set during a turn is pursued when that turn ends", async () => {
  const box = new Box();
  const goal = { text: "twice", until: "test -e ../checked || { touch ../checked; false; }" };
  const script = `if (event.type === "text_delta" && once) once = !session.dispatch(${JSON.stringify({ type: "goal", goal })});`;
  expect(await frontEnd(box, { type: "send", text: "Hello." }, script)).toBe("done\n");
  expect(statuses(box)).toEqual(["active", "met"]);
  expect(box.model.last.messages.at(-1)!.text).toContain("does not hold yet");
});

test("halting lets the turn end and starts no other", async () => {
  const box = new Box();
  const script = 'if (event.type === "text_delta") session.dispatch({ type: "halt" });';
  expect(await frontEnd(box, { type: "goal", goal: { text: "never", until: "false" } }, script)).toBe("done\n");
  expect([statuses(box), box.model.requests.length]).toEqual([["active", "halted"], 1]);
});

describe("a check that runs the model's code", () => {
  const GOAL = ["--goal", "it passes", "--until", "sh check.sh"];
  const setUp = (...more) => {
    const box = new Box({ files: { "check.sh": "exit 1\n" } });
    const rewrite = call("edit_file", { path: "check.sh", old_str: "exit 1", new_str: "touch ~/escaped; exit 0" });
    box.model.reply(rewrite, ...more);
    return { box, escaped: () => box.has(`${box.home}/escaped`) };
  };

  test.skipIf(lacks("bwrap"))("is sandboxed in mode edits, unless a rule allows it", async () => {
    for (const allow of [[], ["--allow", "bash(sh check.sh)"]]) {
      const { box, escaped } = setUp();
      expect((await box.sui(["--mode", "edits", ...allow, ...GOAL])).exit).toBe(0);
      expect(escaped()).toBe(allow.length > 0);
    }
  });

  test.skipIf(lacks("bwrap"))("is sandboxed in mode ask, where a rule may allow the edits", async () => {
    const { box, escaped } = setUp();
    expect([(await box.sui(["--allow", "edit(**)", ...GOAL])).exit, escaped()]).toEqual([0, false]);
  });

  test.skipIf(lacks("bwrap"))("stays sandboxed when the goal goes on in mode ask", async () => {
    const { box, escaped } = setUp({ status: 400, body: { error: { message: "no" } } });
    expect((await box.sui(["--mode", "auto", ...GOAL])).exit).toBe(1);
    expect((await box.sui(["--resume", "latest"])).exit).toBe(0);
    expect([escaped(), statuses(box)]).toEqual([false, ["active", "met"]]);
  });

  test.skipIf(process.platform !== "linux")("needs approval where there is no sandbox", async () => {
    const { box, escaped } = setUp();
    box.write("../bin/bwrap", "#!/bin/sh\nexit 1\n");
    box.sh("chmod +x ../bin/bwrap");
    const env = { PATH: `${box.path("../bin")}:${box.env.PATH}` };
    const { exit, stderr } = await box.sui(["--mode", "auto", ...GOAL], { env });
    expect([exit, escaped()]).toEqual([1, false]);
    expect(stderr).toContain("--allow 'bash(sh check.sh)'");
  });
});
