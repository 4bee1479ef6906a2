import { expect, test } from "bun:test";
import { Box, until } from "../lib/box.ts";
import { bash, call } from "../lib/model.ts";
import { ctrl, KEYS, paste, Tui } from "./lib.ts";

async function asked(box: Box, options = {}) {
  const tui = await Tui.open(box, options);
  tui.send("go");
  await tui.see("esc deny");
  return tui;
}

test("neither Enter nor a paste approves, and Esc denies", async () => {
  const box = new Box();
  box.model.reply(bash("touch made"));
  const tui = await asked(box);
  tui.type(KEYS.enter + paste("y"));
  await tui.see("keys go to your draft");
  tui.type(KEYS.esc);
  await tui.see(/denied.*Finished/s);
  expect(box.has("made")).toBe(false);
});

test("text that is being typed stays text, until Tab turns to the question", async () => {
  const box = new Box();
  const typing = Promise.withResolvers<void>();
  box.model.reply(() => typing.promise.then(() => bash("touch made")));
  const tui = await Tui.open(box);
  tui.type("go\rby the wa");
  await tui.see("by the wa");
  typing.resolve();
  await tui.see("keys go to your draft");
  tui.type("y, are you");
  await tui.see(/Run a command.*❯ by the way, are you/s);
  expect(box.has("made")).toBe(false);
  tui.type(KEYS.tab);
  await tui.answer("y");
  await tui.see(/Finished.*❯ by the way, are you/s);
  expect(box.has("made")).toBe(true);
});

test.each(["also check", "run it later", "yes but", "no wait"])(
  "a message begun at a question is no answer: %s",
  async (text) => {
    const box = new Box();
    box.model.reply(bash("touch made"));
    const tui = await asked(box);
    tui.type(text);
    await tui.see(new RegExp(`keys go to your draft.*│ ❯ ${text} `, "s"));
    tui.type(`${KEYS.tab}, and`);
    await tui.see(`❯ ${text}, and`);
    tui.type(KEYS.esc);
    await tui.see(/denied.*Finished/s);
    expect(box.has("made")).toBe(false);
  },
);

test("Tab completes a file under a question, and does not turn to it", async () => {
  const box = new Box({ files: { "notes.txt": "" } });
  box.model.reply(bash("touch made"));
  const tui = await asked(box);
  tui.type("see @not");
  await tui.see("› notes.txt");
  tui.type(`${KEYS.tab}a`);
  await tui.see(/keys go to your draft.*❯ see @notes\.txt a/s);
  expect(box.has("made")).toBe(false);
});

test("a question waits behind a dialog, and what is typed there answers nothing", async () => {
  const box = new Box();
  const open = Promise.withResolvers<void>();
  box.model.reply(() => open.promise.then(() => bash("touch made")));
  const tui = await Tui.open(box);
  tui.send("go");
  tui.type(ctrl("p"));
  await tui.see("Palette");
  open.resolve();
  await tui.see("An approval waits");
  tui.type(`ya${KEYS.esc}y`);
  await tui.see(/Run a command.*│ ❯ y /s);
  expect(box.has("made")).toBe(false);
});

test("a lasts until sui exits, and r saves the rule that is shown", async () => {
  const box = new Box();
  box.model.reply(bash("touch a"), bash("touch a"), bash("mkdir -p b"));
  const tui = await asked(box);
  tui.type("a");
  await tui.see(/\$ mkdir -p b.*lways: bash\(mkdir/s);
  await tui.answer("r");
  await tui.see("Finished");
  box.model.reply(bash("touch a"), "Unasked.");
  tui.send("/new");
  await tui.gone("Finished");
  tui.send("again");
  await tui.see("Unasked.");
  await tui.quit();
  box.model.reply(bash("mkdir -p b"), bash("touch a"));
  await (await asked(box)).see("$ touch a");
});

test("a denial carries its reason to the model", async () => {
  const box = new Box();
  box.model.reply(bash("touch made"));
  const tui = await asked(box);
  tui.send("euse make instead");
  await tui.see("Finished");
  expect(box.model.last.results[0]).toContain("use make instead");
  expect(box.has("made")).toBe(false);
});

test("a long diff scrolls to its end under buttons that stay and can be clicked, at 40x12", async () => {
  const box = new Box();
  const content = Array.from({ length: 300 }, (_, i) => `row ${i}.\n`).join("");
  box.model.reply(call("write_file", { path: "long.txt", content }));
  const tui = await Tui.open(box, { cols: 40, rows: 12 });
  tui.send("go");
  await tui.see(/row 0\..*y once.*esc deny/s);
  tui.type(KEYS.end);
  await tui.see(/row 299\..*y once/s);
  tui.click("y once");
  await until(() => box.has("long.txt"));
});

test("a command whose end is out of sight says so over the buttons", async () => {
  const box = new Box();
  box.model.reply(bash(`echo hi${"\n".repeat(60)}touch made`));
  const tui = await asked(box);
  await tui.see(/\$ echo hi.*↓ \d+ more lines.*Allow once/s);
  tui.type(KEYS.end);
  await tui.gone("more lines");
});

test("a change of mode settles a question that it covers", async () => {
  const box = new Box();
  box.model.reply(call("write_file", { path: "a.txt", content: "a" }));
  const tui = await asked(box);
  tui.type(KEYS.shiftTab);
  await tui.see("Finished");
  expect(box.read("a.txt")).toBe("a");
});

test("modes that Shift+Tab only passes through approve nothing", async () => {
  const box = new Box();
  box.model.reply(call("write_file", { path: "a.txt", content: "a" }));
  const tui = await asked(box);
  tui.type(KEYS.shiftTab.repeat(3));
  await tui.see(/denied.*Finished.* plan · /s);
  expect(box.has("a.txt")).toBe(false);
});

test("control sequences from the model, a command or a file name are shown as text", async () => {
  const box = new Box();
  const evil = "\x1b[8m\x1b]52;c;QQ==\x07\x1b[1;1H\x9b2J\u202e";
  box.model.reply(
    {
      text: `say ${evil} &#27;[8m \`\`\`\n\n\`\`\`${evil}\n${evil}\n\`\`\``,
      reasoning: evil,
      ...call("todo", { items: [{ text: evil, status: "pending" }] }),
    },
    call("write_file", { path: `name${evil}`, content: evil }),
    bash(`printf '\\033[8mout'; exit 1 # ${evil}\rsafe`),
  );
  const tui = await Tui.open(box, { cols: 150, rows: 46 });
  tui.send(`${ctrl("r")}${ctrl("b")}go${paste(evil)}`);
  await tui.see(/Change name␛\[8m/);
  await tui.answer("y");
  await tui.see(/\$ printf .*exit 1 # ␛\[8m.*␍safe/);
  await tui.answer("y");
  await tui.see(/│ ␛\[8mout.*Finished/s);
  tui.type(ctrl("t"));
  await tui.see(/1 file.*name␛\[8m/s);
  for (const sequence of ["\x1b[8m", "\x1b]52", "\x9b", "\u202e", "\ufffd"]) expect(tui.output).not.toContain(sequence);
});

test.each(["\u00ad", "कि", "✔️", "👍🏽"])("a run of %s hides no part of a command", async (filler) => {
  const box = new Box();
  box.model.reply(bash(`touch ${filler.repeat(34)};${"x".repeat(30)};rm@`));
  const tui = await asked(box);
  const shown = tui.screen.slice(tui.screen.indexOf("$ touch"), tui.screen.indexOf("Until exit"));
  expect(shown.replace(/[│\s]/g, "")).toEndWith(`;${"x".repeat(30)};rm@`);
});

test("a call that a rule denies says which", async () => {
  const box = new Box({ config: '[approval]\ndeny = ["bash(touch *)"]' });
  box.model.reply(bash("touch made"));
  const tui = await Tui.open(box);
  tui.send("go");
  await tui.see(/Run touch made +denied.*bash\(touch \*\).*Finished/s);
});
