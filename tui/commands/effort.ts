import { pickEffort } from "../../core/flows/pick.ts";
import { userOf } from "../dialogs/user.ts";
import { defineSlash } from "../extend.ts";

export default defineSlash({
  summary: "Choose how hard the model thinks",
  usage: "[LEVEL]",
  async run(app, args) {
    const effort = await pickEffort(userOf(app), app.session.agent.profile, args);
    if (effort) app.session.dispatch({ type: "model", choice: { effort } });
  },
});
