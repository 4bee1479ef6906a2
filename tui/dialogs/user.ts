import type { User } from "../../core/flows/user.ts";
import type { App } from "../app.ts";

/** The questions of a shared flow, as dialogs. */
export const userOf = (app: App): User => ({
  say: (text, level) => app.notice(text, level),
  choose: ({ title, detail }, options) =>
    app.dialogs.select({
      title,
      message: detail,
      choices: options.map((option) => ({ ...option, detail: option.hint })),
    }),
  confirm: ({ title, detail }, yes) => app.dialogs.confirm({ title, message: detail, yes }),
  waitFor: (title, work) => app.dialogs.progress({ title }, work),
});
