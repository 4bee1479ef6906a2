import { listRuns } from "../../core/journal/runs.ts";
import { ago } from "../../core/util/time.ts";
import { Workspace } from "../../core/workspace/workspace.ts";
import type { App } from "../app.ts";

/** Lets the user pick one of this directory's runs, and returns its id. */
export function pickChat(app: App): Promise<string | undefined> {
  const open = app.chat?.session.run.info.id;
  const runs = listRuns(new Workspace(app.root).root).filter(({ kind, title }) => kind !== "mission" && title);
  const choices = runs.map(({ id, title, kind, forkOf, activeAt }) => ({
    value: id,
    label: title,
    detail: [id === open && "open now", forkOf && "fork", kind === "headless" && kind].filter(Boolean).join(", "),
    cells: [ago(activeAt), id],
  }));
  const message = runs.length ? undefined : "This directory has no chats yet.";
  return app.dialogs.select({ title: "Resume a chat", message, choices, columns: ["Active", "Run"] });
}
