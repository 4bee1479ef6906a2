import { pickWord } from "../../core/flows/pick.ts";
import { MODES } from "../../core/gate/access.ts";
import { MODE_MEANINGS } from "../../core/gate/mode-text.ts";
import { userOf } from "../dialogs/user.ts";
import { defineSlash } from "../extend.ts";

export default defineSlash({
  summary: "Choose what runs without asking",
  usage: "[MODE]",
  async run(app, args) {
    const modes = { title: "Mode", words: MODES, hints: MODE_MEANINGS, now: app.session.agent.gate.mode };
    const mode = await pickWord(userOf(app), modes, args);
    if (mode) app.chat?.setMode(mode);
  },
});
