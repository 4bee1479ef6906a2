/** One call of the screen tool. */
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import { sleep } from "../../../core/util/time.ts";
import type { ScreenArgs } from "../../screen.ts";
import { parseKeys } from "../keys.ts";
import { required, showPng } from "../ui.ts";
import type { Desktop, Size } from "./desktop.ts";
import { helperFor } from "./helper.ts";
import { shownSize, toDesktop } from "./scale.ts";
import { x11 } from "./x11.ts";

/** Time for a window to react before it is pictured. */
const REDRAW_MS = 300;
/** Typing goes key by key. */
const MAX_TYPED = 5000;

export async function act(args: ScreenArgs, { agent, signal }: ToolContext): Promise<ToolResult> {
  if (!agent.profile.image_input)
    throw new SuiError("This model takes no images, so it cannot use the screen. No visual check was made.");
  const { env } = agent.commands;
  const run = helperFor(env, signal);
  const desktop = process.platform === "darwin" ? (await import("./macos.ts")).macos(run, signal) : x11(run, env);
  // Taken first in any case: nothing is done to a screen that cannot be seen.
  let { png, size } = await desktop.capture();
  if (args.action !== "screenshot") {
    await operate(desktop, size, args);
    await sleep(REDRAW_MS, signal);
    ({ png, size } = await desktop.capture());
  }
  const { width, height } = shownSize(size);
  const scaled = await new Bun.Image(png).resize(width, height, { fit: "fill" }).png().bytes();
  return showPng(agent, scaled, `The screen, ${width}x${height}.`);
}

async function operate(desktop: Desktop, size: Size, args: ScreenArgs): Promise<void> {
  const { action, down = 0, right = 0 } = args;
  const point = (): Promise<void> => desktop.move(...toDesktop(required(args, "x"), required(args, "y"), size));
  if (action === "type" || action === "press") {
    required(args, action === "type" ? "text" : "keys");
    const text = args.text?.replace(/\r\n?/g, "\n") ?? "";
    if (text.length > MAX_TYPED) throw new SuiError(`One call types ${MAX_TYPED} characters at most.`);
    if (args.x || args.y) throw new SuiError("Keys go where the focus is, not to x and y. Click there first.");
    const chords = args.keys === undefined ? [] : parseKeys(args.keys);
    if (text) await desktop.type(text);
    for (const chord of chords) await desktop.press(chord);
  } else if (args.keys) {
    throw new SuiError("The mouse cannot be used with keys held.");
  } else if (action === "scroll") {
    if (!down && !right) throw new SuiError("The action scroll needs down or right. Below 0 is up or left.");
    await point();
    await desktop.scroll(down, right);
  } else {
    await point();
    await desktop.click(action === "right_click" ? "right" : "left", action === "double_click" ? 2 : 1);
  }
}
