/** What the user has set up holds in a mission, wherever it starts and whenever it is set. */
import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { bash, call } from "../lib/model.ts";
import { Tui } from "../tui/lib.ts";
import { plan, Team, task, write } from "./lib.ts";

const ONE = plan([task("a")]);
const SECRET = "abc123def456ghi789";
const GUARD = '[[hooks.before_tool]]\ncommand = "true"\n';
const FILES = { ".gitignore": ".env\n", "app/.env": `API_TOKEN=${SECRET}\n`, "app/keep": "" };
const OUTAGE = { status: 401, body: { error: { message: "no" } } };
const inApp = (team, ...args) => team.sui(args, { cwd: team.path("app") });
const deny = (team, rule) => appendFileSync(team.configFile, `\n[approval]\ndeny = ["${rule}"]\n`);
const sent = (team) => team.model.requests.map(({ raw }) => raw).join();

test("the .env of the folder that it starts in is masked, and its value stays out of the branch", async () => {
  const team = new Team(ONE, {}, { files: FILES });
  team.write("app/notes.txt", SECRET);
  expect((await inApp(team, "mission", "--yolo", `Use ${SECRET}.`)).exit).toBe(0);
  expect(sent(team) + (await inApp(team, "sessions")).stdout).not.toContain(SECRET);
  expect(team.shippedPaths()).toEqual(["a.txt"]);
});

test("a .env on the copy list is masked", async () => {
  const config = '[mission]\ncopy = ["app/.env"]';
  const team = new Team(ONE, { a: [bash("cat app/.env; echo good > a.txt")] }, { files: FILES, config });
  expect((await team.mission()).exit).toBe(0);
  expect(sent(team)).toContain("API_TOKEN=[masked:API_TOKEN]");
});

test("the starting folder's trusted paths hold, and its blocking hooks are not dropped", async () => {
  const files = { "app/sui.toml": '[mission]\ntrusted_paths = ["keep"]\n', "app/keep": "" };
  const team = new Team(ONE, {}, { files });
  await inApp(team, "trust", "--yes");
  const { events } = await inApp(team, "mission", "--yolo", "--json", "Do it.");
  expect(events.find(({ type }) => type === "mission_start").trusted).toEqual(["app/keep"]);
  team.write("app/sui.toml", GUARD);
  await inApp(team, "trust", "--yes");
  expect(await inApp(team, "mission", "--yolo", "Do it.")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("before_tool hooks do not apply"),
  });
});

test("hooks whose trust lapses pause it at no attempt's cost, and keep it from starting", async () => {
  const team = new Team(ONE, {}, { files: { "sui.toml": GUARD } });
  await team.sui(["trust", "--yes"]);
  team.intercept = (who) => void (who === "a" && team.write("sui.toml", `${GUARD}# changed\n`));
  expect(await team.mission()).toMatchObject({ exit: 1, stdout: expect.stringMatching(/unfinished.*sui trust/) });
  const paid = team.model.requests.length;
  expect((await team.sui(["mission", "--resume", "--yolo"])).exit).toBe(2);
  expect(team.model.requests).toHaveLength(paid);
  await team.sui(["trust", "--yes"]);
  expect((await team.sui(["mission", "--resume", "--yolo"])).exit).toBe(0);
  expect(sent(team)).not.toContain("The work was rejected");
});

test("a rule on the checkout that is added on the way holds in its copies", async () => {
  const a = [call("read_file", { path: "private/x" }), write("a.txt", "good\n")];
  const team = new Team(ONE, { a }, { files: { "private/x": "for my eyes" } });
  team.intercept = (who) =>
    void (who === "a" && team.sentTo("a").length === 1 && deny(team, `read(${team.path("private")})`));
  await team.mission();
  expect(team.sentTo("a")[1]!.results[0]).toContain("deny rule");
});

test("a resume ships nothing that a new rule denies, and takes no flag that it would ignore", async () => {
  const team = new Team(ONE);
  const resume = (...flags) => team.sui(["mission", "--resume", "--yolo", ...flags]);
  team.intercept = (who) => (who === "auditor" ? OUTAGE : undefined);
  expect((await team.mission()).exit).toBe(1);
  team.intercept = () => undefined;
  expect(await resume("--model", "cheap")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("keeps its models"),
  });
  const config = team.read(team.configFile);
  deny(team, "edit(a.txt)");
  expect([(await resume()).stdout, team.branch]).toEqual([expect.stringContaining("before a deny rule"), ""]);
  team.write(team.configFile, config);
  expect((await resume()).exit).toBe(0);
  expect((await resume("--acceptance", "false")).exit).toBe(2);
});

test("from the TUI it keeps the chat's deny rules, and says that its mode cannot change", async () => {
  const config = '[approval]\ndeny = ["bash(touch *)"]';
  const team = new Team(ONE, { a: [bash("touch a.txt"), write("a.txt", "good\n")] }, { config });
  const go = Promise.withResolvers<undefined>();
  team.intercept = (who) => (who === "a" ? go.promise : undefined);
  const tui = await Tui.open(team, { args: ["--yolo"], cols: 120 });
  team.write(team.configFile, team.read(team.configFile).replace(config, ""));
  tui.send("/mission Do it.");
  await tui.see("[a] working");
  tui.send("/mode plan");
  await tui.see(/keeps the mode that it started in/);
  go.resolve(undefined);
  await tui.see(/Mission accepted.*yolo/s);
  expect(team.sentTo("a")[1]!.results[0]).toContain("deny rule");
});

test("a command of the user's can be the task", async () => {
  const team = new Team(ONE);
  team.write(`${team.home}/.config/sui/commands/fix.md`, "Fix issue $ARGUMENTS.");
  await team.sui(["mission", "--yolo", "/fix 12"]);
  expect(team.sentTo("orchestrator")[0]!.text).toContain("Fix issue 12.");
});
