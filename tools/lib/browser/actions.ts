/** One call of the browser tool. */
import type { Agent } from "../../../core/agent/agent.ts";
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { messageOf, SuiError } from "../../../core/errors.ts";
import { browserSettings } from "../../../core/settings/ui-testing.ts";
import { duration, sleep, within } from "../../../core/util/time.ts";
import type { BrowserArgs } from "../../browser.ts";
import { parseKeys } from "../keys.ts";
import { required, showPng } from "../ui.ts";
import { checkUrl, sandboxServing } from "./address.ts";
import { Browser, type Page } from "./browser.ts";
import { Refused } from "./cdp.ts";
import { findChromium } from "./chromium.ts";
import { find, hasTarget } from "./find.ts";
import { click, fill, focus, press, privateField, scrollTo } from "./input.ts";
import { focusIsPrivate, maskedScreenshot } from "./privacy.ts";
import { hasText, outline, since } from "./snapshot.ts";
import { readTree, type Tree } from "./tree.ts";

const KEY = "browser";
const TIMEOUT_MS = 30_000;
const TEXT_MS = 10_000;
const ELEMENT_MS = 1500;
const SERVER_MS = 10_000;
/** These leave a private field, or send its form, and change nothing in it. */
const HARMLESS_KEYS = ["Tab", "Enter", "Escape"];

function owned(agent: Agent): Browser {
  return agent.resource(KEY, (): Browser => {
    throw new SuiError("No page is open. Use the action open. The browser ends when a turn is stopped or sui exits.");
  });
}

export async function act(args: BrowserArgs, { agent, signal }: ToolContext): Promise<ToolResult> {
  if (args.action === "close") {
    await agent.release(KEY);
    return { text: "The browser is closed." };
  }
  // A link or a form would still reach other hosts.
  if (agent.owns(KEY) && owned(agent).options.allowRemote && !agent.run.config.get(browserSettings).allow_remote)
    await agent.release(KEY);
  const over = new AbortController();
  // The wait for text has its own limit, and missing it is no reason to end the browser.
  const limit = args.wait_for ? TIMEOUT_MS + (args.timeout_ms ?? TEXT_MS) : (args.timeout_ms ?? TIMEOUT_MS);
  try {
    const result = await within(perform(args, agent, over.signal), limit, signal);
    if (result) return result;
    over.abort();
    await agent.release(KEY);
    throw new SuiError(
      `The page did not answer within ${duration(limit)}, and the browser was closed. ` +
        "Its server or a script may hang. Open it again, with a larger timeout_ms if it is only slow.",
    );
  } catch (error) {
    const browser = agent.owns(KEY) ? owned(agent) : undefined;
    const text = [messageOf(error), ...(browser?.log.take() ?? [])].join("\n");
    if (browser?.failure) await agent.release(KEY);
    throw new SuiError(text);
  }
}

async function perform(args: BrowserArgs, agent: Agent, signal: AbortSignal): Promise<ToolResult> {
  const { action, wait_for: wanted, timeout_ms: patience = TEXT_MS } = args;
  const browser = action === "open" ? await open(agent, args, signal) : owned(agent);
  if (action !== "open") await operate(browser, args);
  await browser.settle();

  const look = (): Promise<Tree> => retry(ELEMENT_MS, async () => readTree(await browser.page()));
  const shows = (snapshot: string): boolean => hasText(snapshot, wanted ?? "");
  let snapshot = action === "screenshot" && !wanted ? "" : outline((await look()).root);
  for (const deadline = Date.now() + patience; !shows(snapshot) && Date.now() < deadline; ) {
    await sleep(50);
    snapshot = outline((await look()).root);
  }
  const missed = shows(snapshot) ? [] : [`${JSON.stringify(wanted)} did not appear within ${duration(patience)}.`];
  const png = action === "screenshot" && !missed.length ? await maskedScreenshot(await browser.page()) : undefined;
  const notes = [...missed, ...browser.log.take()];
  if (png) return showPng(agent, png, ["A screenshot of the viewport.", ...notes].join("\n"), args.path);

  const earlier = action === "open" || action === "snapshot" ? undefined : browser.shown;
  browser.shown = snapshot;
  return {
    text: [...notes, since(earlier, snapshot)].join("\n"),
    status: missed.length ? "error" : "ok",
    details: { summary: snapshot.split("\n", 1)[0]?.slice(0, 120) },
  };
}

async function open(agent: Agent, args: BrowserArgs, signal: AbortSignal): Promise<Browser> {
  const { allow_remote: allowRemote, executable } = agent.run.config.get(browserSettings);
  const url = checkUrl(required(args, "url"), allowRemote);
  const { width, height } = args;
  const program = findChromium(executable);
  for (const deadline = Date.now() + SERVER_MS; ; await sleep(200)) {
    const options = { program, allowRemote, beside: await sandboxServing(agent, url) };
    if (agent.owns(KEY) && (owned(agent).failure || !Bun.deepEquals(owned(agent).options, options)))
      await agent.release(KEY);
    signal.throwIfAborted();
    const browser = agent.resource(KEY, () => new Browser(agent, options));
    browser.answer = {};
    browser.log.pending.clear();
    await browser.resize(width, height);
    const error = await browser.open(url);
    // An error status with an empty body is still an answer.
    if (!error || error === "net::ERR_HTTP_RESPONSE_CODE_FAILURE") return browser;
    const refused = error === "net::ERR_CONNECTION_REFUSED";
    // A server that the agent has just started may not listen yet.
    const starting = [...agent.commands.jobs.values()].some((job) => job.alive) || agent.owns("terminal");
    const late = Date.now() > deadline && options.beside === (await sandboxServing(agent, url));
    await browser.settle();
    if (!refused || !starting || late)
      throw new SuiError(
        `${url.href} did not load${refused ? ": nothing listens there. Start its server" : ` (${error})`}.`,
      );
    browser.log.take();
  }
}

async function operate(browser: Browser, args: BrowserArgs): Promise<void> {
  browser.answer = args;
  if (args.url) browser.log.add("url was not opened: that takes the action open.");
  browser.log.pending.clear();
  const onTarget = (use: (page: Page, node: number, tree: Tree) => Promise<void>): Promise<void> =>
    retry(ELEMENT_MS, async () => {
      const page = await browser.page();
      const tree = await readTree(page);
      await use(page, await find(page, tree, args), tree);
    });
  const chords = args.keys === undefined ? [] : parseKeys(args.keys);
  const pressAll = async (): Promise<void> => {
    for (const chord of chords) {
      const page = await browser.page();
      if (!HARMLESS_KEYS.includes(chord.key) && (await focusIsPrivate(page))) throw privateField();
      await press(page, chord);
    }
  };
  switch (args.action) {
    case "click":
      return onTarget(click);
    case "fill": {
      const text = required(args, "text");
      await onTarget((page, node, { privacy }) => {
        if (privacy.hides(node)) throw privateField();
        return fill(page, node, text);
      });
      return pressAll();
    }
    case "press":
      required(args, "keys");
      if (hasTarget(args)) await onTarget(focus);
      return pressAll();
    case "resize":
      return browser.resize(args.width ?? (args.height ? undefined : required(args, "width")), args.height);
    case "screenshot":
      if (hasTarget(args)) await onTarget(scrollTo);
  }
}

/** Pages change while they are read, and an element may still be on its way. A slow page gets two tries too. */
async function retry<T>(ms: number, attempt: () => Promise<T>): Promise<T> {
  for (let first = true, deadline = Date.now() + ms; ; first = false) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Refused) || (!first && Date.now() > deadline)) throw error;
    }
    await sleep(100);
  }
}
