import type { Mode } from "./access.ts";

export const MODE_MEANINGS: Record<Mode, string> = {
  ask: "edits and commands need your approval",
  edits: "edits run; commands need your approval",
  auto: "edits and sandboxed commands run",
  yolo: "everything runs, with no sandbox",
  plan: "only reads, and answers with a plan",
};

export const MODE_IS_FIXED = "A mission keeps the mode that it started in. Stop it, switch, and resume it.";
