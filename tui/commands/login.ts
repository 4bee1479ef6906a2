import { signInToServer, signInWith } from "../accounts/sign-in.ts";
import { defineSlash } from "../extend.ts";

export default defineSlash({
  summary: "Sign in to a plan, or add a key or a local server",
  usage: "[PROVIDER | mcp NAME]",
  withoutChat: true,
  async run(app, args) {
    const mcp = /^mcp(?: +(.+))?$/i.exec(args);
    if (mcp) return signInToServer(app, mcp[1]);
    const profile = await signInWith(app, args || undefined);
    if (!profile) return;
    if (!app.chat) return app.openChat({ choice: { profile } });
    app.session.dispatch({ type: "model", choice: { profile } });
    app.notice(`This chat goes on with ${app.session.agent.profile.model}, of profile "${profile}".`);
  },
});
