import * as v from "valibot";
import type { Agent } from "../core/agent/agent.ts";
import { registerTool } from "../core/registry.ts";
import { plural } from "../core/util/text.ts";
import { applyChange, type Change, changedSinceSeen, changeSummary, diffOf, planChange } from "./lib/change.ts";
import { missing } from "./lib/missing.ts";
import { replace } from "./lib/replace.ts";
import { EDIT } from "./lib/schema.ts";

const schema = v.strictObject(EDIT);

function plan(agent: Agent, args: v.InferOutput<typeof schema>): Change & { count: number } {
  let count = 0;
  const change = planChange(agent, args.path, (before, place) => {
    if (!before) throw missing(place, " To create it, use write_file.");
    const replaced = replace(before.text, args, agent.run.secrets);
    count = replaced.count;
    return replaced.text;
  });
  return { ...change, count };
}

registerTool({
  name: "edit_file",
  description:
    "Replace old_str with new_str in a file. old_str must match exactly, indentation included, and only once unless replace_all is set.",
  schema,
  access: (args, agent) => [
    { kind: "write", path: args.path, preview: async () => (await diffOf(plan(agent, args))).diff },
  ],
  async run(args, { agent }) {
    const planned = plan(agent, args);
    const stale = planned.before && changedSinceSeen(agent, planned.place, planned.before.bytes);
    const change = await applyChange(agent, planned);
    const summary = changeSummary(change);
    const times = planned.count > 1 ? ` in ${plural(planned.count, "place")}` : "";
    const note = stale ? " The file had other changes since you read it; they are kept." : "";
    return { text: `Edited ${change.path}${times} (${summary}).${note}`, details: { changes: [change], summary } };
  },
});
