/** The message box, with the mode and the model. */
import { useSignal } from "@preact/signals";
import { ArrowUp, ChevronDown, ImagePlus, Rocket, Square, SquareSlash, Target, X } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Mode } from "../../../core/gate/access.ts";
import { MODE_MEANINGS } from "../../../core/gate/mode-text.ts";
import { Button, KeptImage, Segments } from "../parts.tsx";
import type { Draft } from "../state/draft.ts";
import { imageBlock } from "../state/images.ts";
import { attempt, dialog, hasMod, toast } from "../state/ui.ts";
import type { Workspace } from "../state/workspace.ts";
import { attachFiles, attachPasted, IMAGE_TYPES } from "./attachments.ts";
import { useCompletion } from "./commands.tsx";

const OFFERED: Mode[] = ["ask", "edits", "auto"];

/** What a message can be sent as, and the hint for writing one. */
const KINDS = {
  mission: "Describe the mission",
  goal: "Say what must hold. With --until COMMAND, that command decides",
};
type Kind = keyof typeof KINDS;

async function send(open: Workspace, kind: Kind | undefined): Promise<void> {
  const chat = open.current.value;
  toast.value = undefined;
  await open.sendDraft(async ({ text, images }) => {
    const pictures = await Promise.all(images.map(imageBlock));
    await chat?.ask("_sui/send", { prompt: [{ type: "text", text: kind ? `/${kind} ${text}` : text }, ...pictures] });
  });
}

const Attached = ({ draft }: { draft: Draft }): VNode => (
  <div class="pictures">
    {draft.images.map((one, i) => (
      <span key={`${i} ${one.hash}`} class="picture">
        <KeptImage {...one} />
        <Button icon={X} label={`Remove ${one.name}`} run={() => (draft.images = draft.images.toSpliced(i, 1))} />
      </span>
    ))}
  </div>
);

export function Composer({ open }: { open: Workspace }): VNode {
  const { draft } = open;
  const chat = open.current.value;
  const state = open.status.value === "reconnecting" ? undefined : chat?.state.value;
  const { busy, mission, model, mode, title, usage } = state ?? {};
  const box = useRef<HTMLTextAreaElement>(null);
  const files = useRef<HTMLInputElement>(null);
  const kind = useSignal<Kind | undefined>();
  const completion = useCompletion(open);
  const written = /\S/.test(draft.text.value) || draft.images.length > 0;
  const ready = written && state !== undefined && !mission;
  const submit = async (): Promise<void> => {
    await send(open, kind.value);
    kind.value = undefined;
  };
  const toggle = (which: Kind): void => {
    kind.value = kind.value === which ? undefined : which;
    box.current?.focus();
  };
  const stop = (): unknown => chat?.call("session/cancel");

  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "0";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [draft.text.value]);
  useLayoutEffect(() => {
    // A link that comes back brings its chat anew, while the user may be writing elsewhere.
    if (!document.activeElement?.matches("input, iframe")) box.current?.focus();
    kind.value = undefined;
  }, [chat]);

  const onKeyDown = (event: KeyboardEvent): void => {
    // WebKit ends a composition before its last key arrives, and marks that key only with this code.
    if (event.isComposing || event.keyCode === 229 || completion.onKey(event)) return;
    if (event.key === "Escape" && busy) void attempt(stop);
    if (event.key === "ArrowUp" && !draft.text.value) {
      const last = chat?.transcript.items.findLast((item) => item.kind === "user" && !item.runtime);
      if (last?.kind === "user") draft.text.value = last.text;
      event.preventDefault();
    }
    if (event.key === "PageUp" || event.key === "PageDown") {
      event.preventDefault();
      document.querySelector(".scroller")?.scrollBy(0, innerHeight * (event.key === "PageUp" ? -0.6 : 0.6));
    }
    if (event.key !== "Enter" || event.shiftKey || hasMod(event)) return;
    event.preventDefault();
    if (ready) void attempt(submit);
  };
  const modes = [...new Set([...OFFERED, mode ?? "ask"])].map((value) => ({
    value,
    name: value,
    hint: MODE_MEANINGS[value],
  }));
  const hint = kind.value
    ? KINDS[kind.value]
    : busy
      ? "Add to the work in progress"
      : "Message sui, or type / for commands";

  return (
    <>
      <div class="composer" hidden={mission && !busy && !state?.unfinished}>
        {completion.list}
        {draft.images.length > 0 && <Attached draft={draft} />}
        <textarea
          id="message"
          ref={box}
          aria-label="Message"
          placeholder={hint}
          hidden={mission !== undefined}
          value={draft.text.value}
          onInput={(event) => (draft.text.value = event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => attempt(() => attachPasted(draft, event))}
        />
        <div class="tools">
          <input
            ref={files}
            type="file"
            hidden
            multiple
            accept={IMAGE_TYPES.join()}
            onChange={({ currentTarget: input }) =>
              attempt(() => attachFiles(draft, [...(input.files ?? [])]).finally(() => (input.value = "")))
            }
          />
          {!mission && <Button icon={ImagePlus} label="Attach images" run={() => files.current?.click()} />}
          <Segments
            label="Mode"
            value={mode}
            options={modes}
            disabled={!state || (busy && !!mission)}
            pick={(modeId) => chat?.call("session/set_mode", { modeId })}
          />
          {state && !title && (
            <Button
              icon={Rocket}
              label="Plan, build in parallel, check and audit"
              pressed={kind.value === "mission"}
              run={() => toggle("mission")}
            >
              <span class="wide">Mission</span>
            </Button>
          )}
          {model && (
            <Button
              icon={Target}
              label="Keep working until it holds"
              pressed={kind.value === "goal"}
              run={() => toggle("goal")}
            >
              <span class="wide">Goal</span>
            </Button>
          )}
          {model && <Button icon={SquareSlash} label="Commands" look="spare" run={() => (dialog.value = "commands")} />}
          <span class="spacer" />
          {model && (
            <Button look="model" label="Pick a model" run={() => (dialog.value = "models")}>
              <span class="cut">{model.model}</span>
              <small>{model.effort}</small>
              <ChevronDown size={14} />
            </Button>
          )}
          {busy && <Button look="round stop" icon={Square} label="Stop" run={stop} />}
          {!mission && (!busy || written) && (
            <Button look="round primary" icon={ArrowUp} label="Send" disabled={!ready} run={submit} />
          )}
        </div>
      </div>
      <small class="usage cut">{usage}</small>
    </>
  );
}
