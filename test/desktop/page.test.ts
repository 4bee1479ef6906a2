import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { version } from "../../package.json";
import { Compatible, SERVICE_KEY } from "../accounts/lib/keyed.ts";
import { OpenAi } from "../accounts/lib/openai.ts";
import { emptyBox } from "../accounts/lib/service.ts";
import { addPlugin, PNG } from "../acp/lib.ts";
import { Box, lacks, until } from "../lib/box.ts";
import { afterTest } from "../lib/cleanup.ts";
import { bash, call } from "../lib/model.ts";
import { JOIN, Team, THREE } from "../mission/lib.ts";
import { EDIT, FILES, open, shop, usesChromium } from "./app.ts";
import { lastAt } from "./sshd.ts";

usesChromium();

describe.skipIf(lacks("chromium"))("the page", () => {
  test("a picked folder is worked in by keys alone, and reopens with its chat and draft but not its mode", async () => {
    const box = new Box({ files: FILES });
    box.model.reply(EDIT, "It **adds** now.");
    const app = await open(box, [], { picked: box.cwd });
    await app.page.keyboard.press("Control+o");
    await app.sees("What shall we do");
    await app.page.keyboard.type("fix it\n");
    await app.button("Allow").click({ trial: true });
    expect(await app.page.locator(".approval .added code").textContent()).toBe("export const sum = (a, b) => a + b;");
    await app.page.keyboard.press("Control+Shift+Enter");
    await app.sees("Done in");
    expect(box.read("sum.js")).toContain("a + b");
    await app.page.keyboard.type("half a </script> thought");
    await app.button("auto").click();
    await app.close();

    const again = await open(box, []);
    expect(await again.page.locator(".markdown strong").textContent()).toBe("adds");
    expect(await again.message.inputValue()).toBe("half a </script> thought");
    expect(await again.button("ask").getAttribute("aria-pressed")).toBe("true");

    const second = await open(box, []);
    await second.button("Fork it").click();
    await second.sees("Done in");
    expect(box.runs()).toHaveLength(2);
    expect(await second.message.inputValue()).toBe("half a </script> thought");
  });

  test("a long command leaves the buttons in reach, and the mode settles a waiting edit", async () => {
    const box = new Box({ files: FILES });
    box.model.reply(bash("touch made\n".repeat(400)), EDIT, { text: "Half", cut: "hang" });
    const app = await open(box);
    await app.page.setViewportSize({ width: 720, height: 480 });
    await app.send("go");
    for (const name of ["Allow", "Deny", "edits"]) {
      const { x, y, width, height } = (await app.button(name).boundingBox())!;
      expect([x + width <= 720, y > 0 && y + height <= 480]).toEqual([true, true]);
    }
    await app.page.getByLabel("Say what to do instead").fill("edit it instead");
    await app.page.setViewportSize({ width: 1100, height: 700 });
    await app.button("New chat").click();
    await app.sees("Ask a question");
    await app.page.getByRole("button", { name: /^go\b/ }).click();
    await app.button("Deny").click();
    await app.sees("Change sum.js");
    await app.button("edits").click();
    await app.sees("Half");
    expect(box.model.last.results).toEqual([
      expect.stringContaining("edit it instead"),
      expect.stringContaining("Edited"),
    ]);
    expect(box.has("made")).toBe(false);
    await app.message.press("Escape");
    await app.button("Continue").click();
    await app.sees("Done.");
  });

  test("a large diff arrives whole, a hook's refusal says why, and an import's report follows to its chat", async () => {
    const record = { type: "user", uuid: "1", sessionId: "s", message: { role: "user", content: "from elsewhere" } };
    const config = `[[hooks.before_tool]]\ncommand = 'echo "Not" today; exit 1'`;
    const box = new Box({ config, files: { "old.jsonl": JSON.stringify(record) } });
    box.model.reply(call("write_file", { path: "big", content: `${"🍵".repeat(50)}"\n`.repeat(6000) }));
    const app = await open(box);
    await app.send("go");
    await app.sees("5700 more lines");
    await app.button("Allow").click();
    await app.sees("Not today");
    await app.sees("Done in");
    await app.send("/import old.jsonl");
    await app.page.getByRole("log").getByText("from elsewhere", { exact: true }).waitFor();
    await app.sees("Imported 1 message");
  });

  test("text from a model or a tool stays text", async () => {
    const server = shop();
    const url = `http://localhost:${server.port}`;
    const hostile = `<img src=x onerror="document.title='run'"><iframe src="${url}"></iframe>`;
    const box = new Box({ files: { "a.html": hostile } });
    box.model.reply(bash("cat a.html"), {
      text: `${hostile}\n\n![leak](${url}/leak) [js](javascript:alert(1))\n\nEnd`,
      gapMs: 1,
    });
    const app = await open(box);
    await app.send(hostile);
    await app.sees("Done in");
    await app.page.getByRole("button", { name: /cat a.html/ }).click();
    const log = app.page.getByRole("log");
    expect((await log.textContent())!.split(hostile)).toHaveLength(4);
    expect([await log.locator("img, iframe, a, script").count(), await app.button("js").count()]).toEqual([0, 0]);
    expect([await app.page.title(), server.asked]).toEqual(["SUI Desktop", []]);
  });

  test("a chat of another signature says what changed, and goes on", async () => {
    const box = new Box();
    await box.sui(["-p", "hello"]);
    addPlugin(box);
    lastAt(box, { path: box.cwd }, { [`chat :${box.cwd}`]: box.runs()[0] });
    const app = await open(box, []);
    await app.sees(/another signature: .*more/);
    await app.button("Go on with it").click();
    await app.sees("Done.");
    await app.message.press("ArrowUp");
    await app.button("Send").click();
    await app.sees("New epoch");
    await until(() => box.model.last.text.endsWith("hello") && box.model.last.tools.includes("more"));
  });

  test("a draft outlives its chat", async () => {
    const box = new Box();
    lastAt(box, { path: box.cwd }, { [`chat :${box.cwd}`]: "deleted", "draft deleted": "my words" });
    const app = await open(box, []);
    await app.button("Start a new chat").click();
    await app.sees("What shall we do");
    expect(await app.message.inputValue()).toBe("my words");
  });

  test("a goal, undo, trust, rewind and deletion have controls, and commands complete", async () => {
    const box = new Box({ files: { ...FILES, ".sui/commands/ship.md": "Ship it now." } }).git();
    box.model.reply(EDIT, { text: "Half", cut: "hang" }, "Shipped.");
    const app = await open(box);
    await app.button("Review").click();
    await app.sees("Ship it now.");
    await app.button("Trust").click();
    await app.sees("Trusted, until");
    await app.button("edits").click();
    await app.button("Goal").click();
    await app.send("it adds --until false");
    await app.sees("Half");
    await app.button("Halt").click();
    await app.sees("Goal halted");
    await app.button("Stop").click();
    await app.button("Undo the last turn's changes").click();
    await app.sees("Undid");
    expect(box.read("sum.js")).toBe(FILES["sum.js"]);

    await app.button("Redo them").click({ trial: true });
    await app.message.fill("/sh");
    await app.page.getByRole("option", { name: "/ship" }).waitFor();
    await app.message.press("Tab");
    await app.message.press("Enter");
    await app.sees("Shipped.");
    await app.button("Redo them").click({ trial: true });
    await app.page.keyboard.press("Control+p");
    await app.choose("/rewind");
    await app.choose("Ship it now.");
    await until(async () => (await app.message.inputValue()) === "Ship it now.");
    expect([box.runs().length, await app.page.getByText("Shipped.").count()]).toEqual([2, 0]);

    const fork = app.page.locator(".chats .entry:has([aria-pressed=true])");
    await fork.getByLabel("Delete this chat").click();
    await app.button("Delete").click();
    await app.sees("What shall we do");
    expect(await app.page.locator(".chats .entry").count()).toBe(1);
    expect(await app.message.inputValue()).toBe("Ship it now.");
  });

  test("a reply that is too deep or wide to draw is shown as text, and the chat goes on", async () => {
    const box = new Box();
    box.model.reply(
      `${">".repeat(11_000)} deep\n\n${"|a".repeat(900)}\n${"|-".repeat(900)}\n${"a\n".repeat(3000)}\nEnd`,
      "Still **here**.",
    );
    await box.sui(["first"]);
    const app = await open(box);
    await app.page.getByRole("button", { name: /first/ }).click();
    await app.sees(">>> deep");
    await app.sees(/End$/);
    expect(await app.page.locator("td").count()).toBe(0);
    await app.send("second");
    await app.sees("Still here.");
  });

  test("images come by button, drop and paste, up to the limits, and a draft keeps them", async () => {
    const box = new Box({ profile: "image_input = true" });
    const app = await open(box);
    const pick = (...sizes: number[]) =>
      app.page
        .locator("[type=file]")
        .setInputFiles(
          sizes.map((size) => ({ name: `${size}.png`, mimeType: "image/png", buffer: Buffer.alloc(size) })),
        );
    await pick((4 << 20) + 1);
    await app.sees("is over 4 MiB");
    await pick(4 << 20, (4 << 20) - 1, 2);
    await app.sees("8 MiB of images, so 2.png was left out");
    await app.send("kept");
    await app.sees("is not a readable");
    expect(await app.message.inputValue()).toBe("kept");
    for (const size of [4 << 20, (4 << 20) - 1]) await app.button(`Remove ${size}.png`).click();

    await app.message.evaluate((box: any, png) => {
      const { DataTransfer, DragEvent, ClipboardEvent } = globalThis as any;
      const data = new DataTransfer();
      for (const name of "abc") data.items.add(new File([Uint8Array.fromBase64(png)], name, { type: "image/png" }));
      box.dispatchEvent(new DragEvent("drop", { dataTransfer: data, bubbles: true }));
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData: data }));
    }, PNG);
    await app.sees("can have 4 images");
    await app.close();
    const again = await open(box);
    await again.button("Send").click();
    await again.page.getByAltText("Attachment").nth(3).waitFor();
    expect((await until(() => box.model.last)).raw.split(PNG)).toHaveLength(5);
  });

  test("a provider is set up, and its models are searched, refreshed and picked", async () => {
    const box = new Box();
    rmSync(box.configFile);
    const router = new Compatible(box);
    box.env.SUI_OPENROUTER_URL = router.url;
    const app = await open(box);
    await app.button("Add a provider").click();
    await app.choose("OpenRouter");
    const key = app.page.locator("[type=password]");
    await app.choose(/file/i);
    await key.fill(SERVICE_KEY);
    await key.press("Enter");
    await app.choose("beta");
    await app.page.getByRole("button", { name: "beta" }).click();
    await app.page.getByRole("option", { name: "alpha" }).waitFor();
    router.models.push({ id: "gamma" });
    await app.button("Refresh models").click();
    await app.sees("gamma");
    await app.page.getByRole("combobox").fill("gam");
    await app.page.keyboard.press("Enter");
    await app.page.getByRole("button", { name: "gamma" }).click();
    await app.button("high").click();
    await app.page.keyboard.press("Escape");
    await app.send("hi");
    await app.sees("Done.");
    expect(box.model.last.body.model).toBe("gamma");
    expect(box.journal()).toContainEqual(expect.objectContaining({ type: "epoch", effort: "high" }));
    await app.close();
    expect(box.read(`${box.state}/desktop.json`)).not.toContain(SERVICE_KEY);
  });

  test("a ChatGPT plan asks for no model, and has its catalogue's efforts, with one that sui cannot send disabled", async () => {
    const box = emptyBox();
    const openai = new OpenAi(box);
    openai.models = openai.models.map((model) => ({ ...model, default_reasoning_level: "low" }));
    const app = await open(box);
    await app.button("Add a provider").click();
    await app.choose(/Codex sign-in/);
    await app.choose(/paste the address back/);
    const page = await app.page.getByText(/oauth\/authorize/).innerText();
    await app.page
      .getByRole("dialog")
      .getByRole("textbox")
      .fill(await openai.approve(page));
    await app.page.keyboard.press("Enter");
    await app.page.getByRole("button", { name: "gpt-6.2-sol" }).waitFor();
    await app.send("hi");
    await app.sees("Done.");
    expect(box.model.last.body).toMatchObject({ model: "gpt-6.2-sol", reasoning: { effort: "low" } });
    await app.page.getByTitle("Pick a model").click();
    await app.button("ultra").waitFor();
    const efforts = app.page.getByRole("group", { name: "Effort" });
    expect(await efforts.locator(":enabled").allTextContents()).toEqual(["default", "low", "medium", "high"]);
    expect(await efforts.locator(":disabled").allTextContents()).toEqual(["ultra"]);
  });

  test("a mission shows a retry, is taken up again, and shows its tasks and branch, also after a restart", async () => {
    const team = new Team(THREE, JOIN);
    const overloaded = { status: 503, headers: { "retry-after": "30" } };
    team.intercept = () => overloaded;
    const app = await open(team);
    await app.button("Mission").click();
    await app.send("Write the files");
    await app.sees(/orchestrator: .*503.*Retry 1 at /);
    await app.button("Stop").click();
    team.intercept = () => undefined;
    await app.button("Continue").click();
    await app.button("Allow").click();
    await app.sees("Mission accepted");
    await app.sees(team.branch);
    await app.close();
    await (await open(team, [])).sees("3 of 3 tasks accepted");
  });

  test("a long chat scrolls to its first message and back, with few rows drawn", async () => {
    const box = new Box();
    box.model.reply(
      ...Array.from({ length: 70 }, (_, i) => ({ text: `Step ${i}.`, ...bash(`echo ${i}`) })),
      "The end.",
    );
    await box.sui(["--yolo", "the very first"]);
    const app = await open(box);
    await app.page.getByRole("button", { name: /the very first/ }).click();
    await app.sees("The end.");
    const log = app.page.getByRole("log");
    for (const [step, text] of [
      [-700, "the very first"],
      [700, "The end."],
    ] as const) {
      await until(async () =>
        (await log.evaluate((box: any, by) => [box.scrollBy(0, by), box.textContent][1], step)).includes(text),
      );
      expect(await log.locator("article").count()).toBeLessThanOrEqual(80);
    }
  });

  test("an area is sent from a page that forbids frames, and that page cannot use the bridge", async () => {
    const box = new Box({ profile: "image_input = true" });
    const attack = `<script>let token = "guess";
      try { token = JSON.parse(parent.document.getElementById("boot").textContent).token } catch {}
      try { top.location = "/took-over" } catch {}
      suiPost(token, { id: 1, method: "save", args: ["taken", 1] }).then(() => fetch("/tried"))</script>`;
    const saved = `${box.state}/desktop.json`;
    const server = shop(attack, { "x-frame-options": "DENY", "content-security-policy": "frame-ancestors 'none'" });
    const app = await open(box);
    await app.button("Preview").click();
    const go = async (address: string) => {
      await app.page.getByLabel("Address").fill(address);
      await app.page.keyboard.press("Enter");
    };
    await go(`http://me:dummy-password@localhost:${server.port}`);
    await app.sees("Give the port or address");
    await app.page.keyboard.press("Control+b");
    expect(await until(() => /.*"sidebar".*/.exec(box.has(saved) ? box.read(saved) : "")?.[0])).not.toContain("dummy");
    await go(`${server.port}/shop`);
    const { x, y } = (await app.page.frameLocator("iframe").locator(".card").nth(2).boundingBox())!;
    await app.button("Annotate").click();
    await app.page.mouse.move(x + 5, y + 5);
    await app.page.mouse.down();
    await app.page.mouse.move(x + 105, y + 165);
    await app.page.mouse.up();
    await app.page.getByLabel("Note").fill("Too tall");
    await app.button("Send note").evaluate((button: any) => [button.click(), button.click()]);
    const { text, raw } = await until(() => box.model.last);
    expect(text).toMatch(/Too tall\n\n.*"\/shop"\nArea: 100×160 .* inside div.card:nth-child\(3\)\nIts text: "Oolong/);
    expect(text).toContain(`preview of localhost:${server.port}/shop`);
    expect(raw).toContain("data:image/png;base64,");
    await until(() => server.asked.includes("/tried"));
    await app.sees("Done.");
    await app.close();
    expect(JSON.stringify(box.journal()).match(/Too tall\\n/g)).toHaveLength(1);
    expect(server.asked).not.toContain("/took-over");
    expect(box.read(saved)).not.toContain("taken");
  });

  test("the update button says what `sui update` finds, and why it fails", async () => {
    const box = new Box();
    let latest = version;
    const fetch = ({ url }: Request) => new Response(latest, { status: url.endsWith("VERSION") ? 200 : 404 });
    const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
    afterTest(() => server.stop(true));
    box.env.SUI_RELEASE_URL = server.url.origin;
    const app = await open(box, []);
    await app.page.keyboard.press("Control+,");
    await app.button("Check for updates").click();
    await app.sees("is up to date");
    latest = "99.0.0";
    await app.button("Check for updates").click();
    await app.button("Update now").click();
    await app.sees("release v99.0.0 could not be downloaded");
  });
});
