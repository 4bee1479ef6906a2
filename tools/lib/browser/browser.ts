/** One agent's browser, and its pages. The newest page is the one that actions reach. */
import type { Protocol } from "devtools-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import { SuiError } from "../../../core/errors.ts";
import { sleep } from "../../../core/util/time.ts";
import { type Channel, unlessRefused } from "./cdp.ts";
import { Chromium, type LaunchOptions } from "./chromium.ts";
import { PageLog } from "./log.ts";
import { releaseNodes } from "./script.ts";

const LOAD_MS = 10_000;
const REQUESTS_MS = 2000;
const IDLE_MS = 30 * 60_000;
const ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
/** Lets the page run what an event has queued, and draw once. A page that is not shown draws nothing. */
const NEXT_FRAME = "new Promise(done => { requestAnimationFrame(() => setTimeout(done)); setTimeout(done, 50) })";

export interface Page extends Channel {
  id: string;
  sessionId: string;
  loading: boolean;
  ready: Promise<unknown>;
}

export class Browser {
  readonly log: PageLog;
  /** How confirm() and prompt() are answered during the present action. */
  answer: { accept?: boolean; text?: string } = {};
  /** The snapshot that the model saw last. */
  shown = "";
  private viewport = { width: 1280, height: 720 };
  private pages: Page[] = [];
  private readonly chromium: Chromium;
  private readonly root: Channel;
  private readonly started: Promise<unknown>;
  private readonly idle: NodeJS.Timeout;

  constructor(
    agent: Agent,
    readonly options: LaunchOptions,
  ) {
    this.log = new PageLog(options.allowRemote, (text) => agent.run.secrets.mask(text));
    this.chromium = new Chromium(options, agent.commands.env);
    this.idle = setTimeout(() => agent.release("browser"), IDLE_MS).unref();
    this.root = this.chromium.connection.channel();
    this.root.on("Target.detachedFromTarget", ({ sessionId }) => {
      this.pages = this.pages.filter((page) => page.sessionId !== sessionId);
    });
    this.root.on("Browser.downloadWillBegin", ({ url }) => this.log.add(`The download of ${url} was not saved.`));
    this.started = Promise.all([
      this.attachUnder(this.root, [{ type: "page" }, { type: "service_worker" }, { type: "shared_worker" }]),
      this.root.send("Browser.setDownloadBehavior", { behavior: "deny", eventsEnabled: true }),
    ]);
    this.started.catch(() => {});
  }

  /** Why it can no longer be used. */
  get failure(): Error | undefined {
    return this.chromium.connection.failure;
  }

  async page(): Promise<Page> {
    this.idle.refresh();
    await this.started;
    if (!this.pages.length) await this.root.send("Target.createTarget", { url: "about:blank" });
    const page = this.pages.at(-1);
    if (!page) throw new SuiError("The browser opened no page. Close it, and open the page again.");
    await page.ready;
    return page;
  }

  /** Returns Chromium's error, if the page did not load. */
  async open(url: URL): Promise<string | undefined> {
    const page = await this.page();
    const { errorText, loaderId } = await page.send("Page.navigate", { url: url.href });
    // An address that differs only in its fragment loads nothing, and the files may have changed.
    if (!errorText && !loaderId) await page.send("Page.reload", {});
    return errorText;
  }

  async resize(width = this.viewport.width, height = this.viewport.height): Promise<void> {
    this.viewport = { width, height };
    await Promise.all(this.pages.map((page) => this.fit(page)));
  }

  /** Waits, for a bounded time, until the page has loaded and the action's requests are answered. */
  async settle(): Promise<void> {
    const start = Date.now();
    const { pending } = this.log;
    const busy = (): boolean =>
      Date.now() - start < (this.pages.at(-1)?.loading ? LOAD_MS : pending.size ? REQUESTS_MS : 0);
    do {
      while (busy() && !this.failure) await sleep(4);
      await this.page()
        .then((page) =>
          Promise.all([
            releaseNodes(page),
            page.send("Runtime.evaluate", { expression: NEXT_FRAME, awaitPromise: true }),
          ]),
        )
        .catch(unlessRefused);
    } while (busy());
    for (const url of pending.values()) this.log.add(`No complete answer yet from ${url}`);
  }

  close(): Promise<void> {
    clearTimeout(this.idle);
    return this.chromium.close();
  }

  private fit(page: Channel): Promise<void> {
    return page.send("Emulation.setDeviceMetricsOverride", { ...this.viewport, deviceScaleFactor: 1, mobile: false });
  }

  private attachUnder(parent: Channel, filter: Protocol.Target.TargetFilter): Promise<void> {
    parent.on("Target.attachedToTarget", (target) => this.attach(target));
    return parent.send("Target.setAutoAttach", { ...ATTACH, filter });
  }

  /** A new page or worker is held until it is watched, so that its first error is not missed. */
  private attach({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    const channel = this.chromium.connection.channel(sessionId);
    const page: Page = { ...channel, id: targetInfo.targetId, sessionId, loading: false, ready: Promise.resolve() };
    const isPage = targetInfo.type === "page";
    if (isPage && this.pages.push(page) > 1) this.log.add("A new tab opened. Actions reach it until it closes.");
    page.ready = Promise.allSettled([
      this.log.watch(channel),
      this.attachUnder(channel, [{ type: "worker" }]),
      isPage && this.watchPage(page),
      channel.send("Runtime.runIfWaitingForDebugger"),
    ]);
  }

  private watchPage(page: Page): Promise<unknown> {
    const loading = (value: boolean) => (event: { frameId: string }) => {
      if (event.frameId === page.id) page.loading = value;
    };
    page.on("Page.frameStartedLoading", loading(true));
    page.on("Page.frameStoppedLoading", loading(false));
    page.on("Inspector.targetCrashed", () =>
      this.chromium.connection.fail(new SuiError("The page crashed, perhaps out of memory. Open it again.")),
    );
    page.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }) => {
      const asks = type === "confirm" || type === "prompt";
      const accept = !asks || this.answer.accept === true;
      const cure = `To accept it, repeat with accept: true${type === "prompt" ? " and text" : ""}.`;
      this.log.add(`${type}(${JSON.stringify(message)}) was ${accept ? "accepted." : `dismissed. ${cure}`}`);
      page
        .send("Page.handleJavaScriptDialog", { accept, promptText: this.answer.text ?? defaultPrompt })
        .catch(() => {});
    });
    return Promise.all([page.send("Page.enable", {}), page.send("Inspector.enable"), this.fit(page)]);
  }
}
