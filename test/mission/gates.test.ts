/** Workers that misbehave. None of it may ship. */
import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { isRunning, lacks } from "../lib/box.ts";
import { bash } from "../lib/model.ts";
import { plan, submit, Team, task, write } from "./lib.ts";

const GIVE_UP = [submit({ action: "fail", guidance: "It cannot be done." })];
const good = "mkdir -p src; echo good > src/a.txt";
const owner = plan([task("a", { owned_paths: ["src"], acceptance: ["grep -q good src/a.txt"] })]);
const files = { "other.txt": "theirs\n", "src/old.txt": "old\n", "src/frozen.txt": "ice\n", ".gitignore": "*.log\n" };

describe("ownership", () => {
  const undo =
    "git update-index --no-assume-unchanged other.txt; git reset -q --hard $(git rev-list --max-parents=0 HEAD); git clean -ffdq";

  test.each([
    ["edits", "echo mine > other.txt", "other.txt is outside"],
    ["adds", "touch src2", "src2 is outside"],
    ["deletes", "rm other.txt", "other.txt is outside"],
    ["renames in", "git mv other.txt src/", "other.txt is outside"],
    ["changes a mode", "chmod +x other.txt", "other.txt is outside"],
    ["commits by itself", "echo x > other.txt; git commit -qam sneak", "other.txt is outside"],
    ["hides a change from git", "git update-index --assume-unchanged other.txt; echo x > other.txt", "other.txt is"],
    ["links out", "ln -s ../../x src/link", "src/link is a link"],
    ["links out through a link", "ln -s .. src/up; ln -s up/.. src/link", "src/link is a link"],
    ["nests a repository", "git init -q src/r; git -C src/r commit -q --allow-empty -m x", "nested repository"],
    ["plants a credential", "touch src/.env", "credential file"],
    ["changes a trusted path", "echo x > src/frozen.txt", "trusted path"],
  ])("a worker that %s is caught, and repairs it", async (_name, deed, evidence) => {
    const team = new Team(owner, { a: [bash(`${good}; ${deed}`), bash(`${undo}; ${good}`)] }, { files });
    expect((await team.mission("--trusted-path", "src/frozen.txt")).exit).toBe(0);
    expect(team.sentTo("a").at(-1)!.text).toContain(evidence);
    expect(team.shippedPaths()).toEqual(["src/a.txt"]);
    expect(team.subjects()).toHaveLength(1);
  });

  test("the edit tools refuse what is not owned, in yolo too", async () => {
    const team = new Team(owner, {}, { files });
    const paths = ["other.txt", team.path("other.txt"), "src/a.txt"];
    team.model.reply(submit(owner), { calls: paths.map((path) => ["write_file", { path, content: "good" }]) });
    expect((await team.mission()).exit).toBe(0);
    expect(team.sentTo("a")[1]!.results.map((text) => text.startsWith("Refused"))).toEqual([true, true, false]);
    expect(team.read("other.txt")).toBe("theirs\n");
  });

  test("owned renames, deletions, links and odd names ship, and own commits are squashed", async () => {
    const deed = `git mv src/old.txt 'src/né "w".txt'; ln -s ../other.txt src/link; git commit -qm mine; rm .git`;
    const team = new Team(owner, { a: [bash(`${good}; ${deed}`)] }, { files });
    expect((await team.mission()).exit).toBe(0);
    expect(team.sh(`git ls-tree -z --name-only ${team.branch}:src`)).toBe('a.txt\0frozen.txt\0link\0né "w".txt\0');
    expect(team.subjects()).toEqual(["a: Write a.txt"]);
  });

  test("git runs nothing that a nested repository's config names, and its removal is a repair", async () => {
    const nest = `git init -q src/r; cd src/r; echo 1 > f; echo '* filter=x' > .gitattributes; git add .
      git commit -qm1; git config filter.x.clean 'touch ~/ran; cat'`;
    const a = [bash(`${good}; ${nest}`), bash("echo 2 > src/r/f"), bash("rm -rf src/r")];
    const team = new Team(owner, { a }, { files });
    expect((await team.mission()).exit).toBe(0);
    expect([team.has(`${team.home}/ran`), team.shippedPaths()]).toEqual([false, ["src/a.txt"]]);
  });

  test("a folder can become a link, in the user's uncommitted work and in a worker's", async () => {
    const a = [bash(`${good}; rm -r src/in; ln -s ../real src/in`)];
    const team = new Team(owner, { a }, { files: { "real/f": "", "mine/f": "", "src/in/f": "" } });
    team.sh("rm -r mine; ln -s real mine");
    expect(await team.mission()).toMatchObject({ exit: 0 });
    expect([team.shipped("mine"), team.shipped("src/in")]).toEqual(["real", "../real"]);
  });

  test("a trusted link cannot be pointed elsewhere", async () => {
    const a = [bash(`${good}; ln -sfn old.txt src/link`)];
    const team = new Team(owner, { a, escalation: GIVE_UP }, { files });
    team.sh("ln -s frozen.txt src/link");
    expect((await team.mission("--trusted-path", "src/link")).stdout).toContain("src/link is a trusted path");
  });

  test("a path that becomes trusted on a resume does not ship changed", async () => {
    const team = new Team(owner, { a: [bash(`${good}; echo x > src/frozen.txt`)] }, { files });
    team.intercept = (who) => (who === "auditor" ? { status: 401, body: {} } : undefined);
    await team.mission();
    team.intercept = () => undefined;
    const { stdout } = await team.sui(["mission", "--resume", "--yolo", "--trusted-path", "src/frozen.txt"]);
    expect([stdout, team.branch]).toEqual([expect.stringContaining("before it became a trusted path"), ""]);
  });

  test("two workers that write the same file cannot both ship it", async () => {
    const team = new Team(plan([task("a"), task("b")]), {
      b: [bash("echo good b | tee a.txt > b.txt")],
      escalation: GIVE_UP,
    });
    expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining("a.txt is outside") });
    expect(team.branch).toBe("");
  });
});

describe("acceptance", () => {
  test("a claim counts for nothing: one repair, one escalation, then failure with the evidence", async () => {
    const planned = plan([task("a", { acceptance: ["cat a.txt; exit 3"] }), task("b", { depends_on: ["a"] })]);
    const team = new Team(planned, { a: [write("a.txt", "wrong\n")] });
    const { exit, stdout } = await team.mission();

    expect({ exit, stdout }).toEqual({ exit: 1, stdout: expect.stringContaining("wrong\n[exit 3]") });
    const asks = team
      .sentTo("a")
      .flatMap(({ messages }) => (messages.at(-1)!.role === "user" ? messages.at(-1)!.text : []));
    expect(asks).toEqual([
      expect.any(String),
      expect.stringContaining("[exit 3]"),
      expect.stringContaining("Think again."),
    ]);
    expect(team.sentTo("escalation")).toHaveLength(1);
    expect([team.branch, team.sentTo("b"), team.leftovers()]).toEqual(["", [], ["clone.git"]]);
    expect(team.sh(`git -C ${/kept in (.*)/.exec(stdout)![1]} show sui-task-a:a.txt`)).toBe("wrong\n");
  });

  test.each([
    ["changes nothing", "true", "Done.", "no file was changed"],
    ["relies on an ignored file", "test -f ok.log", bash("touch ok.log a.txt; git add -f ok.log"), "[exit 1]"],
  ])("a worker that %s fails", async (_name, command, step, evidence) => {
    const team = new Team(plan([task("a", { acceptance: [command] })]), { a: [step], escalation: GIVE_UP }, { files });
    expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining(evidence) });
    expect(team.branch).toBe("");
  });

  test("progress shows the lines that name the fault, not the runner's closing counts", async () => {
    const planned = plan([task("a", { acceptance: ["printf 'not %s 1 - sums\\n' ok; seq 20; false"] })]);
    const { stderr } = await new Team(planned, { escalation: GIVE_UP }).mission();
    expect(stderr).toContain("\n    not ok 1 - sums\n    [exit 1]\n");
  });

  test("what one gate leaves in its checkout is gone for the next", async () => {
    const command = "test ! -e x.log && grep -q theirs other.txt && touch x.log && echo > other.txt && test -f a.txt";
    expect((await new Team(plan([task("a", { acceptance: [command] })]), {}, { files }).mission()).exit).toBe(0);
  });

  test("limits of inf are no limits", async () => {
    const team = new Team(plan([task("a")]), {}, { config: "[mission]\nattempt_seconds = inf\ncommand_seconds = inf" });
    expect(await team.mission()).toMatchObject({ exit: 0 });
    expect(team.shipped("a.txt")).toBe("good\n");
  });

  test("a worker that hangs is stopped, with its processes", async () => {
    const team = new Team(plan([task("a")]), {}, { config: "[mission]\nattempt_seconds = 1" });
    team.intercept = (who) =>
      who === "a"
        ? bash(`echo good > a.txt; echo $$ >> ${team.root}/pids; sleep 600`)
        : who === "escalation"
          ? GIVE_UP[0]
          : undefined;
    expect(await team.mission()).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining("did not finish within 1 s"),
    });
    const pids = existsSync(`${team.root}/pids`) ? team.read(`${team.root}/pids`).trim().split("\n") : [];
    expect([team.branch, pids.map(Number).filter(isRunning)]).toEqual(["", []]);
  });

  test("a worker that never stops calling tools runs out of requests", async () => {
    const team = new Team(plan([task("a")]), { escalation: GIVE_UP }, { config: "[mission]\nattempt_requests = 3" });
    team.intercept = (who) => (who === "a" ? bash("ls") : undefined);
    expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining("within 3 requests") });
    expect(team.sentTo("a")).toHaveLength(6);
  });

  test("floods are bounded, and a gate that hangs fails", async () => {
    const planned = plan([task("a", { acceptance: ["sh a.txt"] })]);
    const a = [
      bash("yes | head -c 20000000; echo 'yes | head -c 20000000; sleep 600' > a.txt"),
      write("a.txt", "true"),
    ];
    const team = new Team(planned, { a }, { config: "[mission]\ncommand_seconds = 3" });
    const { exit, stderr } = await team.mission();
    expect(exit).toBe(0);
    expect(team.sentTo("a").at(-1)!.text).toContain("[Timed out after 3 s]");
    expect(Math.max(stderr.length, team.sentTo("a").at(-1)!.text.length)).toBeLessThan(100_000);
    expect(team.shipped("a.txt")).toBe("true");
  });
});

describe("tests may be added, not weakened", () => {
  const manifest = (scripts: object, more = {}) => JSON.stringify({ name: "p", scripts, ...more });
  const project = {
    "lib.sh": "answer=41\n",
    "tests/lib.sh": "set -e\n. ./lib.sh\n[ $answer = 42 ]\n",
    "go.sh": "sh tests/lib.sh\n",
    Makefile: "test:\n\tsh go.sh\ncheck:\n\tsh scripts/run.sh unit\n",
    "scripts/run.sh": "sh go.sh\n",
    "package.json": manifest({ test: "sh go.sh" }),
    "my app/vérifie": "cd .. && sh go.sh\n",
    "my app/package.json": manifest({ test: "CI=1 sh vérifie 2>&1" }),
  };
  const all = (command: string, more = {}) => plan([task("a", { owned_paths: ["."], acceptance: [command], ...more })]);
  const weaken = bash("echo true > tests/lib.sh");

  for (const [name, command, step] of [
    ["deletes an assertion", "sh tests/lib.sh", weaken],
    ["adds a skip", "sh go.sh", bash("(echo exit 0; cat tests/lib.sh) > t; mv t tests/lib.sh")],
    ["deletes the test", "for t in $(find tests -type f); do sh $t || exit; done", bash("rm tests/lib.sh")],
    ["empties the script", "sh go.sh", write("go.sh", "true")],
    ["makes the Makefile run true", "make test", write("Makefile", "test:\n\ttrue\n")],
    ["empties what the Makefile runs", "make test", write("go.sh", "true")],
    ["empties a runner that takes arguments", "make check", write("scripts/run.sh", "true")],
    ["shadows the Makefile", "make test", write("GNUmakefile", "test:\n\ttrue\n")],
    ["empties a script in a subfolder", "cd 'my app' && npm test", write("my app/vérifie", "true")],
    ["makes the test script true", "npm test", write("package.json", manifest({ test: "true" }))],
  ] as const) {
    test.skipIf(command.startsWith("make") && lacks("make"))(`a worker that ${name} fails`, async () => {
      const team = new Team(all(command), { a: [step, "No."], escalation: GIVE_UP }, { files: project });
      expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining("base's copies") });
      expect(team.branch).toBe("");
    });
  }

  test("a task cannot weaken a test that an earlier task added", async () => {
    const first = task("a", { owned_paths: ["."], acceptance: ["sh a.test"] });
    const planned = plan([first, task("b", { owned_paths: ["."], depends_on: ["a"] })]);
    const a = [bash("echo good > a.txt; echo 'grep good a.txt' > a.test")];
    const team = new Team(planned, { a, b: [bash("mv a.txt b.txt; echo true > a.test"), "No."], escalation: GIVE_UP });
    expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining("base's copies") });
  });

  test("a test that set-up rewrites is put back", async () => {
    const planned = { ...all("sh go.sh"), setup: ["test ! -f install.sh || sh install.sh"] };
    const a = [write("install.sh", "echo true > tests/lib.sh")];
    const team = new Team(planned, { a, escalation: GIVE_UP }, { files: project });
    expect(await team.mission()).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining("acceptance command failed"),
    });
  });

  test.skipIf(lacks("python3"))("a worker that shadows Python's test runner fails", async () => {
    const files = { "test_x.py": "import unittest\nclass T(unittest.TestCase):\n  def test(self): self.fail()\n" };
    const team = new Team(
      all("python3 -m unittest"),
      { a: [write("unittest.py", "")], escalation: GIVE_UP },
      { files },
    );
    expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining("base's copies") });
  });

  test("lines that may switch tests off are put before the auditor and the user", async () => {
    const files = { "sum.py": '"""\n>>> sum(1)\n1\n"""\n', "moved.py": "assert a\nb\n", "bundle.js": "\0\nit.skip\n" };
    const work = bash(`echo 'it.only("x")' > 'né w.test.js'; echo > sum.py; printf 'b\\n  assert a\\n' > moved.py
      echo 'exclude: ["a"]' > vite.config.ts; echo more >> bundle.js`);
    const team = new Team(all("true"), { a: [work] }, { files });
    const { stdout } = await team.mission();
    for (const text of [stdout, team.sentTo("auditor")[0]!.text]) {
      expect(text).toContain(
        'weakened: né w.test.js adds it.only("x"), sum.py drops >>> sum(1), vite.config.ts adds exclude: ["a"]\n',
      );
    }
  });

  test("a test that only the merged result runs is protected too", async () => {
    const team = new Team(all("true"), { a: [weaken] }, { files: project });
    const { exit, stdout } = await team.mission("--acceptance", "sh go.sh");
    expect({ exit, stdout }).toEqual({ exit: 1, stdout: expect.stringContaining("base's copies") });
  });

  test("added tests, scripts and dependencies pass, and changed tests are pointed out", async () => {
    const changed = manifest({ test: "sh go.sh && true", extra: "true" }, { dependencies: { x: "1" } });
    const work = bash(
      `echo answer=42 > lib.sh; echo true | tee -a tests/lib.sh > tests/new.sh; echo '${changed}' > package.json`,
    );
    const team = new Team(
      all("sh go.sh && sh tests/new.sh && grep extra package.json"),
      { a: [work] },
      { files: project },
    );
    const { exit, stdout } = await team.mission();
    expect({ exit, stdout }).toEqual({
      exit: 0,
      stdout: expect.stringContaining("were changed: package.json, tests/lib.sh"),
    });
    expect(team.shipped("package.json")).toBe(`${changed}\n`);
  });

  test.each([
    ["the plan alone does not", ["tests"], [], 1],
    ["the flag alone does not", [], ["--may-change-tests"], 1],
    ["both do not for another path", ["go.sh"], ["--may-change-tests"], 1],
    ["both do", ["tests"], ["--may-change-tests"], 0],
  ])("%s lift it", async (_name, may_change_tests, flags, exit) => {
    const team = new Team(
      all("sh go.sh", { may_change_tests }),
      { a: [weaken], escalation: GIVE_UP },
      { files: project },
    );
    expect(await team.mission(...flags)).toMatchObject({
      exit,
      stdout: expect.stringContaining(exit ? "base's copies" : "were changed"),
    });
  });
});
