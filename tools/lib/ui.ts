/** What browser, terminal and screen share. */
import * as v from "valibot";
import type { Agent } from "../../core/agent/agent.ts";
import { registerHook } from "../../core/agent/hooks.ts";
import type { ToolResult } from "../../core/agent/tool.ts";
import type { Settings } from "../../core/config/settings.ts";
import { SuiError } from "../../core/errors.ts";
import type { Access } from "../../core/gate/access.ts";
import { Denied } from "../../core/gate/decision.ts";
import { masksIn } from "../../core/secrets.ts";
import { fitImage } from "../../core/workspace/image.ts";
import { writeBytes } from "../../core/workspace/text.ts";

export const typedText = () =>
  v.pipe(
    v.string(),
    v.check((text) => text.length <= 100_000, "must have at most 100000 characters"),
    v.check((text) => !masksIn(text).length, "holds a mask, which only stands for a secret that you cannot see"),
  );

export const pngPath = () =>
  v.pipe(
    v.string(),
    v.check((path) => /\.png$/i.test(path), "must end in .png"),
  );

/** Input can change anything that the page, program or desktop can. */
const INPUT = ["click", "double_click", "right_click", "fill", "type", "press"];

/** The capability's consent, and the right to save a screenshot. `scope` tells the user what they would allow. */
export function uiAccess(
  agent: Agent,
  settings: Settings<{ approved: boolean }>,
  scope: string,
  { action, ...rest }: { action: string; path?: string },
): Access[] {
  if (action === "close") return [];
  if (agent.gate.mode === "plan" && INPUT.includes(action))
    throw new Denied("Refused: plan mode only looks. Propose this in your plan instead.");
  const given = Object.entries(rest).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const detail = `${[action, ...given].join(" ")}\n\n${scope}`;
  const consent: Access = {
    kind: "consent",
    capability: settings.key,
    detail,
    granted: agent.run.refreshConfig().get(settings).approved,
  };
  return rest.path !== undefined && action === "screenshot" ? [consent, { kind: "write", path: rest.path }] : [consent];
}

/** An argument that this action cannot do without. */
export function required<Args extends { action: string }, Name extends keyof Args & string>(
  args: Args,
  name: Name,
): NonNullable<Args[Name]> {
  const value = args[name];
  if (value === undefined || value === null) throw new SuiError(`The action ${args.action} needs ${name}.`);
  return value;
}

/** Closes the agent's resource `key` when a turn is stopped. */
export const endOnStop = (key: string): void =>
  registerHook({ afterTurn: (agent, { status }) => (status === "stopped" ? agent.release(key) : undefined) });

/** Shows the model a PNG, and saves it whole if `path` is given. */
export async function showPng(agent: Agent, png: Uint8Array, text: string, path?: string): Promise<ToolResult> {
  const images = [await fitImage(png, "The screenshot", { trusted: true })];
  if (path === undefined) return { text, images, details: { summary: "screenshot" } };
  const place = agent.workspace.locate(path);
  writeBytes(place.path, png);
  return { text: `${text}\nSaved as ${place.shown}.`, images, details: { summary: `saved ${place.shown}` } };
}
