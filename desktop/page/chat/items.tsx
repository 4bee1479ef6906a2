/** One item of a transcript. */
import { useSignal } from "@preact/signals";
import { Ban, Brain, Check, ChevronRight, CircleAlert, Info, X } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { FileChange, ImageRef } from "../../../core/messages.ts";
import { type CallItem, callSummary, callTitle, callVerb, type Item } from "../../../core/transcript.ts";
import { clip, oneLine, plural, printable } from "../../../core/util/text.ts";
import { duration } from "../../../core/util/time.ts";
import { Button, Spinner, useImage } from "../parts.tsx";
import type { Chat } from "../state/chat.ts";
import { Diff, Output } from "./code.tsx";
import { Markdown } from "./markdown.tsx";

const LONG_MESSAGE = 4000;
const SHOWN_FILES = 5;

function Picture({ chat, image: { hash, mime } }: { chat: Chat; image: ImageRef }): VNode {
  const source = useImage(mime, async () => (await chat.ask("_sui/image", { hash })).data);
  const large = useSignal(false);
  return (
    <button type="button" class={`picture ${large.value ? "large" : ""}`} onClick={() => (large.value = !large.value)}>
      {source && <img src={source} alt="Attachment" />}
    </button>
  );
}

const Pictures = ({ chat, images = [] }: { chat: Chat; images?: ImageRef[] }): VNode | null =>
  images.length ? (
    <div class="pictures">
      {images.map((image, i) => (
        <Picture key={i} chat={chat} image={image} />
      ))}
    </div>
  ) : null;

/** What is inside is drawn only once it is opened. */
function Fold({ title, children }: { title: ComponentChildren; children(): ComponentChildren }): VNode {
  const open = useSignal(false);
  return (
    <>
      <button type="button" class="step" aria-expanded={open.value} onClick={() => (open.value = !open.value)}>
        {title}
        <ChevronRight size={14} class="chevron" />
      </button>
      {open.value && children()}
    </>
  );
}

function Changes({ changes = [], named }: { changes?: FileChange[]; named: boolean }): VNode {
  const count = useSignal(SHOWN_FILES);
  return (
    <>
      {changes.slice(0, count.value).map(({ path, diff }) => (
        <Diff key={path} diff={diff} named={named} />
      ))}
      {changes.length > count.value && (
        <Button look="more" run={() => (count.value += 20)}>
          {plural(changes.length - count.value, "more file")}
        </Button>
      )}
    </>
  );
}

/** Where a command or tool most often says why it failed. */
const lastLine = (text: string): string =>
  oneLine(
    text
      .slice(-2000)
      .split("\n")
      .findLast((line) => /\w/.test(line) && !/^\[.*\]$/.test(line)) ?? "",
    300,
  );

function Call({ chat, item }: { chat: Chat; item: CallItem }): VNode {
  const { call, result, output, startedAt } = item;
  const changes = result?.details?.changes;
  const about = useMemo(() => callTitle(call), [call]);
  const summary = callSummary(item);
  const Icon = result?.status === "ok" ? Check : result?.status === "error" ? X : Ban;
  const title = (
    <>
      {result ? <Icon size={14} class={`mark ${result.status}`} /> : startedAt ? <Spinner /> : <span class="ring" />}
      <b>{callVerb(call)}</b>
      <code class="cut">{printable(about)}</code>
      <small class="cut">{summary !== about && printable(summary)}</small>
    </>
  );
  return (
    <>
      <Fold title={title}>
        {() => <Output text={result?.text ?? JSON.stringify(JSON.parse(call.args), null, 2)} />}
      </Fold>
      {(result?.status === "error" || result?.status === "denied") && (
        <small class="failure cut">{printable(lastLine(result.text))}</small>
      )}
      {output && <Output text={output.trimEnd().split("\n").slice(-6).join("\n")} />}
      <Changes changes={changes} named={call.name !== "edit_file" && call.name !== "write_file"} />
      <Pictures chat={chat} images={result?.images} />
    </>
  );
}

export function ItemView({ chat, item }: { chat: Chat; item: Item }): ComponentChildren {
  switch (item.kind) {
    case "user":
      if (item.runtime) return <p class="note">{oneLine(item.text, 200)}</p>;
      return (
        <>
          <Pictures chat={chat} images={item.images} />
          {item.text.length > LONG_MESSAGE ? (
            <Output text={item.text} />
          ) : (
            item.text && <p class="bubble">{item.text}</p>
          )}
        </>
      );
    case "reply":
      return (
        <>
          {item.reasoning && (
            <Fold
              title={
                <>
                  <Brain size={14} /> {item.streaming && !item.text ? "Thinking…" : "Thought"}
                </>
              }
            >
              {() => <Output text={item.reasoning} first={200} look="thought" />}
            </Fold>
          )}
          {item.text && <Markdown text={item.text} />}
        </>
      );
    case "call":
      return <Call chat={chat} item={item} />;
    case "notice":
      if (item.level === "info" && item.text.includes("\n")) return <Output text={item.text} first={40} />;
      return (
        <>
          <p class={`note ${item.level}`}>
            {item.level === "info" ? <Info size={14} /> : <CircleAlert size={14} />}
            <span>{clip(item.text, LONG_MESSAGE)}</span>
          </p>
          <Changes changes={item.changes} named />
        </>
      );
    case "outcome":
      if (item.status === "done")
        return (
          item.calls > 0 && (
            <p class="note">
              Done in {duration(item.ms)} · {plural(item.calls, "call")}
            </p>
          )
        );
      return (
        <p class={`note ${item.status === "failed" ? "error" : "warning"}`}>
          <CircleAlert size={14} />
          <span>{item.reason ?? item.status}</span>
        </p>
      );
  }
}
