import { describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { BINARY, KEY, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { bash, call } from "../lib/model.ts";
import { Terminal } from "../lib/terminal.ts";
import { WIRES } from "../lib/wires.ts";
import { JOIN, PASS, plan, submit, Team, THREE, task, write } from "./lib.ts";

const commandOf = (summary: string, label: string) => new RegExp(`^${label}: +(.*)$`, "m").exec(summary)![1]!;
const PRICED = "pricing = { input = 1, output = 1 }";

test.each([...WIRES])("three tasks with a dependency land on a branch, one commit each (%s)", async (wire) => {
  const team = new Team(THREE, JOIN, { wire });
  team.sh("echo x >> README.md; git stash -q; git tag v1");
  const before = team.untouched();
  const { exit, stdout, stderr } = await team.mission();

  expect({ exit, stdout }).toMatchObject({ exit: 0, stdout: expect.stringContaining(team.branch) });
  expect(stderr).toContain("accept: $ grep -q good a.txt");
  expect(team.subjects()).toEqual(["a: Write a.txt", "b: Write b.txt", "c: Write c.txt"]);
  expect(team.shipped("c.txt")).toBe("good\ngood\n");
  expect(team.untouched()).toBe(before);
  expect(team.leftovers()).toEqual([]);
  expect(team.sentTo("auditor")[0]!.text).toContain("+++ b/c.txt");
  expect(team.sh(commandOf(stdout, "Review"))).toContain("+good");
  team.sh(`${commandOf(stdout, "Merge")}; git fsck --no-dangling`);
  expect(team.read("c.txt")).toBe("good\ngood\n");
});

test("each role uses its profile, and workers share their prefix", async () => {
  const team = new Team(THREE, JOIN);
  const profile = (name: string) => `[profiles.${name}]\nbase_url = "${team.model.url}"\nmodel = "${name}-model"\n`;
  team.configure({ config: `${["cheap", "judge"].map(profile).join("")}[roles]\nworker = "cheap"` });
  symlinkSync(BINARY, join(team.root, "sui-mission"));
  const { exit, events } = await team.sui(["--yolo", "--json", "--auditor-profile", "judge", "--task", "Do it."], {
    command: [join(team.root, "sui-mission")],
  });

  expect(exit).toBe(0);
  expect(events.at(-1)).toMatchObject({ type: "mission_end", status: "done" });
  const models = ["orchestrator", "a", "auditor"].map((who) => team.sentTo(who)[0]!.body.model);
  expect(models).toEqual(["test-model", "cheap-model", "judge-model"]);
  const [a, b] = ["a", "b"].map((who) => team.sentTo(who)[0]!.raw.split("Workspace: ")[0]);
  expect(a).toContain("</mission>");
  expect(a).toBe(b);
});

test("one task costs two checkouts: the worker's, and one that the readers and gates share", async () => {
  const team = new Team(plan([task("a", { acceptance: ["pwd >> ~/places; test -f a.txt"] })]));
  expect((await team.mission()).exit).toBe(0);
  const places = team.model.requests.map(({ text }) => /Workspace: (.*)/.exec(text)![1]);
  expect(new Set([...places, ...team.read(join(team.home, "places")).trim().split("\n")]).size).toBe(2);
});

test("no more than --workers run at once", async () => {
  const team = new Team(plan(["a", "b", "c", "d"].map((id) => task(id))));
  const both = Promise.withResolvers<undefined>();
  team.intercept = (who) => {
    if (team.sentTo("a").length && team.sentTo("b").length) both.resolve(undefined);
    return who === "a" || who === "b" ? both.promise : undefined;
  };
  expect((await team.mission("--workers", "2")).exit).toBe(0);
  let [now, most] = [0, 0];
  for (const { status } of team.journal().filter(({ type }) => type === "mission_task")) {
    now += status === "working" ? 1 : status === "accepted" ? -1 : 0;
    most = Math.max(most, now);
  }
  expect(most).toBe(2);
});

test("one worker's rate limit holds back the others", async () => {
  const team = new Team(plan([task("a"), task("b")]));
  const mission = team.start(["mission", "--yolo", "--task", "Do it.", "--json"]);
  const refused = () => team.journal().find(({ type, error }) => type === "request" && error);
  let [refusedAt, nextAt] = [0, 0];
  team.intercept = async (who) => {
    if (who === "a" && !refusedAt) {
      await until(() => team.sentTo("b").length);
      refusedAt = Date.now();
      return { status: 429, headers: { "retry-after": "1" } };
    }
    if (who === "b" && team.sentTo("b").length === 1) await until(refused);
    else if (who === "b") nextAt = Date.now();
    return undefined;
  };
  expect((await mission.done).exit).toBe(0);
  expect(nextAt).toBeGreaterThanOrEqual(refusedAt + 990);
});

describe("the user's checkout", () => {
  test("uncommitted work is a labelled first commit, less credentials, and the result applies on top", async () => {
    const planned = plan([task("a", { owned_paths: ["main.js"], acceptance: ["grep -q 'lib good' main.js"] })]);
    const files = { "main.js": "old\n", "gone.txt": "x", "sub/keep": "" };
    const team = new Team(planned, { a: [bash("ls -A; echo $(cat 'lib é.js') good >> main.js")] }, { files });
    team.sh("echo staged > main.js; git add main.js; echo more >> main.js; echo lib > 'lib é.js'; rm gone.txt");
    team.write(".env", "PASSWORD=hunter2hunter2\n");
    const before = team.untouched();
    const { exit, stdout, stderr } = await team.sui(["mission", "--yolo", "Do it."], { cwd: team.path("sub") });

    expect(exit).toBe(0);
    expect(stderr).toContain("Uncommitted work, as the first commit: gone.txt, lib é.js, main.js");
    expect(stderr).toMatch(/left out.*\.env/);
    expect(stdout).toContain("its first commit is your uncommitted work (gone.txt, lib é.js, main.js)");
    expect(team.sentTo("a").at(-1)!.results[0]).not.toContain(".env");
    expect(team.subjects()).toEqual(["Uncommitted work from before the mission", "a: Write a.txt"]);
    expect(team.shippedPaths()).not.toContain(".env");
    expect(team.untouched()).toBe(before);
    team.sh(`cd sub; ${commandOf(stdout, "Apply")}`);
    expect(team.read("main.js")).toBe("staged\nmore\nlib good\n");
  });

  test("another user's repository is named as such", async () => {
    const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };
    const { exit, stderr } = await new Team(THREE).sui(["mission", "--yolo", "Do it."], { env });
    expect({ exit, stderr }).toEqual({ exit: 2, stderr: expect.stringContaining("belongs to another user") });
  });

  test.each([
    ["no repository", "rm -rf .git", /needs a git repository/],
    ["no commits", "rm -rf .git; git init -q", /has no commits/],
    [
      "an unfinished merge",
      "git switch -qc x; echo 1 >f; git add f; git commit -qm1; git switch -q main; git merge -q --no-ff --no-commit x",
      /merge is unfinished/,
    ],
  ])("%s is refused before any request", async (_name, prepare, message) => {
    const team = new Team(THREE);
    team.sh(prepare);
    const { exit, stderr } = await team.mission();
    expect({ exit, stderr }).toEqual({ exit: 2, stderr: expect.stringMatching(message) });
    expect([team.model.requests, team.runs()]).toEqual([[], []]);
  });

  test.each([
    ["no git identity", "rm ~/.gitconfig", "sui"],
    [
      "a partial clone",
      "echo 2 > README.md; git commit -qam2; git config uploadpack.allowFilter true; cd ..; mv project o; git clone -q --filter=blob:none file://$PWD/o project",
      "Test",
    ],
    ["a detached HEAD", "git switch -q --detach; git commit -q --allow-empty -m x", "Test"],
    ["a linked worktree", "cd ..; mv project first; git -C first worktree add -q ../project", "Test"],
    [
      "a shallow clone",
      "git commit -q --allow-empty -m x; cd ..; mv project o; git clone -q --depth 1 file://$PWD/o project",
      "Test",
    ],
    [
      "hooks and signing",
      "git config --global commit.gpgsign true; printf 'exit 1' > .git/hooks/reference-transaction; chmod +x .git/hooks/*",
      "Test",
    ],
  ])("%s works", async (_name, prepare, author) => {
    const team = new Team(plan([task("a")]));
    team.sh(prepare);
    expect(await team.mission()).toMatchObject({ exit: 0 });
    expect(team.sh(`git log -1 --format=%an ${team.branch}`).trim()).toBe(author);
    expect(team.shippedPaths()).toEqual(["a.txt"]);
  });

  test("a worker's git commands cannot reach it, even from inside a git hook's environment", async () => {
    const meddle = "git branch evil; git tag -f v1; echo y > README.md; git stash; git remote -v; git push origin evil";
    const team = new Team(plan([task("a")]), { a: [bash(`${meddle}; echo good > a.txt`)] });
    const before = team.untouched();
    const env = { GIT_DIR: team.path(".git"), GIT_INDEX_FILE: team.path(".git/index") };
    expect((await team.sui(["mission", "--yolo", "Do it."], { env })).exit).toBe(0);
    expect(team.untouched()).toBe(before);
  });
});

describe("planning", () => {
  test("an unsound plan is refused with its reasons, and a sound one goes on", async () => {
    const bad = plan([
      task("a", { depends_on: ["b", "ghost"] }),
      task("b", { depends_on: ["a"], owned_paths: ["../out", "/etc/x", "README.md"] }),
      task("c", { acceptance: [], owned_paths: ["src/"] }),
      task("d", { owned_paths: ["./SRC/x.js"], acceptance: ["npm test 2>&1 | tail -5", "grep -c 'a | head' x"] }),
    ]);
    const banned = plan([task("a", { acceptance: ["true && touch x"] })]);
    const orchestrator = [submit(bad), submit(banned), write("a.txt", "x"), submit(plan([task("a")]))];
    const team = new Team({}, { orchestrator }, { config: '[approval]\ndeny = ["bash(touch *)"]' });
    expect((await team.mission("--trusted-path", "README.md")).exit).toBe(0);
    const [reasons, ban, edit] = team.sentTo("orchestrator").at(-1)!.results;
    for (const reason of ["cycle among: a, b", "unknown task ghost", "../out, which is outside", "/etc/x, which"]) {
      expect(reasons).toContain(reason);
    }
    for (const reason of ["c has no acceptance", "c and d could run together", "a trusted path"]) {
      expect(reasons).toContain(reason);
    }
    expect(reasons!.match(/.*could never fail/g)).toEqual([expect.stringContaining("`npm test 2>&1 | tail -5`")]);
    expect(ban).toContain("deny rule bash(touch *)");
    expect(edit).toStartWith("Refused");
  });

  test.each([
    ["keeps sending bad plans", submit({ tasks: [] }), 5],
    ["only talks", "Here is my plan.", 3],
  ])("an orchestrator that %s fails the mission", async (_name, step, requests) => {
    const team = new Team({}, { orchestrator: [step] });
    const { exit, stdout } = await team.mission();
    expect({ exit, stdout }).toEqual({ exit: 1, stdout: expect.stringContaining("no usable result") });
    expect(team.model.requests).toHaveLength(requests);
  });

  test.each([
    ["ask", "", /needs approval/],
    ["auto", "[approval]\nsandbox = false", /no sandbox/],
  ])("with nobody to approve, mode %s exits 2 before the first request", async (mode, config, message) => {
    const team = new Team(THREE, {}, { config });
    expect(await team.mission("--mode", mode)).toMatchObject({ exit: 2, stderr: expect.stringMatching(message) });
    expect([team.model.requests, team.runs()]).toEqual([[], []]);
  });

  test("the user sees the commands, can ask for another plan, and approves it", async () => {
    const first = plan([task("a", { acceptance: ["touch ~/ran"] })]);
    const team = new Team({}, { orchestrator: [submit(first), submit(plan([task("b")]))] });
    const terminal = new Terminal(team, ["mission", "--task", "Do it."], { rows: 60 });
    await terminal.see("accept: $ touch ~/ran");
    await terminal.see("No, and tell it why");
    terminal.type("\x1b[A\r");
    await terminal.see("What should it do instead?");
    terminal.type("Use b.\r");
    await terminal.see(/grep -q good b.txt[\s\S]*Yes, once/);
    expect(team.model.requests).toHaveLength(2);
    expect(team.model.last.text).toContain("Use b.");
    terminal.type("\x1b[B\r");
    expect(await terminal.child.exited).toBe(0);
    expect(team.shippedPaths()).toEqual(["b.txt"]);
    expect(team.has(join(team.home, "ran"))).toBe(false);
  });

  test("a plan that names the orchestrator's own checkout is refused, and no role is told to reply with a plan", async () => {
    const rooted = ({ text }) =>
      submit(plan([task("a", { acceptance: [`cd ${/Workspace: (.*)/.exec(text)![1]} && test -f a.txt`] })]));
    const team = new Team({}, { orchestrator: [rooted, submit(plan([task("a")]))] });
    expect((await team.mission()).exit).toBe(0);
    expect(team.sentTo("orchestrator")[1]!.results[0]).toContain("names your checkout");
    expect(team.model.requests.filter(({ text }) => text.includes("reply with a plan"))).toEqual([]);
  });

  test("plan mode stops at the plan, which a resume carries out", async () => {
    const team = new Team(plan([task("a")]));
    expect(await team.mission("--mode", "plan")).toMatchObject({
      exit: 0,
      stdout: expect.stringContaining("owns: a.txt"),
    });
    expect(team.model.requests).toHaveLength(1);
    expect((await team.sui(["mission", "--resume", "--yolo"])).exit).toBe(0);
    expect(team.sentTo("orchestrator")).toHaveLength(1);
  });

  test("acceptance that already passes is flagged to the user and the auditor", async () => {
    const team = new Team(plan([task("a", { acceptance: ["true"] }), task("b")]));
    const { stdout } = await team.mission();
    for (const text of [stdout, team.sentTo("auditor")[0]!.text]) expect(text).toMatch(/already passes.*for: a$/m);
  });

  test.each([
    [["--workers", "1.5"], /whole number/],
    [["--deadline", "soon"], /90s, 30m/],
    [["--trusted-path", "nope"], /not a file or folder/],
    [["--max-cost", "1"], /needs the prices/],
    [["--worker-profile", "nope"], /no profile is named/],
    [["--resume"], /no new task/],
  ])("%p is a usage error", async (flags, message) => {
    const team = new Team(THREE);
    expect(await team.mission(...flags)).toMatchObject({ exit: 2, stderr: expect.stringMatching(message) });
    expect(team.model.requests).toEqual([]);
  });
});

describe("what checkouts are given", () => {
  const files = { ".gitignore": ".env\nnode_modules\n", "lock.txt": "1\n" };
  const modes = lacks("bwrap") ? ["yolo"] : ["yolo", "auto"];

  test.each(modes)("the copy list supplies ignored files to workers and gates (%s)", async (mode) => {
    const needs = "grep -q dummy .env && test -f node_modules/x/index.js";
    const planned = plan([task("a", { acceptance: [`${needs} && grep -q good a.txt`] })]);
    const config = '[mission]\ncopy = [".env", "node_modules", "absent"]';
    const team = new Team(planned, { a: [bash(`${needs} && echo good > a.txt`)] }, { files, config });
    team.sh("echo dummy > .env; mkdir -p node_modules/x; touch node_modules/x/index.js");
    expect(await team.mission("--mode", mode)).toMatchObject({ exit: 0 });
    expect(team.shippedPaths()).toEqual(["a.txt"]);
  });

  test("with no set-up and no config, node_modules is copied", async () => {
    const team = new Team(plan([task("a", { acceptance: ["test -f node_modules/x -a -f a.txt"] })]), {}, { files });
    team.write("node_modules/x", "");
    expect((await team.mission()).exit).toBe(0);
  });

  test("what set-up writes is not taken for the worker's", async () => {
    const setup = ["mkdir deps; touch deps/x new.lock; echo 2 >> lock.txt"];
    const team = new Team(plan([task("a", { acceptance: ["test -f deps/x -a -f a.txt"] })], { setup }), {}, { files });
    expect((await team.mission()).exit).toBe(0);
    expect(team.shippedPaths()).toEqual(["a.txt"]);
  });

  test("a set-up that fails gets one new plan, and stops the mission before any worker", async () => {
    const team = new Team(plan([task("a")], { setup: ["echo no such package; exit 7"] }));
    const { exit, stdout } = await team.mission();
    expect({ exit, stdout }).toEqual({ exit: 1, stdout: expect.stringContaining("no such package\n[exit 7]") });
    expect(team.model.requests).toEqual(team.sentTo("orchestrator"));
    expect(team.model.last.text).toContain("no such package\n[exit 7]");
    team.configure({ config: '[mission]\nsetup = ["true"]' });
    expect((await team.sui(["mission", "--resume", "--yolo"])).exit).toBe(0);
  });

  test.skipIf(lacks("git-lfs"))("Git LFS files are there, and new ones reach the user", async () => {
    const planned = plan([task("a", { owned_paths: ["new.bin"], acceptance: ["grep -q large new.bin"] })]);
    const team = new Team(planned, { a: [bash("cat old.bin old.bin > new.bin")] });
    team.sh("git lfs install; git lfs track '*.bin'; echo large > old.bin; git add .; git commit -qm1");
    const { exit, stdout } = await team.mission();
    expect({ exit, stdout }).toMatchObject({ exit: 0 });
    expect(team.shipped("new.bin")).toStartWith("version ");
    team.sh(commandOf(stdout, "Merge"));
    expect(team.read("new.bin")).toBe("large\nlarge\n");
  });

  test("a submodule's files are there, and stay as they are", async () => {
    const team = new Team(plan([task("a", { acceptance: ["test -f vendor/lib.c -a -f a.txt"] })]));
    team.sh(`git init -q ../lib; touch ../lib/lib.c; git -C ../lib add .; git -C ../lib commit -qm1
      git -c protocol.file.allow=always submodule -q add "$PWD/../lib" vendor; git commit -qm2`);
    expect(await team.mission()).toMatchObject({ exit: 0 });
    expect(team.shippedPaths()).toEqual(["a.txt"]);
  });

  test.skipIf(lacks("bwrap") || homedir().startsWith("/tmp"))(
    "no command reads the secrets in the user's own checkout",
    async () => {
      // The sandbox has a /tmp of its own, so a checkout there would prove nothing.
      const cwd = mkdtempSync(join(homedir(), ".sui-test-"));
      afterTest(() => rmSync(cwd, { recursive: true }));
      const spy = `find ${cwd} -type f -size -2 -exec cat {} + || true`;
      const planned = plan([task("a", { acceptance: ["cat setup.log a.txt; false"] })], {
        setup: [`(${spy}) > setup.log`],
      });
      const team = new Team(
        planned,
        { a: [bash(`${spy}; touch a.txt`)] },
        { config: '[approval]\ndeny = ["read(banned/**)"]' },
      );
      team.sh(`cp -a . ${cwd}; cd ${cwd}; mkdir banned; echo banned > .gitignore; echo hunter2 | tee .env > banned/x
      git remote add origin https://hunter2@example.invalid/x`);
      const { stdout } = await team.sui(["mission", "--mode", "auto", "Do it."], { cwd });
      for (const text of [stdout, team.sentTo("a")[1]!.results[0]]) {
        expect(text).toContain("A project.");
        expect(text).not.toContain("hunter2");
      }
    },
  );

  test.skipIf(lacks("bwrap"))("in auto, only set-up has network, and nothing writes outside its checkout", async () => {
    const team = new Team({});
    const reach = `(exec 3<>/dev/tcp/127.0.0.1/${new URL(team.model.url).port})`;
    const spoil = `touch ${team.cwd}/x ${team.home}/x; touch "$(git rev-parse --git-common-dir)/x" && exit 1`;
    const planned = plan([task("a", { acceptance: [`${spoil}; ! ${reach} && test -f a.txt`] })], { setup: [reach] });
    const work = bash(`${spoil}; ! ${reach} && git status --short && git log --format=%s > a.txt`);
    team.model.reply(submit(planned), work);
    expect(await team.mission("--mode", "auto")).toMatchObject({ exit: 0 });
    expect(team.shipped("a.txt")).toBe("Start\n");
    expect([team.has("x"), team.has(join(team.home, "x"))]).toEqual([false, false]);
  });
});

describe("the audit", () => {
  const demand = (id: string) => submit({ verdict: "fail", required_fixes: [{ task: id, fix: "Say better." }] });

  test("required fixes go through the gates, and each task is still one commit", async () => {
    const owned_paths = ["a.txt", "shared.txt"];
    const planned = plan([
      task("a", { owned_paths }),
      task("b", { owned_paths: ["b.txt", "shared.txt"], depends_on: ["a"] }),
    ]);
    const team = new Team(planned, {
      a: [
        bash("echo good > a.txt; echo a > shared.txt"),
        bash("echo bad > a.txt"),
        bash("echo good, better > a.txt; echo fix >> shared.txt"),
      ],
      b: [bash("echo good > b.txt; echo b >> shared.txt")],
      auditor: [demand("nobody"), demand("a"), PASS],
    });
    expect((await team.mission()).exit).toBe(0);
    expect(team.subjects()).toHaveLength(2);
    expect([team.shipped("a.txt"), team.shipped("shared.txt")]).toEqual(["good, better\n", "a\nb\nfix\n"]);
    expect(team.sh(`git show ${team.branch}~:a.txt`)).toBe("good, better\n");
  });

  test("a fix may correct a test that its own task added", async () => {
    const planned = plan([task("a", { owned_paths: ["a.txt", "test.sh"], acceptance: ["sh test.sh"] })]);
    const a = ["first", "second"].map((word) => bash(`echo ${word} > a.txt; echo grep ${word} a.txt > test.sh`));
    const team = new Team(planned, { a, auditor: [demand("a"), PASS] });
    expect((await team.mission()).exit).toBe(0);
    expect(team.shipped("a.txt")).toBe("second\n");
  });

  test("a second fail is final", async () => {
    const team = new Team(plan([task("a")]), {
      a: [write("a.txt", "good"), write("a.txt", "good 2")],
      auditor: [demand("a")],
    });
    expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringContaining("Say better.") });
    expect([team.sentTo("auditor").length, team.branch]).toEqual([2, ""]);
  });

  test.each([
    ["the plan's", { integration_checks: ["! test -f a.txt -a -f b.txt"] }, []],
    ["the user's", {}, ["--acceptance", "true", "--acceptance", "test -f never"]],
  ])("a pass cannot outvote %s checks of the merged result", async (_name, more, flags) => {
    const team = new Team(plan([task("a"), task("b")], more));
    expect(await team.mission(...flags)).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining("merged result failed"),
    });
    expect(team.branch).toBe("");
  });
});

describe("limits", () => {
  test("--max-cost covers every role, and a resume goes on with the saved work", async () => {
    const usage = { prompt: 1_000_000, cached: 0, output: 0 };
    const team = new Team(plan([task("a")]), { a: [{ ...write("a.txt", "good"), usage }] }, { profile: PRICED });
    expect(await team.mission("--max-cost", "0.5")).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining("--max-cost"),
    });
    expect([team.model.requests.length, team.branch]).toEqual([2, ""]);
    team.intercept = (who) => (who === "a" ? { text: "It is there." } : undefined);
    expect((await team.sui(["mission", "--resume", "--yolo"])).exit).toBe(0);
    expect(team.shipped("a.txt")).toBe("good");
  });

  test("--deadline ends a mission that hangs", async () => {
    const team = new Team(THREE, { orchestrator: [{ text: "Hm", cut: "hang" }] });
    expect(await team.mission("--deadline", "0.3s")).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining("deadline"),
    });
    expect(team.leftovers()).toEqual(["clone.git"]);
  });

  test("a provider's refusal pauses the mission, and costs no attempt", async () => {
    const team = new Team(plan([task("a")]), { a: [{ status: 401, body: { error: { message: `bad key ${KEY}` } } }] });
    const { exit, stdout } = await team.mission();
    expect({ exit, stdout }).toEqual({ exit: 1, stdout: expect.stringMatching(/unfinished: worker:a.*401/) });
    expect(stdout).not.toContain(KEY);
    expect(team.sentTo("a")).toHaveLength(1);
  });
});

test("--compare runs the strong model alone in a clone without the mission's work", async () => {
  const solo = [
    { ...bash("git log --all --format=%s; echo bad > a.txt"), usage: { prompt: 2e6, cached: 0, output: 0 } },
  ];
  const team = new Team(plan([task("a")]), { solo }, { profile: PRICED });
  const { exit, stdout } = await team.mission("--compare", "--acceptance", "grep good a.txt");
  expect(exit).toBe(0);
  expect(stdout).toMatch(/^mission +passed +[\d.]+ m?s +\$0\.0\d+ +4 +sui-mission-/m);
  expect(stdout).toMatch(/^test-model alone +failed +[\d.]+ m?s +\$2\.0\d +2 /m);
  expect(team.sentTo("solo")[1]!.results).toEqual(["Start\n[exit 0]"]);
  expect(team.sh(/git --git-dir.*/.exec(stdout)![0])).toContain("+bad");
});

describe("in a solo chat", () => {
  test("submit_result is refused", async () => {
    const { results } = await new Team({}).tools([["submit_result", { result: { verdict: "pass" } }]]);
    expect(results[0]).toStartWith("Refused");
  });

  test("delegate returns only a cheap model's answer, and that model only reads", async () => {
    const team = new Team({}, {}, { profile: 'cheap_model = "small"', files: { "big.txt": "the whole file" } });
    const inner = [call("read_file", { path: "big.txt" }), write("x", ""), call("delegate", { question: "And?" })];
    team.model.reply(call("delegate", { question: "What is in it?" }), ...inner, "Words.", "It has words.");
    expect(await team.sui(["--yolo", "private remark"])).toMatchObject({ exit: 0, stdout: "It has words.\n" });
    const [helper, chat] = team.model.requests.slice(-2);
    expect([helper!.body.model, chat!.body.model]).toEqual(["small", "test-model"]);
    expect(helper!.results).toEqual([
      "1\tthe whole file",
      expect.stringMatching(/^Refused/),
      expect.stringMatching(/^Refused/),
    ]);
    expect(helper!.text).not.toContain("private remark");
    expect(chat!.results).toEqual(["Words."]);
    expect(team.has("x")).toBe(false);
  });
});
