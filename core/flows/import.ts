/** `/import`. */
import { basename } from "node:path";
import type { Agent } from "../agent/agent.ts";
import { UsageError } from "../errors.ts";
import { beginImport, importChat, importedAs, importedRuns } from "../import/import.ts";
import { findSources, sourcesAt } from "../import/sources.ts";
import { describeSummaries, heldSummaries, summarizeImport } from "../import/summaries.ts";
import { oneLine, percent, plural } from "../util/text.ts";
import { ago } from "../util/time.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { User } from "./user.ts";

/** Resolves with the run that holds the chat, and what to tell the user. */
export async function pickAndImport(
  workspace: Workspace,
  typed: string,
  user: User,
): Promise<{ id: string; report: string } | undefined> {
  const cwd = workspace.root;
  const path = typed.replace(/^@?(["']?)(.*)\1$/, "$2");
  const sources = await user.waitFor("Looking for chats", () =>
    path ? sourcesAt(workspace.locate(path).path) : findSources(cwd),
  );
  if (!sources) return undefined;
  if (!sources.length)
    throw new UsageError("Claude Code, Codex, pi and unii have no chat in this directory. Name one: /import PATH.");
  const runs = importedRuns();
  const options = sources.toReversed().map((value) => ({
    value,
    label: `${value.agent}, ${ago(value.modifiedAt)}`,
    hint: importedAs(value, runs) ? "imported before" : oneLine(basename(value.path), 60),
  }));
  const source = path && sources.length === 1 ? sources[0] : await user.choose({ title: "Import a chat" }, options);
  if (!source) return undefined;
  const result = await user.waitFor(`Importing from ${source.agent}`, async ({ signal, update }) => {
    using batch = beginImport();
    return await importChat(batch, source, {
      cwd,
      signal,
      onProgress: ({ fraction, messages }) => update(`${percent(fraction)}, ${plural(messages, "message")}`),
    });
  });
  if (!result) return undefined;
  if (result.status === "empty") throw new UsageError(`There are no messages in ${source.path}.`);
  const skipped = result.skipped ? ` Skipped ${plural(result.skipped, "torn or unknown record")}.` : "";
  return {
    id: result.run.id,
    report: `Imported ${plural(result.messages, "message")} from ${source.agent}.${skipped}`,
  };
}

/** A long history costs money to summarise, so the user is asked. */
export async function offerSummaries(agent: Agent, user: User): Promise<void> {
  const work = heldSummaries(agent.run.journal);
  if (!work) return;
  const detail = `That would cost ${describeSummaries(work, agent)}.\nWithout it, excerpts stand in, and search still finds everything.`;
  if (!(await user.confirm({ title: "Summarise the older messages?", detail }, "Summarise"))) return;
  const done = await user.waitFor("Summarising", ({ signal, update }) =>
    summarizeImport(agent, { signal, onProgress: (lines) => update(`${lines} of about ${work.lines} lines`) }),
  );
  user.say(done ? "The older messages are summarised." : "Some summaries are missing. /import again for the rest.");
}
