import * as v from "valibot";
import { registerHook } from "../core/agent/hooks.ts";
import { registerTool } from "../core/registry.ts";
import { nonEmpty, whole } from "./lib/schema.ts";

/** Loaded by the first call. Until then no server runs, and edits pay nothing. */
let edits: typeof import("./lib/lsp/edits.ts") | undefined;

registerTool({
  name: "code_intel",
  description:
    "Ask a language server about the symbol on line of path (name it, or give its column), or for the file's diagnostics. Once one runs, edits report new errors.",
  schema: v.strictObject({
    action: v.picklist(["definition", "references", "hover", "diagnostics"]),
    path: nonEmpty(),
    line: v.optional(whole(1)),
    symbol: v.optional(nonEmpty()),
    column: v.optional(whole(1)),
    limit: v.optional(whole(1, 1000)),
  }),
  async access(args, agent) {
    await agent.options.install?.();
    return (await import("./lib/lsp/intel.ts")).needs(args, agent);
  },
  async run(args, context) {
    edits ??= await import("./lib/lsp/edits.ts");
    return (await import("./lib/lsp/intel.ts")).ask(args, context);
  },
});

registerHook({
  beforeCall: (context, needs) => edits?.noteErrors(context, needs),
  afterCall: (context, result) => edits?.reportNewErrors(context, result),
});
