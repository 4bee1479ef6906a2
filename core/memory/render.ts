/** From stored messages to what a provider is sent. The same input always gives the same bytes. */
import type { Journal } from "../journal/journal.ts";
import {
  type AssistantMessage,
  type Entry,
  fullText,
  speaker,
  type ToolMessage,
  type UserMessage,
} from "../messages.ts";
import { type Profile, replaySource } from "../model/profile.ts";
import type { HeadBlock, InlineImage, PromptMessage } from "../model/provider.ts";
import { byteLength, sum } from "../util/text.ts";
import { clipMessage } from "./brief.ts";
import type { Folded } from "./fold.ts";
import { renderLine } from "./view.ts";

/** A message of the tail, as sent. */
export interface Slot {
  sent: PromptMessage;
  /** Its share of the window, in bytes of text. */
  weight: number;
  /** Its stored reasoning is missing or fails its hash, so it goes without. */
  damaged?: boolean;
}

/** Above what an image costs. */
const IMAGE_WEIGHT = 10_000;
/** Roles, ids and punctuation. */
export const FRAME_WEIGHT = 64;

export function renderHead(guidance: string, { view, brief }: Folded): HeadBlock[] {
  const blocks = view.map((lines, i) => ({
    text: (i === 0 ? "<view>\n" : "") + lines.map(renderLine).join(""),
    stable: i === view.length - 1,
  }));
  return [
    ...(guidance ? [{ text: `${guidance}\n\n`, stable: true }] : []),
    ...(blocks.length ? [...blocks, { text: `</view>\n${brief}\n\n` }] : []),
  ];
}

export function renderEntry(entry: Entry, folded: Folded, profile: Profile, journal: Journal): Slot {
  const { id, message } = entry;
  const cap = folded.clips[id];
  const fit = (text: string, share = 1): string =>
    cap === undefined ? text : clipMessage(text, id, Math.floor(cap * share));
  // After a change of tools, old calls are only told of, so that none is replayed under a new schema.
  const asText = id < folded.textBefore;

  if (message.role === "assistant") {
    const rewritten = id < folded.rewrittenBefore;
    if (asText) return slot({ role: "assistant", text: fit(retold(message)), calls: [], rewritten });
    const share = 1 / (message.calls.length + 1);
    const calls = message.calls.map((call) => {
      const args = fit(call.args, share);
      return args === call.args ? call : { ...call, args: JSON.stringify({ clipped: args }) };
    });
    const { replay } = message;
    const replays = cap === undefined && replay?.source === replaySource(profile);
    const opaque = replays ? journal.blob(replay.hash) : undefined;
    const sent = { text: fit(message.text, share), calls, replay: opaque && JSON.parse(opaque.toString()), rewritten };
    return { ...slot({ role: "assistant", ...sent }, (opaque?.length ?? 0) / 2), damaged: replays && !opaque };
  }

  const { images, note } = imagesOf(message, id < (folded.imagesFrom ?? 0), cap, profile, journal);
  if (message.role === "user") {
    const context = message.context ? `<context>\n${message.context}\n</context>\n` : "";
    return slot({ role: "user", text: fit(context + message.text) + note, images });
  }
  const text = fit(message.text) + note;
  if (asText) return slot({ role: "user", text: `[Result of ${speaker(message)}]\n${text}`, images });
  return slot({ role: "tool", callId: message.callId, text, failed: message.status !== "ok", images });
}

const retold = (message: AssistantMessage): string =>
  message.calls.length ? `[Earlier, with other tools, I wrote and called:]\n${fullText(message)}` : message.text;

function imagesOf(
  { images: refs = [] }: UserMessage | ToolMessage,
  dropped: boolean,
  cap: number | undefined,
  profile: Profile,
  journal: Journal,
): { images: InlineImage[]; note: string } {
  if (dropped && refs.length && profile.image_input) {
    return { images: [], note: `\n[${refs.length} image(s) left out for newer ones. Look again if you need to.]` };
  }
  const room = profile.image_input ? Math.floor((cap ?? Number.POSITIVE_INFINITY) / IMAGE_WEIGHT) : 0;
  const images = refs.slice(0, room).flatMap(({ hash, mime }) => {
    const base64 = journal.blob(hash)?.toString("base64");
    return base64 ? [{ mime, base64 }] : [];
  });
  const why = profile.image_input ? "there was no room, or the stored copy is damaged" : "this model takes no images";
  const unseen = refs.length - images.length;
  return { images, note: unseen ? `\n[${unseen} image(s) not shown: ${why}. No visual check was made.]` : "" };
}

function slot(sent: PromptMessage, extra = 0): Slot {
  const parts =
    sent.role === "assistant"
      ? sum(sent.calls.map(({ args }) => byteLength(args) + FRAME_WEIGHT))
      : sent.images.length * IMAGE_WEIGHT;
  return { sent, weight: Math.ceil(FRAME_WEIGHT + byteLength(sent.text) + parts + extra) };
}
