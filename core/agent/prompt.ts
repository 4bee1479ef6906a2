import type { Mode } from "../gate/access.ts";
import { lenses } from "../registry.ts";
import scan from "./scan.md" with { type: "text" };
import system from "./system.md" with { type: "text" };

/** The same bytes for every user, directory, day and mode. Whatever varies comes later in the prompt. */
export function systemText(): string {
  const index = lenses.all().map(({ name, summary }) => `- ${name}: ${summary}`);
  return `${system}\n${scan}${index.join("\n")}\n`;
}

const MODE_NOTES: Record<Mode, string> = {
  ask: "edits, and commands beyond simple inspection, need the user's approval",
  edits: "commands beyond simple inspection need the user's approval",
  auto: "commands run in a sandbox that writes only to the workspace and $TMPDIR and has no outside network",
  yolo: "nothing needs approval, so take care",
  plan: "read and inspect only; everything else is refused",
};

/** Auditors and delegates only read too, but owe something other than a plan. */
function noteOn(mode: Mode, chat: boolean): string {
  if (mode !== "plan") return MODE_NOTES[mode];
  return chat ? `${MODE_NOTES.plan}. Then reply with a plan` : "read and inspect only, with code_intel and mcp too";
}

/** The facts that change. They go with the first user message, and again with the next one after a change. */
export const situation = (root: string, mode: Mode, date: string, chat: boolean): string =>
  `Workspace: ${root}\nPlatform: ${process.platform}\nDate: ${date}\nMode: ${mode} (${noteOn(mode, chat)})`;
