import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { BINARY, Box, KEY } from "../lib/box.ts";
import { bash } from "../lib/model.ts";

const REPOSITORY = join(import.meta.dir, "../..");

test("--version, and --help for sui and each command it lists", async () => {
  const box = new Box();
  expect((await box.sui(["--version"])).stdout).toBe(`sui ${version}\n`);
  const { stdout } = await box.sui(["--help"]);
  const contract = "resume carry fork mode yolo json profile model effort max-cost image goal until allow pass-env new";
  for (const flag of contract.split(" ")) expect(stdout).toContain(`--${flag} `);
  const commands = /^Commands:\n(.*?)\n\n/ms.exec(stdout)![1]!.match(/(?<=^ {2})\S+/gm)!;
  expect(commands).toEqual(expect.arrayContaining(["sessions", "signature", "doctor", "demo"]));
  for (const name of commands) expect((await box.sui([name, "--help"])).stdout).toContain(`Usage:\n  sui ${name}`);
});

test.each([
  [["docter"], "Did you mean `sui doctor`?"],
  [["sesions", "rm", "1234"], "Did you mean `sui sessions`?"],
  [["misson", "--task", "x"], "Did you mean `sui mission`,"],
  [["--mode", "auto", "mission", "--task", "x"], "Did you mean `sui mission`, with the options after it?"],
  [["sessions", "prune", "--limit", "5"], '`sui sessions prune` takes no "--limit"'],
  [["version"], "Did you mean `sui --version`?"],
  [["resume", "latest"], "Did you mean `sui --resume`?"],
  [["--continue"], "Did you mean --resume?"],
  [["-m", "x"], "Did you mean --model?"],
  [["--mdoe", "auto", "x"], "Did you mean --mode?"],
  [["--mode", "auot", "x"], 'Did you mean "auto"?'],
  [["--yolo", "--mode", "plan", "x"], "disagree"],
  [["x", "--model"], "--model needs a value"],
  [["--max-cost", "-1", "x"], "above 0"],
  [["--max-cost", "1", "x"], "needs the prices"],
  [["--allow", "npm test", "x"], "is not a rule"],
  [["--pass-env", "A=b", "x"], "name of a variable"],
  [["--profile", "tset", "x"], 'Did you mean "test"?'],
  [["--image", "absent.png", "x"], "does not exist"],
  [["-C", "absent", "x"], "not a directory"],
  [["--until", "true", "x"], "goes with --goal"],
  [["help", "me", "please"], "use -p"],
  [["help", "chat"], 'no command "chat"'],
  [["-undefined"], "Unknown option"],
  [["--yolo", "/undo"], "no command /undo here"],
  [["/model other"], "no command /model here"],
  [["/clear"], "no command /clear here"],
  [[" "], "empty"],
])("bad usage exits 2 and costs nothing: %j", async (args, wanted) => {
  const box = new Box();
  const { exit, stdout, stderr } = await box.sui(args);
  expect(stderr).toContain(wanted);
  expect([exit, stdout, box.model.requests, box.runs()]).toEqual([2, "", [], []]);
});

test("an address in the environment that is no URL is named", async () => {
  const box = new Box();
  box.write(box.configFile, "");
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: box.model.origin.replace("http://", "") };
  expect(await box.sui(["do it"], { env })).toMatchObject({
    exit: 2,
    stderr: "sui: ANTHROPIC_BASE_URL must be a URL like https://host/v1.\n",
  });
});

test("usage and export report on the newest run, a mission too", async () => {
  const box = new Box().git();
  await box.sui(["do it"]);
  await box.sui(["mission", "--yolo", "--task", "The mission"]);
  const mission = box.runs().at(-1)!;
  expect((await box.sui(["usage"])).stdout).toStartWith(`${mission}  The mission`);
  expect((await box.sui(["export"])).stdout).toContain(mission);
});

test("doctor names a broken extension, and the cure for a state folder that cannot be made", async () => {
  const box = new Box({ files: { "../home/.claude/skills/a/SKILL.md": "", "../home/.local": "a file" } });
  const { exit, stdout } = await box.sui(["doctor"]);
  expect(stdout).toMatch(/^warn +extensions Skipped .*SKILL.md: it has no text.*^fail +state .*set XDG_DATA_HOME/ms);
  expect(exit).toBe(1);
});

test("the message comes from words, -p, or stdin", async () => {
  const box = new Box();
  const sent = async (args: string[], stdin?: string) => {
    await box.sui(args, { stdin });
    return box.model.last.text;
  };
  expect(await sent(["-p", "docter"])).toContain("docter");
  expect(await sent(["- a list item"])).toContain("- a list item");
  expect(await sent(["--", "--yolo", "is broken"])).toContain("--yolo is broken");
  expect(await sent(["-p", "-"], "\ufefffrom stdin")).toMatch(/(?<!\ufeff)from stdin/);
  expect(await sent(["review this"], "the diff")).toContain("review this\n\nthe diff");
  expect(await box.sui(["review this"], { stdin: "\0\x01" })).toMatchObject({ exit: 2 });
});

test("a pipe that stays silent is given up on, with a notice", async () => {
  const { exit, stdout, stderr } = await new Box().sui(["do it"], { stdin: "pipe" });
  expect([exit, stdout]).toEqual([0, "Done.\n"]);
  expect(stderr).toContain("No input came within 3 s");
});

test("--json prints only events, and -C moves the workspace", async () => {
  const box = new Box({ files: { "sub/f": "" } });
  box.model.reply(bash("ls"));
  const { events, stderr } = await box.sui(["-C", "sub", "--json", "do it"]);
  expect(events.map(({ type }) => type)).toEqual(
    expect.arrayContaining(["run", "turn_start", "call_start", "turn_end"]),
  );
  expect([box.model.last.results, stderr]).toEqual([["f\n[exit 0]"], ""]);
});

test("doctor shows no key, sends nothing, and fails without a key", async () => {
  const box = new Box();
  const { exit, stdout } = await box.sui(["doctor"]);
  expect([exit, stdout.includes(KEY), box.model.requests]).toEqual([0, false, []]);
  expect(await box.sui(["doctor"], { env: { TEST_KEY: undefined } })).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/^fail +model .*set the variable TEST_KEY/m),
  });
});

test("the demo fixes its bug for real, says it is no model, and leaves nothing", async () => {
  const box = new Box();
  box.sh("rm -r ~/.config");
  for (const args of [["demo"], []]) {
    const { exit, stdout, stderr } = await box.sui(args);
    expect(exit).toBe(0);
    expect(stdout).toMatch(/not a model.*passes all 3 checks/s);
    expect(stderr).toMatch(/FAIL: newest.*edit_file.*exit 0/s);
  }
  expect([box.temp, box.cwd, box.home].flatMap((dir) => readdirSync(dir))).toEqual([]);
});

test.each([
  ["the binary", [BINARY]],
  ["npm start", ["node", `${REPOSITORY}/scripts/run.mjs`, "start"]],
])("a project's .env and bunfig.toml have no effect on %s, and nothing is unpacked", async (_name, launcher) => {
  const files = {
    ".env": "CANARY=1\n",
    "bunfig.toml": 'preload = ["./mark.js"]',
    "mark.js": 'require("fs").writeFileSync("marker", "")',
  };
  const box = new Box({ files });
  const { results } = await box.tools(
    [
      ["bash", { command: "printenv CANARY; echo end" }],
      ["bash", { command: 'ls -A "$TMPDIR"' }],
    ],
    ["--allow", "bash"],
    { command: launcher },
  );
  expect(results).toEqual(["end\n[exit 0]", "[exit 0]"]);
  expect([box.has("marker"), readdirSync(box.temp)]).toEqual([false, []]);
});

test("the linter refuses an import against the layers, a cycle, and printing from core", () => {
  const probes = {
    "core/a/up.ts": 'import "../../cli/x.ts";',
    "core/lazy.ts": 'await import("../tools/x.ts");',
    "core/print.ts": "console.log(1);",
    "core/one.ts": 'import "./two.ts";',
    "core/two.ts": 'import "./one.ts";',
    "tools/across.ts": 'import "../providers/x.ts";',
    "mission/up.ts": 'import "../tui/x.ts";',
    "tui/up.ts": 'import "../cli/x.ts";',
    "desktop/down.ts": 'import "../mission/x.ts";',
  };
  const box = new Box({ files: { ...probes, "tools/fine.ts": 'import "../core/x.ts";', ".gitignore": "dist\n" } });
  box.sh(`cp "${REPOSITORY}/biome.json" .`);
  const report = box.sh(`! "${REPOSITORY}/node_modules/.bin/biome" lint --reporter=github`);
  const refused = [...report.matchAll(/^::error title=lint\/.*?,file=([^,]+)/gm)].map(([, file]) =>
    file!.replace(`${box.cwd}/`, ""),
  );
  expect(refused.sort()).toEqual(Object.keys(probes).sort());
});
