/** The state of the screen, and what commands, views and settings act through. */
import { basename } from "node:path";
import { Config } from "../core/config/config.ts";
import { EXIT, messageOf, SuiError } from "../core/errors.ts";
import type { Session, SessionOptions } from "../core/session.ts";
import { MOTIONS, uiSettings } from "../core/settings/ui.ts";
import { within } from "../core/util/time.ts";
import { Approvals } from "./approval/approvals.ts";
import type { Chat } from "./chat/chat.ts";
import { Composer } from "./composer/composer.ts";
import { Scroller } from "./dialogs/dialog.ts";
import { Dialogs } from "./dialogs/dialogs.ts";
import { Typing } from "./dialogs/typing.ts";
import { type ViewPage, views } from "./extend.ts";
import { onKey, onMouse } from "./keyboard.ts";
import { Keymap } from "./keys.ts";
import { frame } from "./layout/frame.ts";
import { Clock } from "./slime/clock.ts";
import { Slime } from "./slime/slime.ts";
import type { Row } from "./style/rows.ts";
import { safeLine } from "./style/text.ts";
import { setTheme } from "./style/theme.ts";
import { Frames } from "./terminal/frames.ts";
import { inputReader } from "./terminal/input.ts";
import { Screen } from "./terminal/screen.ts";
import { Tty } from "./terminal/tty.ts";

export type ChatOptions = Omit<SessionOptions, "onEvent" | "kind">;

export interface TuiOptions {
  session: ChatOptions;
  /** Start a new chat, not this directory's latest. */
  fresh?: boolean;
  /** Open the list of chats first. */
  pick?: boolean;
  /** Taken as if the user had sent it, such as `/mission`. */
  first?: string;
  /** Loads the tools, providers and plugins, which the first frame does not wait for. */
  loadModules(warn: (text: string) => void): Promise<unknown>;
}

/** Takes the user's messages in place of the chat, as a mission does. */
export interface Driver {
  /** For the header and the status line. */
  label: string;
  placeholder?: string;
  readonly busy: boolean;
  send(text: string): unknown;
  stop(): void;
  /** Painted rows for the top of the sidebar. */
  sidebar?(width: number): Row[];
  close?(): void | Promise<void>;
}

export type Level = "info" | "warning" | "error";

/** Output that streams is drawn this often at most. A key is drawn at once. */
const STREAM_FRAME_MS = 33;
/** Lets keys that were typed during start-up show before the chat loads. */
const OPEN_DELAY_MS = 4;
const HOLD_MS = 2000;

export class App {
  readonly clock = new Clock();
  readonly slime = new Slime(this.clock);
  readonly composer = new Composer(this);
  readonly dialogs = new Dialogs(this);
  readonly typing = new Typing(this);
  readonly approvals = new Approvals(this);
  readonly ended = Promise.withResolvers<number>();
  readonly tty = new Tty();
  readonly screen = new Screen(this.tty);
  keys: Keymap;
  chat: Chat | undefined;
  /** Set while a chat is being opened. */
  opening: Promise<void> | undefined;
  driver: Driver | undefined;
  /** Unset for the chat. */
  view: { name: string; page: ViewPage; scroller: Scroller } | undefined;
  /** Unset, the sidebar shows for a driver on a wide terminal. */
  sidebar: boolean | undefined;
  /** Shown over the composer until the next key. */
  flashed: { text: string; level: Level } | undefined;
  /** The terminal has said that it has the focus. */
  private watched = false;
  /** The terminal has said that its own background is light. */
  private isLight = false;
  private held: (() => void)[] | undefined;
  private readonly frames = new Frames(() => this.draw(), this.ended.reject);

  constructor(
    readonly options: TuiOptions,
    public config: Config,
  ) {
    this.keys = new Keymap(config);
  }

  /** Throws where no chat is open. */
  get session(): Session {
    if (!this.chat) throw new SuiError("No chat is open. Send a message to set one up.");
    return this.chat.session;
  }

  get root(): string {
    return this.chat?.session.agent.workspace.root ?? this.config.root;
  }

  get busy(): boolean {
    return Boolean(this.chat?.busy || this.driver?.busy);
  }

  start(): void {
    this.listen();
    const drawn = Promise.withResolvers<void>();
    this.opening = drawn.promise
      .then(() => this.load())
      .catch(this.ended.reject)
      .then(() => {
        this.opening = undefined;
        this.redrawNow();
      });
    this.applyConfig();
    this.frames.drawNow();
    setTimeout(drawn.resolve, OPEN_DELAY_MS);
    if (this.options.first) this.submit(this.options.first);
  }

  /** All that the first frame does not wait for. */
  private async load(): Promise<void> {
    await (await import("./approval/trust.ts")).offerTrust(this);
    const warnings: string[] = [];
    await this.options.loadModules((text) => warnings.push(text));
    await (await import("./chat/open.ts")).openFirstChat(this);
    for (const text of warnings) this.notice(text, "warning");
  }

  private listen(): void {
    const read = inputReader({
      key: (key) => this.handle(() => onKey(this, key)),
      mouse: (mouse) => this.handle(() => onMouse(this, mouse)),
      focus: (focused) => {
        this.watched = focused;
        if (focused) this.chat?.findBranch();
      },
      background: (isLight) => {
        this.isLight = isLight;
        this.applyConfig();
        this.repaint();
      },
    });
    this.tty.onInput = (bytes) => {
      read(bytes);
      this.frames.flush();
    };
  }

  private handle(input: () => void): void {
    if (this.held) {
      this.held.push(input);
      return;
    }
    this.slime.touch();
    try {
      input();
    } catch (error) {
      this.flash(messageOf(error), "error");
    }
    this.redrawNow();
  }

  /** Keys typed while a command loads are meant for what it opens, so they wait for that or for its end. */
  holdKeys(work: Promise<unknown>): void {
    const held = this.held ?? [];
    this.held = held;
    void within(work, HOLD_MS).then(() => this.held === held && this.releaseKeys());
  }

  releaseKeys(): void {
    const { held = [] } = this;
    this.held = undefined;
    for (const input of held) this.handle(input);
    this.redrawNow();
  }

  /** Asks for a frame soon. Call it after changing anything that is on screen. */
  redraw(): void {
    this.frames.request(this.clock.now + STREAM_FRAME_MS);
  }

  /** For what the user is waiting to see. */
  redrawNow(): void {
    this.frames.request(0);
  }

  /** Draws every cell again. */
  repaint(): void {
    this.screen.forget();
    this.redrawNow();
  }

  private draw(): void {
    if (!this.tty.active) return;
    const { width, height } = this.tty.size;
    // Not before sui is sure to stay: the answer would reach the shell.
    if (!this.opening || this.dialogs.top || this.approvals.count) this.tty.askBackground();
    this.clock.begin();
    this.screen.draw(frame(this, width, height), width);
    this.screen.setTitle(`${this.approvals.count ? "? " : this.busy ? "● " : ""}sui · ${basename(this.root)}`);
    this.frames.request(this.clock.next);
  }

  /** Runs `work`, shows what it throws, and redraws when it is over. */
  attempt(work: () => unknown): Promise<void> {
    return Promise.try(work).then(
      () => this.redraw(),
      (error) => this.flash(messageOf(error), "error"),
    );
  }

  /** A message, a `/command` or a `!command`, as if the user had sent it. */
  submit(text: string): void {
    this.holdKeys(this.attempt(async () => (await import("./composer/submit.ts")).submit(this, text)));
  }

  /** Runs a slash command to its end. */
  async command(name: string, args = ""): Promise<void> {
    await (await import("./composer/submit.ts")).runCommand(this, name, args);
  }

  /** Replaces the open chat: with a new one, or with the run that `resume` names. */
  async openChat(options: Partial<ChatOptions> = {}): Promise<void> {
    await (await import("./chat/open.ts")).openChat(this, options);
  }

  stop(): void {
    this.driver?.stop();
    this.chat?.stop();
  }

  /** Adds plain text to the transcript. It is not journaled, and no model sees it. */
  notice(text: string, level: Level = "info"): void {
    this.chat?.session.run.notice(level, text);
    if (!this.chat || this.view) this.flash(text, level);
  }

  flash(text: string, level: Level = "info"): void {
    this.flashed = { text, level };
    this.redraw();
  }

  /** Calls the user, in the way that Settings says, unless they are looking. */
  alert(text: string): void {
    const { alert } = this.config.get(uiSettings);
    if (alert !== "off" && !this.watched)
      this.tty.write(alert === "bell" ? "\x07" : `\x1b]9;sui: ${safeLine(text)}\x07`);
  }

  async showView(name: string): Promise<void> {
    const page = await (await views.get(name)?.())?.open(this);
    this.view = page && { name, page, scroller: new Scroller() };
    this.redraw();
  }

  /** Saves one setting in the user's config, and puts it into force. */
  async save(keys: string[], value: unknown): Promise<void> {
    (await import("../core/config/save.ts")).saveSetting(keys, value);
    this.reloadConfig();
  }

  reloadConfig(): void {
    this.config = this.chat?.session.run.refreshConfig() ?? new Config(this.root);
    this.applyConfig();
    this.repaint();
    try {
      this.keys = new Keymap(this.config);
    } catch (error) {
      this.notice(`${messageOf(error)} The keys from before stay in force.`, "warning");
    }
  }

  private applyConfig(): void {
    const { theme, motion, mouse } = this.config.get(uiSettings);
    const { SUI_MOTION, SSH_CONNECTION } = process.env;
    setTheme(theme ?? (this.isLight ? "light" : "slime"));
    this.clock.motion = MOTIONS.find((level) => level === SUI_MOTION) ?? motion ?? (SSH_CONNECTION ? "calm" : "full");
    this.tty.setMouse(mouse);
  }

  /** Lends the terminal to another program, or to the shell. */
  async lend<T>(work: () => T | Promise<T>): Promise<T> {
    await this.tty.leave();
    try {
      return await work();
    } finally {
      await this.tty.enter();
      this.repaint();
    }
  }

  async suspend(): Promise<void> {
    const stop = (): void => {
      // Without its listeners the signal stops the whole job, until `fg`.
      const listeners = process.listeners("SIGTSTP");
      process.removeAllListeners("SIGTSTP").kill(0, "SIGTSTP");
      for (const listener of listeners) process.on("SIGTSTP", listener);
    };
    await (this.tty.active ? this.lend(stop) : stop());
  }

  quit(code: number = EXIT.done): void {
    this.ended.resolve(code);
  }
}
