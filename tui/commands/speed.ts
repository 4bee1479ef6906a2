import { pickSpeed } from "../../core/flows/pick.ts";
import { userOf } from "../dialogs/user.ts";
import { defineSlash } from "../extend.ts";

export default defineSlash({
  summary: "Choose the provider's speed tier",
  usage: "[TIER]",
  async run(app, args) {
    const speed = await pickSpeed(userOf(app), app.session.agent.profile, args);
    if (speed) app.session.dispatch({ type: "model", choice: { speed } });
  },
});
