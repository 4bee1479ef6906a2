/** Commands that make another chat. */
import { UsageError } from "../../core/errors.ts";
import { Session, type SessionOptions } from "../../core/session.ts";
import type { Slash, Talk } from "./talk.ts";

/** With this chat's limits, and none of its events. */
const openAside = ({ session: { run, agent } }: Talk, which: Partial<SessionOptions>): Promise<Session> =>
  Session.open({ ...run.options, onEvent() {}, kind: "chat", cwd: agent.workspace.root, carry: true, ...which });

export const fork: Slash = {
  summary: "Copy this chat, or one that another sui has open",
  usage: "[ID]",
  idleOnly: true,
  async run(talk, args) {
    const { id, title } = talk.session.run.info;
    if (!args && !title) throw new UsageError("This chat has no messages yet.");
    const copy = await openAside(talk, { resume: args || id, fork: true });
    await copy.close();
    talk.next = { id: copy.run.info.id };
  },
};

export const importing: Slash = {
  summary: "Go on with a chat of Claude Code, Codex, pi or unii",
  usage: "[PATH]",
  idleOnly: true,
  async run(talk, args) {
    const { offerSummaries, pickAndImport } = await import("../../core/flows/import.ts");
    const { run, agent } = talk.session;
    const imported = await pickAndImport(agent.workspace, args, talk);
    if (!imported) return;
    talk.say(imported.report);
    if (imported.id === run.info.id) return offerSummaries(agent, talk);
    const aside = await openAside(talk, { resume: imported.id, fork: false, choice: talk.session.choiceWithProfile });
    aside.run.wallet = run.wallet;
    await offerSummaries(aside.agent, talk).finally(() => aside.close());
    talk.next = { id: imported.id, said: run.secrets.mask(imported.report) };
  },
};
