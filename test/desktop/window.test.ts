import { describe, expect, test } from "bun:test";
import { Box, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { EDIT, FILES, shop } from "./app.ts";
import { lastAt, SSHD, sshHost } from "./sshd.ts";
import { hasWebKit, startDisplay } from "./window.ts";

async function screen(box: Box) {
  const { env, run, stop } = await startDisplay();
  afterTest(stop);
  Object.assign(box.env, env);
  const x = (...args: (string | number)[]) => run("xdotool", ...args);
  const saved = () => (box.has(`${box.state}/desktop.json`) ? box.read(`${box.state}/desktop.json`) : "");
  /** Nothing outside the window can see when it is ready, so the keys are pressed until they have had their effect. */
  const press = (keys: string, done: () => unknown) =>
    until(async () => done() || void [await x("key", keys), await Bun.sleep(300)], keys);
  await x("mousemove", 500, 300);
  return { run, x, saved, press };
}

describe.skipIf(!hasWebKit || lacks("Xvfb", "xdotool", "ssh", SSHD, "ss"))("the real window", () => {
  test("opens an SSH workspace, approves an edit, annotates the preview and resumes after a restart", async () => {
    const box = new Box();
    const { remote } = await sshHost(box, { files: FILES, profile: "image_input = true" });
    const call = JSON.stringify({
      id: "1",
      method: "suiPost",
      params: ["guess", { id: 1, method: "save", args: ["taken", 1] }],
    });
    const server = shop(`<input><script>webkit.messageHandlers.__webview__.postMessage('${call}');
      document.cookie = "a=1"; document.querySelector("input").focus();
      requestAnimationFrame(() => fetch("/tried/" + document.cookie))</script>`);
    remote.model.reply(EDIT, "It adds now.");
    const key = `devbox:${remote.cwd}`;
    lastAt(box, { host: "devbox", path: remote.cwd }, { preview: true, [`preview ${key}`]: `${server.port}` });
    const { run, x, saved, press } = await screen(box);
    const first = box.start(["desktop"]);
    await until(
      () => server.asked.includes("/tried/a=1"),
      () => `${server.asked}`,
    );
    expect((await run("ss", "-ltunpH")).text()).not.toContain(`pid=${first.child.pid},`);

    await x("type", "fix it");
    await press("Return", () => remote.model.requests.length);
    await press("ctrl+shift+Return", () => remote.read("sum.js").includes("a + b"));
    await until(() => remote.journal().at(-1).type === "turn_end");

    await x("mousemove", 1180, 25, "click", 1);
    // A click starts the pick over, so each gets time to finish.
    let clickedAt = 0;
    await until(async () => {
      if (saved().includes(`"note ${key}"`)) return true;
      if (Date.now() - clickedAt < 4000) return false;
      clickedAt = Date.now();
      await x("sleep", 0.2, "mousemove", 1140, 357, "click", 1);
    });
    await press("Return", () => remote.model.requests.length > 2);
    const { text, raw } = remote.model.last;
    expect(text).toContain("Element: div.card:nth-child(2) > button.buy");
    const picture = Buffer.from(/base64,([^"]+)/.exec(raw)![1]!, "base64");
    expect((await new Bun.Image(picture).metadata()).height).toBe(34 + 2 * 32);

    await x("key", "ctrl+l", "type", "a draft");
    await until(() => saved().includes('"a draft"'), saved);
    if (process.env.SUI_SCREENSHOT) await run("import", "-window", "root", process.env.SUI_SCREENSHOT);
    first.child.kill();
    await first.child.exited;
    const sent = remote.model.requests.length;
    server.asked.length = 0;
    box.start(["desktop"]);
    await x("mousemove", 500, 300);
    await until(() => server.asked.includes("/tried/a=1"));
    await press("Return", () => remote.model.requests.length > sent);
    expect(remote.model.last.text).toMatch(/It adds now.*a draft$/s);
    expect([remote.runs().length, saved().includes("taken")]).toEqual([1, false]);
  });

  test("opens a folder through the system's picker", async () => {
    const box = new Box();
    const { x, saved, press } = await screen(box);
    box.start(["desktop"]);
    const picker = await until(async () => {
      await x("key", "ctrl+o", "sleep", 1);
      return (await x("search", "--onlyvisible", "--name", "Open a folder")).text().trim();
    });
    await x("windowfocus", "--sync", picker, "key", "ctrl+l", "sleep", 0.3, "type", `${box.cwd}/`);
    await press("Return", () => saved().includes(box.cwd));
    await until(() => box.runs().length);
  });

  test("says what is missing, and loads no library from the working directory", async () => {
    const box = new Box({ files: { "libwebkitgtk-6.0.so.4": "" } });
    expect(await box.sui(["desktop"])).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("there is no display"),
    });
    const { exit, stderr } = await box.sui(["desktop"], { env: { LD_LIBRARY_PATH: box.cwd } });
    expect([exit, stderr]).toEqual([1, expect.stringMatching(/needs WebKitGTK 6.0.*\n {2}sudo .*webkitgtk/)]);
  });
});
