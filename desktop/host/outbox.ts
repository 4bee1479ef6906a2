/** What the page is told, in portions that suit its frames. */
import type { Told } from "../bridge.ts";

/** A stream reaches the page about once a frame, and not once a token. */
const BATCH_MS = 12;
/** Characters. A script that is megabytes long would hold the page up while it is compiled. */
const PIECE = 1 << 18;

export class Outbox {
  private batch: string[] = [];

  /** `deliver` takes the JSON of a `Delivery`. */
  constructor(private readonly deliver: (json: string) => void) {}

  add(told: Told): void {
    const json = JSON.stringify(told);
    if (json.length > PIECE) {
      this.flush();
      for (let at = 0; at < json.length; at += PIECE) this.deliver(JSON.stringify(json.slice(at, at + PIECE)));
      this.deliver('""');
    } else if (this.batch.push(json) === 1) setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    if (this.batch.length) this.deliver(`[${this.batch.join()}]`);
    this.batch = [];
  }
}
