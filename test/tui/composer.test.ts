import { expect, test } from "bun:test";
import { startDisplay } from "../desktop/window.ts";
import { Box, KEY, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { ctrl, KEYS, paste, Tui } from "./lib.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
  "base64",
);
const lastSaid = (box: Box) => box.model.last.messages.at(-1)!.text;

test("keys typed before the first frame are kept, splash or not", async () => {
  const box = new Box();
  const tui = new Tui(box, { env: { SUI_MOTION: "full", COLORTERM: "truecolor" } });
  tui.type("early words");
  await tui.see("❯ early words");
  tui.send("!");
  await tui.see("Done.");
  expect(lastSaid(box)).toEndWith("early words!");
});

test("a paste whose markers are split stays one draft until Enter", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  for (const piece of ["\x1b[2", "00~a\rb", "\rc\x1b[20", "1~"]) {
    tui.type(piece);
    await Bun.sleep(15);
  }
  await tui.see(/❯ a +│\n│ {3}b +│\n│ {3}c /);
  expect(box.model.requests).toHaveLength(0);
  tui.type(KEYS.enter);
  await tui.see("Done.");
  expect(lastSaid(box)).toEndWith("a\nb\nc");
});

test("a paste of 1 MB stands as a label and is sent whole", async () => {
  const box = new Box({ profile: "context_window = 2000000" });
  const text = "é line with $& in it\n".repeat(50_000);
  const tui = await Tui.open(box);
  tui.type(`see ${paste(text)} and ${paste("x".repeat(3000))}`);
  await tui.see("see [paste #1: 50000 lines] and [paste #2: 3000 characters]");
  tui.send(`${KEYS.backspace}end`);
  await tui.see("Done.");
  expect(lastSaid(box).endsWith(`see ${text} and end`)).toBe(true);
});

test("the real cursor is on the caret, and editing goes by graphemes", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  tui.type(`한글${KEYS.left}`);
  await tui.see("한글");
  const { x, y } = tui.find("한");
  const { active } = tui.emulator.buffer;
  await until(() => active.cursorX === x + 2 && active.cursorY === y);
  tui.send(`${KEYS.right}e\u0301👩‍👩‍👧🇩🇪${KEYS.left}${KEYS.backspace}${KEYS.left}x`);
  await tui.see("Done.");
  expect(lastSaid(box)).toEndWith("한글xe\u0301🇩🇪");
});

test("the composer grows to six rows and then scrolls", async () => {
  const tui = await Tui.open(new Box());
  tui.type(["1", "\n2", "\x1b[13;2u3", `${ctrl("n")}4`, " \\\r5", "\n6", "\n7", "\n8"].join(""));
  await tui.see(/↑ 2 ─╮\n│ ❯ 3 .*│ {3}8 /s);
});

test("the draft survives any width", async () => {
  const box = new Box();
  box.model.reply("| 表 | 😀 |\n|-|-|\n| 漢字漢字 | x |\n\n- 長い行長い行長い行長い行長い行長い行 😀😀");
  const tui = await Tui.open(box, { cols: 120, env: { COLORTERM: "truecolor" } });
  tui.type("go\r下書き 😀 draft");
  await tui.see("Finished");
  for (const [cols, rows] of [
    [26, 24],
    [1, 24],
    [2, 1],
    [120, 24],
  ]) {
    const before = tui.output.length;
    tui.resize(cols!, rows!);
    await until(() => tui.output.length > before);
  }
  await tui.see(/長い行.*❯ 下書き 😀 ?draft/s);
});

test("history spans chats, can be searched, spares an edited draft and keeps no key", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  for (const text of ["apple pie", `pear ${KEY}`]) {
    tui.send(text);
    await tui.see(new RegExp(`${text.slice(0, 4)}.*Finished`, "s"));
  }
  await tui.quit();
  const again = await Tui.open(box, { args: ["--new"] });
  again.type(KEYS.up);
  await again.see("❯ pear [masked:TEST_KEY]");
  again.type(`${KEYS.up} now${KEYS.up}!`);
  await again.see("❯ apple pie now!");
  again.send(`${ctrl("c")}${ctrl("f")}pear`);
  await again.see(/❯ pear \[masked.*\n╰─+╯/);
});

test("commands and files complete", async () => {
  const box = new Box({
    files: { "src/deep/Über view.ts": "", "src/other.ts": "", ".gitignore": "out/", "out/über.ts": "" },
  });
  const tui = await Tui.open(box);
  tui.type("/eff");
  await tui.see(/› \/effort/);
  tui.type(KEYS.tab);
  await tui.see("❯ /effort  ");
  tui.type(`${ctrl("u")}see @über`);
  await tui.see("› src/deep/Über view.ts");
  expect(tui.screen).not.toContain("out/");
  tui.type(KEYS.enter);
  await tui.see('❯ see @"src/deep/Über view.ts"');
  // Tab waits for the list, and a folder is left open.
  tui.type(`${ctrl("u")}@sr${KEYS.tab}ot${KEYS.tab}now`);
  await tui.see("❯ @src/other.ts now");
  tui.send(`${ctrl("u")}/efort high`);
  await tui.see(/Did you mean \/effort\?.*❯ \/efort high/s);
  expect(box.model.requests).toHaveLength(0);
});

test("!command runs at once, and the model hears of it with the next message", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  tui.send("!printf '50%%\\r\\033[32mout-%s\\033[0m' $((6*7))");
  await tui.see(/✓ You ran.*│ out-42 /s);
  expect(box.model.requests).toHaveLength(0);
  tui.send("why?");
  await tui.see("Done.");
  expect(lastSaid(box)).toMatch(/out-42.*why\?/s);
});

test("an image that a message names is attached, and a broken one gives the draft back", async () => {
  const box = new Box({ profile: "image_input = true", files: { "my shot.PNG": PNG, "bad.png": "no" } });
  const tui = await Tui.open(box);
  tui.send(`look at ${box.cwd}/my\\ shot.PNG, please`);
  await tui.see(/▣ 1 image.*Finished/s);
  expect(box.model.last.raw).toContain(PNG.toString("base64"));
  tui.send("and bad.png");
  await tui.see(/not a readable.*│ ❯ and bad\.png/s);
});

test.skipIf(lacks("Xvfb", "xclip") || process.platform !== "linux")(
  "Ctrl+V attaches the clipboard's image",
  async () => {
    const box = new Box({ profile: "image_input = true", files: { "shot.png": PNG } });
    const display = await startDisplay();
    afterTest(display.stop);
    const tui = await Tui.open(box, { env: display.env });
    tui.type(ctrl("v"));
    await tui.see("The clipboard holds no image");
    const clipboard = ["xclip", "-selection", "clipboard", "-target", "image/png"];
    const owner = Bun.spawn([...clipboard, "-quiet", box.path("shot.png")], {
      env: { ...box.env, ...display.env },
      stderr: "ignore",
    });
    afterTest(() => owner.kill());
    await until(async () => (await display.run(...clipboard, "-out")).stdout.length);
    tui.type(`see${ctrl("v")}`);
    await tui.see("❯ see[paste #1: 1 image]");
    tui.type(KEYS.enter);
    await tui.see(/▣ 1 image.*Finished/s);
    expect(box.model.last.raw).toContain(PNG.toString("base64"));
  },
);

test("$EDITOR gets the draft and the terminal", async () => {
  const box = new Box({ files: { "ed.sh": 'echo in-editor; read line; printf " %s\\r\\n" "$line" >> "$1"' } });
  const tui = await Tui.open(box, { env: { EDITOR: "sh ed.sh" } });
  tui.type(`draft${ctrl("x")}`);
  await tui.see("in-editor");
  tui.send("typed there");
  await tui.see("❯ draft typed there");
  tui.type("!");
  await tui.see("there!");
});

test("a paste's label is edited as one piece, and holds its text when it is brought back", async () => {
  const box = new Box();
  const tui = await Tui.open(box);
  const log = "line\n".repeat(30);
  tui.type(`${paste(log)}${KEYS.left}see ${KEYS.end}${ctrl("w")}`);
  tui.send("nothing");
  await tui.see("Finished");
  expect(box.model.last.text).toEndWith("see nothing");
  tui.send(`${ctrl("y")}end`);
  await until(() => box.model.requests.length === 2);
  expect(box.model.last.text).toEndWith(`${log}end`);
});

test.each(["ctrl+c", "ctrl+q", "SIGHUP", "SIGKILL"])("a draft that %s takes away is in the history", async (how) => {
  const box = new Box();
  let tui = await Tui.open(box);
  tui.type("a long thought");
  await tui.see("a long thought");
  if (how === "SIGKILL") await until(() => box.sh(`grep -rl "a long thought" ${box.state} || true`));
  if (how.startsWith("SIG")) tui.child.kill(how);
  else tui.type(ctrl(how.at(-1)));
  if (how === "ctrl+c") await tui.gone("a long thought");
  else tui = await tui.child.exited.then(() => Tui.open(box));
  tui.type(KEYS.up);
  await tui.see("❯ a long thought");
  expect(box.model.requests).toEqual([]);
});

test("a cleared draft with a long paste comes back whole", async () => {
  const box = new Box();
  const log = "a line\n".repeat(4000);
  const tui = await Tui.open(box);
  tui.type(`why ${paste(log)} though${ctrl("c")}${KEYS.up}`);
  await tui.see("❯ why [paste #1: 4000 lines] though");
  tui.type(KEYS.enter);
  await tui.see("Done.");
  expect(lastSaid(box)).toEndWith(`why ${log} though`);
});
