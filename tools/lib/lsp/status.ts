/** What a server says of its own state. The protocol has no one way to say it. */
import type { LogMessageParams, ShowMessageParams } from "vscode-languageserver-protocol";
import { oneLine } from "../../../core/util/text.ts";
import type { Health } from "../facts.ts";
import type { Link } from "./link.ts";

const ERROR = 1;

interface RustStatus {
  quiescent: boolean;
  health: Health;
  message?: string;
}

export class Status {
  /** Its answers would come from the little that it has read so far, and it will say when that is over. */
  loading = false;
  private trouble: { health: Health; words: string } | undefined;
  private told: string | undefined;
  private reportsHealth = false;
  /** Work such as indexing, which may take too long to wait for. */
  private readonly working = new Set<unknown>();

  constructor({ rpc }: Link) {
    rpc.onNotification("window/logMessage", ({ message }: LogMessageParams) => {
      // Pyright.
      if (/^Found \d+ source file|^No source files found/.test(message)) this.loading = false;
    });
    rpc.onNotification("experimental/serverStatus", ({ quiescent, health, message }: RustStatus) => {
      this.reportsHealth = true;
      this.loading = !quiescent;
      this.trouble = health === "ok" ? undefined : { health, words: message ?? health };
    });
    rpc.onNotification("window/showMessage", ({ type, message }: ShowMessageParams) => {
      if (type === ERROR && !this.reportsHealth) this.trouble = { health: "error", words: message };
    });
    rpc.onUnhandledProgress(({ token, value }) => {
      if (value?.kind === "begin") this.working.add(token);
      if (value?.kind === "end") this.working.delete(token);
    });
  }

  get health(): Health {
    return this.loading || this.working.size ? "loading" : (this.trouble?.health ?? "ok");
  }

  /** After a change that may have cured it. An error message is never taken back, but is sent again if it still holds. */
  forgetError(): void {
    if (!this.reportsHealth) this.trouble = undefined;
  }

  /** The server's own words are long, so they are given once. */
  complaint(): string {
    const words = this.trouble?.words;
    const fresh = words !== this.told;
    this.told = words;
    return words && fresh ? `: ${oneLine(words, 400)}` : "";
  }
}
