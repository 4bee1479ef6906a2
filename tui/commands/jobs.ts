import { addNote } from "../../core/agent/notes.ts";
import { SuiError } from "../../core/errors.ts";
import { oneLine } from "../../core/util/text.ts";
import { defineSlash } from "../extend.ts";
import { chop, safeOutput } from "../style/text.ts";
import { ink } from "../style/theme.ts";

const SHOWN_BYTES = 20_000;

export default defineSlash({
  summary: "Watch or stop the commands that run in the background",
  async run(app) {
    const { agent } = app.session;
    const choices = [...agent.commands.jobs].reverse().map(([id, job]) => ({
      value: { id, job },
      label: oneLine(agent.freshSecrets().mask(job.command), 300),
      cells: [job.alive ? "running" : `exit ${job.exit ?? ""}`, id],
    }));
    if (!choices.length) throw new SuiError("The model has started no job in the background.");
    const picked = await app.dialogs.select({ title: "Jobs", choices, columns: ["State", "Job"] });
    if (!picked) return;
    const { id, job } = picked;
    const body = (width: number): string[] => {
      const output = agent.freshSecrets().mask(job.output.latest(SHOWN_BYTES)).trimEnd();
      return output ? chop(safeOutput(output), width) : [ink.dim("No output since the model last read it.")];
    };
    job.onOutput = () => app.redraw();
    const answers = job.alive ? [{ key: "s", label: "Stop it", value: true }] : [];
    const stops = await app.dialogs.ask({ title: id, live: true, follows: true, body }, answers);
    job.onOutput = undefined;
    if (!stops) return;
    await job.stop();
    addNote(agent, `The user stopped ${id}.`);
    app.notice(`Stopped ${id}.`);
  },
});
