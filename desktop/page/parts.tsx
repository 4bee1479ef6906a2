/** Small pieces that every screen uses. */

import { useSignal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { host } from "./state/bridge.ts";
import type { Attachment } from "./state/draft.ts";
import { imageData } from "./state/images.ts";
import { attempt } from "./state/ui.ts";

interface ButtonProps {
  icon?: LucideIcon;
  /** Needed when there is no text. */
  label?: string;
  look?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** If it fails, the reason is shown. */
  run(): unknown;
  children?: ComponentChildren;
}

export const Button = ({ icon: Icon, label, look = "", pressed, disabled, run, children }: ButtonProps): VNode => (
  <button
    type="button"
    class={`button ${children ? "" : "icon"} ${look}`}
    title={label}
    aria-label={children ? undefined : label}
    aria-pressed={pressed}
    disabled={disabled}
    onClick={() => attempt(run)}
  >
    {Icon && <Icon size={16} />}
    {children}
  </button>
);

interface SegmentsProps<T> {
  label: string;
  value: T | undefined;
  options: { value: T; name: string; hint?: string; disabled?: boolean }[];
  disabled?: boolean;
  pick(value: T): unknown;
}

/** Buttons, not radios: an arrow key would pick each option on its way, and a mode can approve a call. */
export const Segments = <T,>({ label, value, options, disabled, pick }: SegmentsProps<T>): VNode => (
  <fieldset class="segments" aria-label={label} disabled={disabled}>
    {options.map((one) => (
      <Button
        key={one.name}
        label={one.hint}
        disabled={one.disabled}
        pressed={one.value === value}
        run={() => pick(one.value)}
      >
        {one.name}
      </Button>
    ))}
  </fieldset>
);

/** The data address of an image that has to be fetched; empty until it is here. */
export function useImage(mime: string, load: () => Promise<string>): string {
  const source = useSignal("");
  useEffect(() => {
    load().then(
      (data) => (source.value = `data:${mime};base64,${data}`),
      () => {},
    );
  }, []);
  return source.value;
}

export function KeptImage({ hash, mimeType, name }: Omit<Attachment, "size">): VNode {
  return <img src={useImage(mimeType, () => imageData(hash)) || undefined} alt={name} />;
}

export const Spinner = (): VNode => <span class="spinner" role="img" aria-label="Working" />;

/** It has no `href`, so that nothing can make the window itself follow it. */
export const Link = ({ url, children }: { url: string; children: ComponentChildren }): VNode =>
  /^https?:\/\//.test(url) ? (
    <button type="button" class="link" title={url} onClick={() => attempt(() => host("openUrl", url))}>
      {children}
    </button>
  ) : (
    <span title={url}>{children}</span>
  );

export const copy = (text: string): Promise<void> => navigator.clipboard.writeText(text);
