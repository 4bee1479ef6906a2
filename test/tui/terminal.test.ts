import { expect, test } from "bun:test";
import { startDisplay } from "../desktop/window.ts";
import { BINARY, Box, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { bash, call } from "../lib/model.ts";
import { JOIN, Team, THREE } from "../mission/lib.ts";
import { ctrl, KEYS, mouse, Tui } from "./lib.ts";

const ECHO = 8;

/** sui under a shell that stays, so that the terminal can be looked at afterwards. */
async function underShell(box: Box, prefix = "") {
  const script = `${prefix} sh -c 'echo $$ > pid; exec "${BINARY}"'; echo "ended $?"; sleep 60`;
  return Tui.open(box, { command: ["sh", "-c", script] });
}

async function restored(tui: Tui) {
  const { buffer } = tui.emulator;
  await until(() => tui.pty.localFlags & ECHO && buffer.active.type === "normal");
  await until(() => tui.emulator.modes.mouseTrackingMode === "none" && !tui.emulator.modes.bracketedPasteMode);
  expect(tui.emulator.modes.wraparoundMode).toBe(true);
  expect(tui.output.lastIndexOf("\x1b[?25h")).toBeGreaterThan(tui.output.lastIndexOf("\x1b[?25l"));
}

const ENDINGS = {
  quit: (tui) => tui.send("/quit"),
  "Ctrl+C twice": (tui) => tui.type(ctrl("c").repeat(2)),
  SIGTERM: (_, pid) => process.kill(pid, "SIGTERM"),
  "kill -9": (_, pid) => process.kill(pid, "SIGKILL"),
};

test.each(Object.keys(ENDINGS))("the terminal comes back after %s, modes before echo", async (how) => {
  const box = new Box();
  const tui = await underShell(box);
  expect(tui.emulator.modes.mouseTrackingMode).toBe("drag");
  // As a terminal does, this reports the mouse until it is told to stop.
  const moving = setInterval(
    () => tui.output.includes("\x1b[?1002l") || how === "kill -9" || tui.type(mouse(32, 3, 3)),
    1,
  );
  ENDINGS[how](tui, Number(box.read("pid")));
  await restored(tui).finally(() => clearInterval(moving));
  expect(tui.output).not.toContain("[<32");
});

const IS_ROOT = process.getuid() === 0;

test.skipIf(IS_ROOT && lacks("setpriv"))(
  "the terminal comes back after kill -9 where sui may not open it, as after su",
  async () => {
    const box = new Box();
    const tui = await underShell(box, `chmod 0 $(tty); ${IS_ROOT ? "setpriv --bounding-set -all" : ""}`);
    process.kill(Number(box.read("pid")), "SIGKILL");
    await restored(tui);
  },
);

test("the terminal comes back before an error is printed", async () => {
  const box = new Box();
  const tui = new Tui(box, { args: ["--resume", "no-such-run"] });
  expect(await tui.child.exited).toBe(2);
  await tui.see('There is no run "no-such-run"');
  expect(tui.output.indexOf("\x1b[?1049l")).toBeGreaterThan(0);
  expect(tui.output.indexOf("\x1b[?1049l")).toBeLessThan(tui.output.indexOf("There is no run"));
});

test("Ctrl+Z gives the shell its terminal, and fg takes it back with the draft", async () => {
  const tui = new Tui(new Box(), { command: ["bash", "--norc", "-i"], env: { PS1: "ready> " } });
  await tui.see("ready>");
  tui.send(`"${BINARY}"`);
  await tui.see(" ask · ");
  tui.type(`my draft${ctrl("z")}`);
  await tui.see(/Stopped.*ready>/s);
  expect([tui.emulator.buffer.active.type, tui.emulator.modes.mouseTrackingMode]).toEqual(["normal", "none"]);
  tui.send("fg");
  await tui.see("❯ my draft");
  tui.type("!");
  await tui.see("❯ my draft!");
  tui.type(ctrl("q"));
  await tui.see("ready>");
});

test("sui ends when its terminal closes", async () => {
  const tui = await Tui.open(new Box());
  tui.pty.close();
  expect(await tui.child.exited).toBe(130);
});

test("a drag copies through OSC 52, without the margin", async () => {
  const box = new Box();
  box.model.reply("```\nif a:\n    b()\n```");
  const tui = await Tui.open(box);
  tui.send("go");
  await tui.see("Finished");
  expect(await tui.drag("if a:", "b()")).toBe("if a:\n    b()");
});

test("a drag joins what was wrapped and leaves the sidebar out, /copy picks a code block, and addresses are links", async () => {
  const url = `http://localhost:3000/a_b_c?${"key=value&".repeat(9)}end=1`;
  const [prose, code] = [`Start ${"some words ".repeat(12)}at ${url}. Stop`, `run ${"--flag  ".repeat(20)}last`];
  const box = new Box();
  box.model.reply(`${prose}\n\n\`\`\`sh\n${code}\n\`\`\``);
  const tui = await Tui.open(box, { cols: 100, rows: 30 });
  tui.send(`${ctrl("b")}go`);
  await tui.see(/Context.*Finished/s);
  expect(await tui.drag("Start", "Stop")).toBe(prose);
  tui.type(KEYS.esc);
  await tui.gone("Copied");
  expect(await tui.drag("run --flag", "last")).toBe(code);
  tui.send("/copy");
  await tui.see("code block 1");
  tui.type(KEYS.down + KEYS.enter);
  await tui.see("Copied code block 1");
  expect(tui.clipboard).toBe(code);
  expect(tui.output).toContain(`\x1b]8;;${url}\x07`);
  expect(tui.output).not.toContain("]sui;");
});

test("a mission's Apply command can be dragged over or picked in /copy, and works", async () => {
  const team = new Team(THREE, JOIN);
  const tui = await Tui.open(team, { cols: 120, rows: 40, args: ["--yolo"] });
  tui.send("/mission Do it.");
  await tui.see("keeps uncommitted work");
  const dragged = await tui.drag("git diff-tree", "apply");
  tui.send("/copy");
  await tui.see("› Review");
  tui.send("Apply");
  await tui.see("Copied Apply");
  expect(tui.clipboard).toBe(dragged);
  team.sh(dragged);
  expect(team.read("c.txt")).toBe("good\ngood\n");
});

test("a light terminal gets the light theme, unless one is set", async () => {
  const backgroundIn = async (box: Box) => {
    const tui = await Tui.open(box, { env: { COLORTERM: "truecolor" } });
    await until(() => tui.output.includes("\x1b]11;?"));
    tui.type("\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\typed");
    await tui.see("❯ typed");
    return tui.emulator.buffer.active.getLine(2)!.getCell(0)!.getBgColor();
  };
  expect(await backgroundIn(new Box())).toBe(0xffffff);
  expect(await backgroundIn(new Box({ config: '[ui]\ntheme = "slime"' }))).toBe(0x070b14);
});

test("an error in a plugin's timer or promise is shown once, and the chat goes on", async () => {
  const plugin = `import { registerTool, v } from "sui";
    registerTool({ name: "mine", description: "d", schema: v.strictObject({}), run() {
      setInterval(() => { throw new Error("late"); }, 1);
      Promise.reject("dropped");
      return { text: "" };
    } });`;
  const box = new Box({ files: { "../home/.config/sui/plugins/mine.ts": plugin } });
  box.model.reply(call("mine"));
  const tui = await Tui.open(box, { cols: 140, rows: 40, args: ["--yolo"] });
  tui.send("go");
  await tui.see(/Uncaught error in the plugin .*mine.ts: late/);
  await tui.see(/Uncaught error, perhaps in the plugin .*mine.ts: dropped/);
  await tui.see("Finished");
  box.model.reply("Still here.");
  tui.send("again");
  await tui.see("Still here.");
  expect(tui.screen.match(/: late/g)).toHaveLength(1);
  expect(await tui.quit()).toBe(0);
});

test("sui calls only while the terminal is out of focus, and its title says what it does", async () => {
  const box = new Box({ config: '[ui]\nalert = "notification"' });
  box.model.reply("One.", bash("touch made"));
  const tui = await Tui.open(box);
  tui.send("\x1b[Igo");
  await tui.see("Finished");
  tui.send("\x1b[Ogo");
  await tui.see("esc deny");
  expect(
    tui.output
      .split("\x1b]9;")
      .slice(1)
      .map((rest) => rest.split("\x07")[0]),
  ).toEqual(["sui: Run a command"]);
  expect(tui.output).toContain("\x1b]2;? sui · project");
});

test("NO_COLOR gives no colour and a slime of text", async () => {
  const box = new Box();
  box.model.reply("```js\nlet a = 1\n```");
  const tui = await Tui.open(box, { env: { NO_COLOR: "1", COLORTERM: "truecolor" } });
  await tui.see("( o.o )");
  tui.send("go");
  await tui.see("Finished");
  expect(tui.output).not.toMatch(/\[(?:[349][0-8])[;m]/);
});

test("nothing is drawn once the slime naps, or while a question waits", async () => {
  const options = { rows: 40, env: { SUI_MOTION: "full", COLORTERM: "truecolor" } };
  const box = new Box();
  box.model.reply(bash("touch made"));
  const [home, asking] = await Promise.all([Tui.open(new Box(), options), Tui.open(box, options)]);
  asking.send("go");
  await asking.see("esc deny");
  await home.see("z Z");
  await Bun.sleep(200);
  const written = () => [home.output.length, asking.output.length];
  const before = written();
  await Bun.sleep(1500);
  expect(written()).toEqual(before);
  home.type("a");
  await home.gone("z Z");
});

test.skipIf(lacks("tmux", "Xvfb", "xclip") || process.platform !== "linux")(
  "a copy reaches tmux and the desktop, which ignore OSC 52",
  async () => {
    const box = new Box();
    const display = await startDisplay();
    afterTest(display.stop);
    const tmux = (words: string) => box.sh(`tmux -S ../tmux -f /dev/null ${words}`);
    tmux("new -d sleep 60");
    afterTest(() => tmux("kill-server"));
    box.model.reply("Café ✓");
    const tui = await Tui.open(box, { env: { ...display.env, TMUX: `${box.path("../tmux")},0,0` } });
    tui.send("go");
    await tui.see("Finished");
    tui.send("/copy");
    await until(() => tmux("show-buffer || true") === "Café ✓");
    await tui.quit();
    await until(async () => (await display.run("xclip", "-selection", "clipboard", "-out")).text() === "Café ✓");
  },
);
