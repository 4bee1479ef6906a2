import { describe, expect, test } from "bun:test";
import { tryLock } from "../../core/journal/lock.ts";
import { Box, lacks, until } from "../lib/box.ts";
import { EDIT, FILES, open, shop, usesChromium } from "./app.ts";
import { lastAt } from "./sshd.ts";

usesChromium();

describe.skipIf(lacks("chromium"))("on opening", () => {
  test("a chat that the last window's agent still holds comes back by itself, and no key is lost", async () => {
    const box = new Box();
    await box.sui(["-p", "hello"]);
    const [id] = box.runs();
    const lock = tryLock(`${box.state}/runs/${id}/lock`)!;
    lastAt(box, { path: box.cwd }, { [`chat :${box.cwd}`]: id, [`draft ${id}`]: "one", preview: true });
    const app = await open(box, []);
    await app.sees("open in another sui");
    await app.page.keyboard.type(" two");
    lock.release();
    await app.sees("Done.");
    await app.sees("Give the address");
    await app.page.keyboard.type(" three\n");
    await until(() => box.model.requests.length > 1);
    expect([box.model.last.messages.at(-1)!.text, box.runs()]).toEqual(["one two three", [id!]]);
  });

  test("keys stay with the message box, though a preview asks for them or a button has gone", async () => {
    const box = new Box({ files: FILES });
    const server = shop(`<input><script>const ask = () => document.querySelector("input").focus();
      ask(); document.querySelector("h1").onclick = ask; fetch("/asked")</script>`);
    lastAt(box, { path: box.cwd }, { preview: true, [`preview :${box.cwd}`]: `${server.port}` });
    box.model.reply(EDIT);
    const app = await open(box, []);
    await until(() => server.asked.includes("/asked"));
    await app.page.keyboard.type("fix it\n");
    await app.button("Allow").click();
    await app.sees("Done in");
    await app.page.keyboard.type("thanks");
    const field = app.page.frameLocator("iframe").locator("input");
    await app.page.frameLocator("iframe").locator("h1").click();
    await app.page.keyboard.type("tea");
    expect([await app.message.inputValue(), await field.inputValue()]).toEqual(["thanks", "tea"]);
  });

  test("a chat opens when it is clicked twice", async () => {
    const box = new Box();
    await box.sui(["-p", "hello"]);
    const app = await open(box);
    await app.sees("What shall we do");
    const row = app.page.getByRole("button", { name: /hello/ });
    await row.evaluate((button: any) => [button.click(), button.click()]);
    await app.sees("Done.");
    await app.send("again");
    await until(() => box.model.requests.length > 1);
    expect(box.model.last.text).toMatch(/hello.*again/s);
  });
});
