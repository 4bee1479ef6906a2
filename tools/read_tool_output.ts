import * as v from "valibot";
import { bound, keptOutput, RESULT_BYTES } from "../core/agent/outputs.ts";
import { SuiError } from "../core/errors.ts";
import { registerTool } from "../core/registry.ts";
import { page } from "../core/util/text.ts";
import { within } from "../core/util/time.ts";
import { nonEmpty, whole } from "./lib/schema.ts";

const PAGE_BYTES = 12_000;
const FOOTER_BYTES = 100;

registerTool({
  name: "read_tool_output",
  description:
    "Read output that was cut (id out-…) from a byte offset, or a background job's new output (id job-…). For a job, wait_ms waits for it to end and stop ends it.",
  schema: v.strictObject({
    id: nonEmpty(),
    offset: v.optional(whole(0)),
    max_bytes: v.optional(whole(1024, RESULT_BYTES)),
    wait_ms: v.optional(whole(0, 3_600_000)),
    stop: v.optional(v.boolean()),
  }),
  // A job was approved when it started, and only this agent's own can be named.
  access: () => [],
  async run({ id, offset = 0, max_bytes, wait_ms = 0, stop }, { agent, signal }) {
    const job = agent.commands.jobs.get(id);
    if (job) {
      if (wait_ms) await within(job.done, wait_ms, signal);
      if (stop) await job.stop();
      const state = stop ? "was stopped" : job.alive ? "is running" : `ended with exit ${await job.done}`;
      const output = agent.run.secrets.mask(agent.commands.newOutput(job)) || "(no new output)";
      return {
        text: `${bound(agent, output, (max_bytes ?? RESULT_BYTES) - FOOTER_BYTES)}\n[${id} ${state}]`,
        details: { summary: state },
      };
    }
    const bytes = keptOutput(agent, id);
    if (!bytes) {
      const jobs = [...agent.commands.jobs.keys()].join(", ") || "none";
      throw new SuiError(`There is no output "${id}". Jobs end when sui exits; the present ones are: ${jobs}.`);
    }
    const { asData, isData } = await import("./lib/web/data.ts");
    const mark = isData(agent, id) ? asData : String;
    const { text, start, end, total } = page(bytes, offset, (max_bytes ?? PAGE_BYTES) - FOOTER_BYTES - mark("").length);
    const summary = `bytes ${start}-${end} of ${total}`;
    const more = end < total;
    return {
      text: `${mark(text)}\n[${summary}; ${more ? `more at next_offset ${end}` : "end"}]`,
      details: { summary, offset: start, more, next_offset: more ? end : undefined },
    };
  },
});
