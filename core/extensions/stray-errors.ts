/** An error that nothing caught, as in a plugin's timer, is no reason to end a turn or lose a draft. */
import type { Agent } from "../agent/agent.ts";
import { registerHook } from "../agent/hooks.ts";
import { messageOf } from "../errors.ts";
import { MAIN } from "../events.ts";
import { oneLine } from "../util/text.ts";

/** A timer may fail for ever. */
const MAX_SHOWN = 5;
const PLUGIN_FRAME = /^\s+at .*sui-plugin:(.+?):\d+/m;
/** The runtime's frames name no source file. */
const OWN_FRAME = /^\s+at .*\.[cm]?[jt]s:\d+/m;

/** Paths of the plugins whose code has run. */
export const suspects: string[] = [];

let catching = false;

function describe(error: unknown, plugin: string | undefined, own: boolean): string {
  // An error of the system, or a thrown string, has no stack to tell where it came from.
  const guess = own || !suspects.length ? "" : `, perhaps in the plugin ${suspects.join(" or ")}`;
  const said = error instanceof Error || typeof error === "string" ? messageOf(error) : Bun.inspect(error);
  return `Uncaught error${plugin ? ` in the plugin ${plugin}` : guess}: ${said}`;
}

/**
 * During a turn the error is a notice of that run, and otherwise it goes to `show`. So does a fault of sui's own, unless
 * `onOwnFault` takes it. The first call stands.
 */
export function catchStrayErrors(show: (text: string) => void, onOwnFault?: (error: unknown) => void): void {
  if (catching) return;
  catching = true;
  let working: Agent | undefined;
  registerHook({
    beforeTurn(agent) {
      if (agent.id === MAIN || !working) working = agent;
      return undefined;
    },
    afterTurn(agent) {
      if (agent === working) working = undefined;
    },
  });
  const shown = new Set<string>();
  const caught = (error: unknown): void => {
    const stack = String(Object(error).stack);
    const plugin = PLUGIN_FRAME.exec(stack)?.[1];
    const own = !plugin && OWN_FRAME.test(stack);
    if (own) onOwnFault?.(error);
    const text = describe(error, plugin, own);
    if (shown.size >= MAX_SHOWN || shown.has(text)) return;
    shown.add(text);
    const run = working?.run;
    if (run) run.notice("error", oneLine(run.secrets.mask(text), 500));
    else show(oneLine(text, 500));
  };
  process.on("uncaughtException", caught).on("unhandledRejection", caught);
}
