/** Desktop's start beside an empty webview's, under Xvfb; and large chats, replies, diffs and lists, in Chromium. */
import { dlopen } from "bun:ffi";
import { closeBrowser, showPage } from "../test/desktop/lib.ts";
import { startDisplay } from "../test/desktop/window.ts";
import { BINARY, Home } from "./lib/home.ts";
import { type Answer, chunk, eventStream, serveModel, summaries } from "./lib/model.ts";
import { median } from "./lib/stats.ts";

const STARTS = 7;
const MESSAGES = 10_000;
const RUNS = 10_000;
const SECTION = `### A heading\n\nSome **bold** prose with \`code\` in it, ${"and more words to wrap, ".repeat(12)}ends here.

- one item\n- another item\n\n| a | b |\n|---|---|\n| 1 | 2 |\n
\`\`\`ts\n${'export const value = compute("text", 42); // why\n'.repeat(12)}\`\`\`\n\n`;

/** About 2,000 tokens a second. */
async function* stream(): AsyncGenerator<string> {
  const text = `${SECTION.repeat(40)}Streamed.`;
  for (let sent = 0; sent < text.length; sent += 40, await Bun.sleep(5))
    yield chunk({ content: text.slice(sent, sent + 40) });
  yield `${chunk({}, "stop")}data: [DONE]\n\n`;
}

const script: Answer[] = [];
using server = serveModel(
  async (request) => summaries(await request.text()) || (script.shift() ?? eventStream(stream())),
);
using home = new Home();
home.configure(server, "context_window = 100000000\n");

const show = (name: string, value: string): void => console.log(`${name.padEnd(60)}${value}`);

async function starts(): Promise<void> {
  const empty = `${home.root}/empty`;
  const entrypoints = [`${import.meta.dir}/lib/empty-window.ts`];
  await Bun.build({ entrypoints, compile: { outfile: empty }, bytecode: true, format: "esm", minify: true });
  const { env, run, stop } = await startDisplay();
  const { symbols: x } = dlopen("libXtst.so.6", {
    XOpenDisplay: { args: ["ptr"], returns: "ptr" },
    XKeysymToKeycode: { args: ["ptr", "u64"], returns: "u8" },
    XGetSelectionOwner: { args: ["ptr", "u64"], returns: "u32" },
    XTestFakeKeyEvent: { args: ["ptr", "u32", "i32", "u64"] },
  });
  const display = x.XOpenDisplay(Buffer.from(`${env.DISPLAY}\0`));
  const press = (...symbols: number[]): void => {
    const codes = symbols.map((symbol) => x.XKeysymToKeycode(display, symbol));
    for (const down of [1, 0]) for (const code of codes) x.XTestFakeKeyEvent(display, code, down, 0);
  };
  const [A, SHIFT, LEFT, PRIMARY] = [0x61, 0xffe1, 0xff51, 1];
  await run("xdotool", "mousemove", 600, 400);

  /** A letter is typed and selected until X has a selection, which only a working text box can make. */
  async function untilTyped(argv: string[]): Promise<number> {
    const startedAt = performance.now();
    const child = Bun.spawn(argv, { env: { ...home.env, ...env }, stderr: "ignore" });
    for (; !x.XGetSelectionOwner(display, PRIMARY); await Bun.sleep(20)) {
      if (performance.now() - startedAt > 20_000) throw new Error(`${argv[0]} took no input.`);
      press(A);
      press(SHIFT, LEFT);
    }
    const ms = performance.now() - startedAt;
    child.kill();
    await child.exited;
    await Bun.sleep(300);
    return ms;
  }

  const [bare, ours]: [number[], number[]] = [[], []];
  try {
    while (ours.length < STARTS) {
      bare.push(await untilTyped([empty]));
      ours.push(await untilTyped([BINARY, "desktop", home.project]));
    }
  } finally {
    // Not before the end: Xlib ends a process whose display has gone.
    process.on("exit", stop);
  }
  show("Spawn to typed text, an empty webview", `${median(bare).toFixed(0)} ms`);
  show("Spawn to typed text, Desktop", `${median(ours).toFixed(0)} ms, ${(median(ours) / median(bare)).toFixed(2)}×`);
}

interface TraceEvent {
  name: string;
  tid: number;
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

async function longChat(): Promise<void> {
  const cwd = home.folder("long");
  const records = Array.from({ length: MESSAGES }, (_, i) => {
    const type = i % 2 ? "assistant" : "user";
    const message = { role: type, content: [{ type: "text", text: i % 2 ? `${SECTION}reply${i}` : `question ${i}` }] };
    return JSON.stringify({ type, uuid: `${i}`, parentUuid: i ? `${i - 1}` : null, sessionId: "s", cwd, message });
  });
  home.write(`${cwd}/chat.jsonl`, `${records.join("\n")}\n`);
  await home.sui(["import", "chat.jsonl"], cwd);
  const app = await showPage([cwd], home.env);
  const { page } = app;
  const browser = page.context().browser();
  // Not a locator, whose own search would be among the page's tasks.
  const shows = async (selector: string, text = ""): Promise<void> => {
    const last = `[...document.querySelectorAll("${selector}")].at(-1)?.textContent.slice(-200).includes("${text}")`;
    for (let tries = 0; !(await page.evaluate(last)); await Bun.sleep(50))
      if (++tries > 1000) throw new Error(`${selector} "${text}" was never shown.`);
  };

  async function longestTask(name: string, work: () => Promise<unknown>): Promise<void> {
    await browser?.startTracing(page, { categories: ["toplevel"] });
    const startedAt = performance.now();
    await work();
    const ms = (performance.now() - startedAt).toFixed(0);
    const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
    const threads = events.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid);
    const tasks = events.filter((one) => threads.includes(one.tid) && one.name.endsWith("RunTask"));
    const most = (key: "dur" | "tdur"): string => (Math.max(...tasks.map((one) => one[key] ?? 0)) / 1000).toFixed(0);
    show(
      `Longest task, ${name}`,
      `${most("tdur")} ms of CPU, ${most("dur")} ms in all, of ${tasks.length} tasks in ${ms} ms`,
    );
  }

  await shows(".chats button");
  await longestTask("opening a chat of 10,000 messages", async () => {
    await page.evaluate('document.querySelector(".chats button").click()');
    await shows("article.reply", `reply${MESSAGES - 1}`);
  });
  await longestTask("400 frames of scrolling up and down", () =>
    page.evaluate(`(async () => {
      for (let frame = 0; frame < 400; frame++) {
        document.querySelector(".scroller").scrollBy(0, frame < 300 ? -250 : 250);
        await new Promise(requestAnimationFrame);
      }
    })()`),
  );
  await app.message.fill("go");
  await longestTask("a reply at 2,000 tokens a second", async () => {
    await page.keyboard.press("Enter");
    await shows("article.reply", "Streamed.");
    await Bun.sleep(300);
  });

  const knots = ["*a ", "![[", "[a](", "> ", "a_", "- ", "<a ", "|a"].map((knot) => knot.repeat(30_000 / knot.length));
  const lines = Array.from({ length: 100_000 }, (_, i) => `export const value${i} = compute("some text", ${i});\n`);
  const turns: [name: string, answers: Answer[], sign: string][] = [
    ["a reply of 240 KB of knotted Markdown", [`${knots.join("\n\n")}\n\n---`], ".markdown hr"],
    ["a reply that is one line of 10 MB", ["word ".repeat(2 << 20)], ".markdown > .more"],
    ["the approval of a 5 MB diff", [[["write_file", { path: "big.ts", content: lines.join("") }]]], ".approval .line"],
  ];
  for (const [name, answers, sign] of turns) {
    await page.keyboard.press("Control+n");
    await shows(".scroller .centred");
    script.push(...answers);
    await page.keyboard.type("go");
    await longestTask(name, async () => {
      await page.keyboard.press("Enter");
      await shows(sign);
      // Until the whole reply has come, too.
      await shows(".composer [aria-label=Send], .approval");
    });
  }

  for (let i = 0; i < RUNS; i++)
    home.write(
      `${home.runs}/run-${i}/run.json`,
      JSON.stringify({ kind: "chat", cwd, title: i ? `Chat number ${i}` : "The oldest" }),
    );
  await longestTask("listing and searching 10,000 chats", async () => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type("oldest");
    await shows(".choices", "The oldest");
  });
  await app.close();
  await closeBrowser();
}

if (process.argv[2] !== "start") await longChat();
if (process.argv[2] !== "chat") await starts();
process.exit();
