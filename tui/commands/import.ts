import { userOf } from "../dialogs/user.ts";
import { defineSlash } from "../extend.ts";

export default defineSlash({
  summary: "Go on with a chat of Claude Code, Codex, pi or unii",
  usage: "[PATH]",
  idleOnly: true,
  async run(app, args) {
    const { offerSummaries, pickAndImport } = await import("../../core/flows/import.ts");
    const imported = await pickAndImport(app.session.agent.workspace, args, userOf(app));
    if (!imported) return;
    if (imported.id !== app.session.run.info.id)
      await app.openChat({ resume: imported.id, choice: app.session.choiceWithProfile });
    app.notice(imported.report);
    if (imported.id === app.session.run.info.id) await offerSummaries(app.session.agent, userOf(app));
  },
});
