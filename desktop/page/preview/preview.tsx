/** The workspace's dev server, beside the chat. */
import { useSignal } from "@preact/signals";
import { AppWindow, ExternalLink, MousePointerClick, RotateCw } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { withHost } from "../../bridge.ts";
import { Button } from "../parts.tsx";
import { host } from "../state/bridge.ts";
import { previewOpen, saved } from "../state/ui.ts";
import type { Workspace } from "../state/workspace.ts";
import { Annotator } from "./annotator.tsx";
import { Note, type Remark } from "./note.tsx";

/** The latest local address that a command printed. */
function mentioned({ current }: Workspace): string {
  const texts = (current.value?.transcript.items.slice(-100) ?? []).map(
    (item) => (item.kind === "call" && item.result?.text) || "",
  );
  return (
    texts
      .join("\n")
      .match(/(localhost|127\.0\.0\.1):\d+/g)
      ?.at(-1) ?? ""
  );
}

/** Only here does an empty address take the keys: a preview that comes back with its workspace must not. */
export function togglePreview(): void {
  previewOpen.value = !previewOpen.value;
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".preview .bar input:placeholder-shown")?.focus());
}

export function Preview({ open }: { open: Workspace }): VNode {
  const address = saved(`preview ${open.key}`, "");
  const page = useSignal<{ url: string } | undefined>();
  const problem = useSignal("");
  const annotating = useSignal(false);
  /** The note steps aside meanwhile, or it would be in the picture. */
  const picking = useSignal(false);
  const remark = saved<Remark | null>(`note ${open.key}`, null);
  const up = open.status.value === "up";
  const input = useRef<HTMLInputElement>(null);
  const frame = useRef<HTMLIFrameElement>(null);

  const load = async (typed = input.current?.value ?? ""): Promise<void> => {
    // One with a password is refused, and must not be saved.
    if (!/^[^/]*(\/\/[^/]*)?@/.test(typed)) address.value = typed;
    [page.value, problem.value, annotating.value] = [undefined, "", false];
    await host("preview", open.place, typed).then(
      (url) => (page.value = { url }),
      (error) => (problem.value = error.message),
    );
  };
  useEffect(() => {
    if (input.current) input.current.value = address.value || mentioned(open);
    return () => void host("closePreview");
  }, []);
  // Again after a dropped link, which took the forward with it.
  useEffect(() => void (up && address.value && load(address.value)), [up]);
  const end = (): void => void ([remark.value, annotating.value] = [null, false]);

  return (
    <aside class="preview" aria-label="Preview">
      <header class="bar">
        <Button icon={RotateCw} label="Load again" run={() => load()} />
        <input
          ref={input}
          aria-label="Address"
          placeholder="localhost:3000"
          spellcheck={false}
          onKeyDown={({ key }) => key === "Enter" && load()}
        />
        <Button
          icon={MousePointerClick}
          disabled={!page.value}
          pressed={annotating.value}
          run={() => (annotating.value = !annotating.value)}
        >
          Annotate
        </Button>
        <Button
          icon={ExternalLink}
          label="Open in the browser"
          disabled={!page.value}
          run={() => host("openUrl", page.value?.url ?? "")}
        />
      </header>
      <div class="stage">
        {page.value ? (
          <iframe
            ref={frame}
            title="Preview"
            src={page.value.url}
            sandbox="allow-scripts allow-same-origin allow-forms allow-modals"
          />
        ) : (
          <section class="centred">
            <AppWindow size={36} strokeWidth={1.25} />
            <p role="status">
              {problem.value ||
                `Give the address of a dev server on ${open.place.host ?? "this computer"}, and press Enter.`}
            </p>
          </section>
        )}
        {annotating.value && frame.current && (
          <Annotator
            frame={frame.current}
            picking={() => (picking.value = true)}
            picked={(mark) => {
              remark.value = { mark, address: withHost(address.value), words: remark.value?.words ?? "" };
              picking.value = false;
            }}
            close={() => (annotating.value = false)}
          />
        )}
        {remark.value && !(annotating.value && picking.value) && (
          <Note
            open={open}
            remark={remark.value}
            fresh={annotating.value}
            edit={(words) => (remark.value = remark.value && { ...remark.value, words })}
            close={end}
          />
        )}
      </div>
    </aside>
  );
}
