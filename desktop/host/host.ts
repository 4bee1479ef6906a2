/** Does for the page what a page cannot do. It holds no agent logic. */
import { messageOf } from "../../core/errors.ts";
import { openInBrowser } from "../../core/process/open.ts";
import { exec } from "../../core/process/runner.ts";
import type { Call, HostCalls } from "../bridge.ts";
import type { Ask } from "./askpass.ts";
import { keepImage, keptImage } from "./images.ts";
import { Links } from "./links.ts";
import { Outbox } from "./outbox.ts";
import { openPreview, type Preview } from "./preview.ts";
import { installRemote } from "./remote-sui.ts";
import { Saver } from "./saved.ts";
import { launch, SELF } from "./self.ts";
import { sshHosts } from "./ssh-config.ts";

type Handlers = {
  [Name in keyof HostCalls]: (
    ...args: Parameters<HostCalls[Name]>
  ) => ReturnType<HostCalls[Name]> | Promise<ReturnType<HostCalls[Name]>>;
};

export class Host {
  private readonly saver = new Saver();
  private readonly questions = new Map<number, (answer: string | undefined) => void>();
  private readonly links = new Links(
    (told) => this.outbox.add(told),
    (host) => this.askFor(host),
  );
  private readonly outbox: Outbox;
  private asked = 0;
  private signingIn: AbortController | undefined;
  private preview: Promise<Preview> | undefined;
  private closed = false;

  constructor(deliver: (json: string) => void) {
    this.outbox = new Outbox((json) => this.closed || deliver(json));
  }

  private readonly handlers: Handlers = {
    connect: (place) => this.links.connect(place),
    disconnect: (place) => this.links.disconnect(place),
    agent: (place, method, params) => this.links.get(place).call(method, params),
    signIn: async (place) => {
      this.signingIn = new AbortController();
      const reply = await this.links.get(place).call("_sui/sign_in", { cwd: place.path }, this.signingIn.signal);
      return (reply as { profile: string }).profile;
    },
    cancelSignIn: () => this.signingIn?.abort(),
    answer: (id, answer) => this.questions.get(id)?.(answer ?? undefined),
    hosts: sshHosts,
    install: async (host) => installRemote(await this.links.ssh(host)),
    preview: async ({ host }, address) => {
      const closed = this.closePreview();
      this.preview = closed.then(async () => openPreview(address, host ? await this.links.ssh(host) : undefined));
      return (await this.preview).url;
    },
    closePreview: () => this.closePreview(),
    save: (key, value) => this.saver.set(key, value),
    keepImage,
    image: keptImage,
    openUrl: openInBrowser,
    async update(checkOnly) {
      const { exit, stdout, stderr } = await exec([SELF, "update", ...(checkOnly ? ["--check"] : [])], launch());
      if (exit) throw new Error(stderr.trim());
      return stdout.trim();
    },
  };

  take({ id, method, args }: Call): void {
    const handler = this.handlers[method as keyof HostCalls] as (...args: unknown[]) => unknown;
    Promise.try(handler, ...args)
      .then(
        (result) => this.outbox.add({ type: "reply", id, result }),
        (error) =>
          this.outbox.add({
            type: "reply",
            id,
            error: { message: messageOf(error), why: error.why ?? error.data?.why },
          }),
      )
      .then(() => this.outbox.flush());
  }

  async close(): Promise<void> {
    this.closed = true;
    try {
      this.saver.flush();
    } finally {
      await this.links.close();
    }
  }

  private askFor(host: string | undefined): Ask {
    return (question, signal) =>
      new Promise((resolve) => {
        const id = ++this.asked;
        const settle = (answer?: string): void => {
          if (this.questions.delete(id)) this.outbox.add({ type: "question_closed", id });
          resolve(answer);
        };
        if (signal.aborted) return settle();
        this.questions.set(id, settle);
        signal.addEventListener("abort", () => settle());
        this.outbox.add({ ...question, type: "question", id, host });
      });
  }

  private async closePreview(): Promise<void> {
    const { preview } = this;
    this.preview = undefined;
    await (await preview?.catch(() => undefined))?.close();
  }
}
