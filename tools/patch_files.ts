import * as v from "valibot";
import { registerHook } from "../core/agent/hooks.ts";
import { registerTool } from "../core/registry.ts";
import { statOf } from "../core/util/files.ts";
import { undoFolder } from "./lib/patch/folder.ts";
import { EDIT } from "./lib/schema.ts";

const patches = () => import("./lib/patch/patch.ts");

registerTool({
  name: "patch_files",
  description:
    "Make several edit_file edits, in order, to all files or none. preview takes edits and returns the diff and a preview_id; apply takes that id alone.",
  schema: v.strictObject({
    action: v.picklist(["preview", "apply"]),
    edits: v.optional(v.array(v.object(EDIT))),
    preview_id: v.optional(v.string()),
  }),
  access: async (args, agent) => (await patches()).needs(args, agent),
  run: async (args, { agent }) => (await patches())[args.action](args, agent),
});

registerHook({
  async beforeTurn(agent) {
    if (statOf(undoFolder(agent))) return (await import("./lib/patch/transaction.ts")).recover(agent);
  },
});
