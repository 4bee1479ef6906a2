import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SuiError } from "../../core/errors.ts";
import { readText } from "../../core/workspace/text.ts";
import { defineSlash } from "../extend.ts";

export default defineSlash({
  summary: "Write the draft in $VISUAL or $EDITOR",
  withoutChat: true,
  async run(app) {
    const editor = process.env.VISUAL || process.env.EDITOR || "vi";
    const folder = mkdtempSync(join(tmpdir(), "sui-draft-"));
    const file = join(folder, "message.md");
    try {
      writeFileSync(file, app.composer.text);
      // Not the process runner, whose children have no terminal. The variable may hold arguments.
      const argv = ["/bin/sh", "-c", `${editor} "$1"`, "sh", file];
      const exit = await app.lend(() => Bun.spawn(argv, { stdio: ["inherit", "inherit", "inherit"] }).exited);
      if (exit !== 0)
        throw new SuiError(`${editor} ended with status ${exit}, so the draft is as it was. Check $EDITOR.`);
      app.composer.text = readText(file).text.replaceAll("\r\n", "\n").trimEnd();
      app.composer.history.keepDraft(() => app.composer.draft);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },
});
