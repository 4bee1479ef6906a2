/** Folds an imported or rewound chat as it streams past, so that opening it costs only a view and a tail. */
import { MAIN } from "../events.ts";
import type { Journal } from "../journal/journal.ts";
import { type Entry, fullText } from "../messages.ts";
import { writeBrief } from "./brief.ts";
import { chooseCut, type Folded, unfolded } from "./fold.ts";
import { emptyRecord, extendRecord } from "./record.ts";
import { FRAME_WEIGHT } from "./render.ts";
import { Tree } from "./tree.ts";
import { mergeView } from "./view.ts";

/** No model is known yet. A smaller window folds again at the first request. */
const BYTES_PER_TOKEN = 4;
const BRIEF_BYTES = 32 << 10;

export class FirstFold {
  private record = emptyRecord();
  private readonly tail: Entry[] = [];
  private readonly weights: number[] = [];
  private bytes = 0;
  private upTo = 0;

  constructor(private readonly settings: { tail_tokens: number; view_kb: number }) {}

  add(entry: Entry): void {
    const weight = fullText(entry.message).length + FRAME_WEIGHT;
    this.tail.push(entry);
    this.weights.push(weight);
    this.bytes += weight;
    const budget = this.settings.tail_tokens * BYTES_PER_TOKEN;
    if (this.bytes > budget) this.cut(chooseCut(this.tail, this.weights, budget / 3));
  }

  /** Call it once the messages and any summaries are in the journal. */
  finish(journal: Journal): Folded {
    // A prompt cannot start with a reply.
    if (this.upTo === 0 && this.tail[0]?.message.role === "assistant") this.cut(1);
    const { upTo, record } = this;
    const count = upTo + this.tail.length;
    const folded = { ...unfolded(), upTo, record, rewrittenBefore: count, textBefore: count, importedBefore: upTo };
    if (upTo === 0) return folded;
    const view = [mergeView([], upTo, this.settings.view_kb * 512, new Tree(journal, MAIN))];
    const message = (id: number) => journal.message(MAIN, id)?.message;
    return {
      ...folded,
      view,
      brief: writeBrief({ record, upTo, view, taskStart: count, todo: [], message }, BRIEF_BYTES),
    };
  }

  private cut(count: number): void {
    if (count === 0) return;
    this.record = extendRecord(this.record, this.tail.splice(0, count), Number.POSITIVE_INFINITY);
    for (const weight of this.weights.splice(0, count)) this.bytes -= weight;
    this.upTo += count;
  }
}
