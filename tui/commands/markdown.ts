import { SuiError } from "../../core/errors.ts";
import { loadCommands } from "../../core/extensions/commands.ts";
import { problemsOf } from "../../core/extensions/load.ts";
import { sendMessage } from "../composer/submit.ts";
import { defineSlashSource, type NamedCommand } from "../extend.ts";

/** The user's Markdown commands and skills. One that cannot run is listed too, and says why. */
export default defineSlashSource(({ root }) => {
  const { items, untrusted, broken } = loadCommands(root);
  const usable = items.map(
    ({ name, description, hint, expand }): NamedCommand => ({
      name,
      summary: description,
      usage: hint,
      run: (app, args) => sendMessage(app, expand(args), `/${name} ${args}`),
    }),
  );
  const refusing = (name: string, summary: string, why: string): NamedCommand => ({
    name,
    summary,
    run() {
      throw new SuiError(why);
    },
  });
  const unusable = [
    ...untrusted.map(({ name }) => refusing(name, "(needs /trust)", `/${name} is this project's. /trust lets it run.`)),
    ...broken.map((one) =>
      refusing(one.found.name, "(broken)", problemsOf({ items: [], untrusted: [], broken: [one] }).join()),
    ),
  ];
  return [...usable, ...unusable.filter(({ name }) => !usable.some((command) => command.name === name))];
});
