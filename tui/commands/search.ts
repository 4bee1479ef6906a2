import { SuiError } from "../../core/errors.ts";
import { type Hit, searchChat } from "../../core/memory/search.ts";
import { fullText } from "../../core/messages.ts";
import { oneLine } from "../../core/util/text.ts";
import { ago } from "../../core/util/time.ts";
import { showMessage, speakerOf } from "../chat/message.ts";
import { defineSlash } from "../extend.ts";

const HITS = 50;
const BEFORE = 24;

export default defineSlash({
  summary: "Find words anywhere in this chat, tool output included",
  usage: "[WORDS]",
  async run(app, args) {
    const query = args || (await app.dialogs.text({ title: "Search this chat" }));
    if (!query) return;
    const { run, agent } = app.session;
    const hits = searchChat(run.journal, agent.id, query, HITS);
    if (!hits.length) throw new SuiError(`Nothing in this chat has "${oneLine(query, 80)}".`);
    const choices = hits.map((hit) => {
      const near = fullText(hit.message).slice(Math.max(0, hit.position - BEFORE), hit.position + 600);
      const text = oneLine(near.replace(/\p{Surrogate}/gu, ""), 400);
      return { value: hit, label: text, facts: text, cells: [speakerOf(hit.message), ago(hit.at)] };
    });
    for (let hit: Hit | undefined; ; ) {
      const last = hit;
      hit = await app.dialogs.select({
        title: `Search: ${query}`,
        choices: choices.map((choice) => ({ ...choice, selected: choice.value === last })),
        columns: ["From", "When"],
      });
      if (!hit) return;
      await showMessage(app, hit, hit.position);
    }
  },
});
