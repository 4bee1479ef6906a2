import { expect, test } from "bun:test";
import { Compatible, SERVICE_KEY } from "../accounts/lib/keyed.ts";
import { Box, isRunning, until } from "../lib/box.ts";
import { bash } from "../lib/model.ts";
import { ctrl, KEYS, paste, Tui } from "./lib.ts";

async function say(tui: Tui, text: string) {
  tui.send(text);
  await tui.see(new RegExp(`❯ ${text}.*Finished`, "s"));
}

test("/effort and /mode change the next request", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  tui.send("/effort\rxhigh");
  tui.send("/mode edits");
  await tui.see(" edits · test-model · xhigh");
  await say(tui, "hello");
  expect(box.model.last.body.reasoning_effort).toBe("xhigh");
  expect(box.model.last.text).toContain("Mode: edits");
});

test("/new starts afresh, and /resume and --resume list the chats", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  await say(tui, "about apples");
  tui.send("/new");
  await tui.see("never ends");
  await say(tui, "about pears");
  expect(box.model.last.text).not.toContain("apples");
  tui.send("/resume\rapples");
  await tui.see(/❯ about apples.*Finished/s);
  tui.type(`${ctrl("p")}recent sessions`);
  await tui.see("› /resume");
  await tui.quit();
  const picker = new Tui(box, { args: ["--resume"] });
  await picker.see("Resume a chat");
  picker.send("pears");
  await picker.see(/❯ about pears.*Finished/s);
});

test("/goal works until its command passes, and /halt drops it", async () => {
  const box = new Box();
  box.model.reply("Not yet.", bash("touch ok"), "Now.", { cut: "hang", text: "Slow" });
  const tui = await Tui.open(box, { args: ["--yolo"], rows: 40 });
  tui.send("/goal it exists --until test -e ok");
  await tui.see("Goal met");
  tui.send("/goal never");
  await tui.see(/Slow.*◎ Goal never/s);
  tui.send("/halt");
  await tui.see("Goal halted");
});

test("/open walks the tree down to a message and back", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  for (const text of ["first words", "second words"]) await say(tui, text);
  tui.send("/open");
  await tui.see(/Memory: 4 messages.*0\+4/s);
  tui.type(KEYS.enter);
  await tui.see(/0\+2.*2\+2/s);
  tui.type(KEYS.down + KEYS.enter);
  await tui.see("2+1");
  tui.type(KEYS.enter);
  await tui.see(/Message 2: user.*second words/s);
  tui.type(KEYS.esc);
  await tui.see("Memory 2+2");
});

test("/import goes on with another agent's chat", async () => {
  const box = new Box();
  const record = (type, content, uuid, parentUuid) =>
    JSON.stringify({
      type,
      uuid,
      parentUuid,
      sessionId: "s",
      cwd: box.cwd,
      timestamp: "2026-01-01T00:00:00Z",
      message: { role: type, content },
    });
  box.write(
    `${box.home}/.claude/projects/p/s.jsonl`,
    `${record("user", "old question", "1", null)}\n${record("assistant", [{ type: "text", text: "old answer" }], "2", "1")}\n`,
  );
  const tui = await Tui.open(box);
  tui.send("/import");
  await tui.see("› Claude Code");
  tui.type(KEYS.enter);
  await tui.see(/old question.*old answer.*Imported 2 messages/s);
  await say(tui, "more");
  expect(box.model.last.text).toContain("old answer");
});

test("Usage keeps unknown apart from zero, and the status line has the figures", async () => {
  const box = new Box({ profile: "context_window = 10000\npricing = { input = 10, cached = 1, output = 100 }" });
  box.model.reply(
    { text: "a", usage: null },
    { text: "b", usage: { prompt: 1000, cached: 0, output: 0 } },
    { text: "c", usage: { prompt: 3000, cached: 2000, output: 0 } },
  );
  const tui = await Tui.open(box, { cols: 110, rows: 30 });
  await say(tui, "one");
  tui.click("Usage");
  await tui.see(/main test-model +1 +— +— +— +— +— +—/);
  for (const text of ["two", "three"]) await say(tui, text);
  await tui.see(`ask · test-model · ctx 30% · cache 50% · $0.0220+`);
  tui.send("/usage");
  await tui.see(/main test-model +3 +4\.0k\+ +2\.0k\+ +\S+ +0\+ +50% +\$0\.0220\+.*2 of 3 measured.*0% \? +▁▁ ██/s);
});

test("changing the theme changes its line alone", async () => {
  const box = new Box();
  const text = (theme) =>
    `\ufeff# mine\r\n[ui] # looks\r\ntheme   = "${theme}" # "kept"\r\n\r\n[profiles.a]\r\nmodel = 'm'\r\nkey_env = "TEST_KEY" # ref\r\nbase_url = "${box.model.url}"`;
  box.write(box.configFile, text("slime"));
  const tui = await Tui.open(box, { env: { COLORTERM: "truecolor" } });
  const before = tui.colorAt("sui");
  tui.send("/settings\r");
  await tui.see(/theme +dark/);
  expect(box.read(box.configFile)).toBe(text("dark"));
  expect(tui.colorAt("sui")).not.toBe(before);
  tui.send(`${KEYS.esc}${ctrl("p")}change mouse`);
  await until(() => tui.emulator.modes.mouseTrackingMode === "none");
  expect(box.read(box.configFile)).toBe(text("dark").replace('"kept"\r\n', '"kept"\r\nmouse = false\r\n'));
});

test("keys can be remapped, and a wrong one is named with its line", async () => {
  const box = new Box({ config: '[keys]\npalette = ["F2", "Alt+K"]\nsend = "ctrl+d"\nnewline = "enter"' });
  const tui = await Tui.open(box);
  await tui.see("f2 palette");
  tui.type("\x1bk");
  await tui.see("Palette");
  tui.type(`${KEYS.esc}a\rb${ctrl("d")}`);
  await tui.see("Done.");
  expect(box.model.last.text).toEndWith("a\nb");
  box.configure({ config: '[keys]\npalete = "f2"' });
  await new Tui(box, { cols: 200 }).see(/config\.toml:8: keys\.palete: unknown action.*palette/);
});

test("setup takes a key for this run only, stores it nowhere, and asks again at the next start", async () => {
  const box = new Box();
  box.write(box.configFile, "");
  box.env.SUI_DEEPSEEK_URL = new Compatible(box).url;
  const tui = new Tui(box);
  for (const [shown, typed] of [
    ["Welcome", "deepseek"],
    ["Which key?", "this run"],
    ["Paste the API key", ""],
    ["Type or paste it here", paste(SERVICE_KEY)],
    ["Which model?", "beta"],
  ]) {
    await tui.see(shown!);
    tui.send(typed!);
  }
  await tui.see("Ready.");
  await say(tui, "hello");
  await tui.quit();

  const again = new Tui(box);
  await again.see("API key");
  again.type(paste(`${SERVICE_KEY}\n`));
  await again.see("•".repeat(SERVICE_KEY.length));
  again.send("");
  await say(again, "more");
  expect(box.model.requests.map(({ headers }) => headers.get("authorization"))).toEqual(
    Array(2).fill(`Bearer ${SERVICE_KEY}`),
  );
  expect(tui.output + again.output + box.sh("cat $(find ~ -type f)")).not.toContain(SERVICE_KEY);
});

test("/roles saves a profile for a role", async () => {
  const box = new Box({ config: '[profiles.cheap]\nmodel = "small"' });
  const tui = await Tui.open(box);
  tui.send("/roles\rworker");
  await tui.see("Profile for worker");
  tui.send("cheap");
  await tui.see(/worker +cheap: small/);
  expect(box.read(box.configFile)).toEndWith('[roles]\nworker = "cheap"\n');
});

test("first run offers the demo, and a key in the environment needs no setup", async () => {
  const box = new Box();
  box.write(box.configFile, "");
  const tui = new Tui(box);
  await tui.see("Welcome");
  tui.send("demo");
  await tui.see("For real work");
  const ready = await Tui.open(box, {
    env: { ANTHROPIC_API_KEY: "dummy-anthropic-key", ANTHROPIC_BASE_URL: box.model.origin },
  });
  await say(ready, "hello");
});

test("a background job shows in the status line, and /jobs watches and stops it", async () => {
  const box = new Box();
  const command = "echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo served-$((6*7)); sleep 60";
  box.model.reply(bash(command, { background: true }));
  const tui = await Tui.open(box, { args: ["--yolo"] });
  await say(tui, "serve");
  await tui.see("· 1 job ·");
  tui.send("/jobs");
  await tui.see(/echo \$\$ > pid.*running/);
  tui.type(KEYS.enter);
  await tui.see("No output since");
  box.write("go", "");
  await tui.see("served-42");
  tui.type("s");
  await tui.see(/Stopped job-/);
  await tui.gone("1 job");
  expect(isRunning(Number(box.read("pid")))).toBe(false);
  await say(tui, "next");
  await until(() => box.model.last.text.includes("The user stopped job-"));
});

test("/search opens a message at the words, and the status line follows the branch", async () => {
  const box = new Box().git();
  box.model.reply(bash("git checkout -qb topic; seq 200; echo haystack-$((6*7)) needle; seq 200"));
  const tui = await Tui.open(box, { args: ["--yolo"] });
  await tui.see("project (main)");
  await say(tui, "look");
  await tui.see("project (topic)");
  tui.send("/search haystack-42");
  await tui.see(/Search: haystack-42.*› .*haystack-42 needle/s);
  tui.type(KEYS.enter);
  await tui.see(/Message 2.*│ 200 .*│ haystack-42 needle/s);
  tui.type(KEYS.esc);
  await tui.see("Search: haystack-42");
  tui.send(`${KEYS.esc}/exit`);
  expect(await tui.child.exited).toBe(0);
});

test("a goal's check is shown while it runs, and a new chat says that it ended the jobs", async () => {
  const box = new Box();
  box.model.reply(bash("sleep 60", { background: true }));
  const tui = await Tui.open(box, { args: ["--yolo"] });
  tui.send("/goal ready --until until [ -e go ]; do sleep 0.02; done");
  await tui.see("Checking the goal…");
  box.write("go", "");
  await tui.see(/Goal met.*Ask anything/s);
  tui.send("/new");
  await tui.see("Ended 1 background job");
});

test("/effort offers nothing for a model that does not reason", async () => {
  const tui = await Tui.open(new Box({ profile: 'model = "gpt-4.1"' }));
  tui.send("/effort");
  await tui.see("gpt-4.1 has no levels of effort");
});

test("a skill that is called as a command shows by its name, and opens to its text", async () => {
  const box = new Box();
  box.write("../home/.config/sui/skills/ship/SKILL.md", `---\ndescription: Ship\n---\n${"A step.\n".repeat(30)}`);
  const tui = await Tui.open(box);
  tui.send("/ship to staging");
  await tui.see(/❯ \/ship\s+to staging.*Finished/s);
  tui.type(ctrl("o"));
  await tui.see("A step.");
});

test("a secret that .env gains is masked in !commands, messages and a goal's check", async () => {
  const box = new Box();
  const tui = await Tui.open(box, { args: ["--yolo"] });
  tui.send("!echo A_TOKEN=aaaa$((1111*2))bbbb >> .env; cat .env");
  await tui.see("A_TOKEN=[masked:A_TOKEN]");
  box.write(".env", "B_TOKEN=cccc3333dddd\n");
  box.model.reply("One.", bash("touch ok"), "Two.");
  tui.send("/goal use cccc3333dddd --until echo C_TOKEN=eeee$((2222*2))ffff > .env; cat .env; test -e ok");
  await tui.see("Goal met");
  expect(box.model.last.raw).toContain("C_TOKEN=[masked:C_TOKEN]");
  expect(box.model.last.raw + JSON.stringify(box.journal())).not.toMatch(/a2222b|c3333d|e4444f/);
});

test("capped work that was cut does not go on by itself without its cap", async () => {
  const box = new Box({ profile: "pricing = { input = 1, output = 5 }" });
  box.model.reply(bash("touch began; sleep 60"));
  const first = await Tui.open(box, { args: ["--yolo", "--max-cost", "2"] });
  first.send("work");
  await until(() => box.has("began"));
  first.child.kill("SIGKILL");
  await first.child.exited;
  await new Tui(box).see("It had --max-cost 2");
  expect(box.model.requests).toHaveLength(1);
});

test("/model takes a profile's name, and /rewind gives a goal back as its command", async () => {
  const box = new Box();
  box.write(
    box.configFile,
    `${box.read(box.configFile)}\n[profiles.other]\nmodel = "other-model"\nkey_env = "TEST_KEY"\nbase_url = "${box.model.url}"`,
  );
  const tui = await Tui.open(box);
  tui.send("/model other");
  await tui.see("other-model");
  tui.send("/goal ready --until true");
  await tui.see(/Goal met.*Ask anything/s);
  expect(box.model.last.body.model).toBe("other-model");
  tui.send("/rewind");
  await tui.see("Rewind to before");
  tui.type("\r");
  await tui.see("/goal ready --until true");
});
