/** Opening a chat, with the questions that may come up on the way. */
import "../../core/agent/notes.ts";
import "../../core/undo/record.ts";
import { JournalError, ResumeRefused } from "../../core/errors.ts";
import { LATEST, latestRun } from "../../core/journal/runs.ts";
import { apiKey } from "../../core/model/key.ts";
import { availableProfiles } from "../../core/model/profile.ts";
import { oneLine, plural } from "../../core/util/text.ts";
import { duration } from "../../core/util/time.ts";
import { Workspace } from "../../core/workspace/workspace.ts";
import type { App, ChatOptions } from "../app.ts";
import { Chat } from "./chat.ts";

/** Work that was cut longer ago than this goes on only if the user says so. */
const RECENT_MS = 600_000;

export async function openFirstChat(app: App): Promise<void> {
  const { session, fresh, pick } = app.options;
  const { root } = new Workspace(session.cwd);
  const latest = fresh ? undefined : latestRun(root, LATEST.chat);
  const onlyHeadless = !fresh && !pick && !session.resume && !latest && latestRun(root, LATEST.run);
  const picked = pick && (await (await import("./pick.ts")).pickChat(app));
  await openChat(app, { ...session, resume: pick ? picked || undefined : (session.resume ?? latest?.id) });
  if (onlyHeadless && app.chat) app.flash("This is a new chat. /resume goes on with a one-turn run.");
}

/** The open chat stays open unless another has been opened. */
export async function openChat(app: App, options: Partial<ChatOptions>): Promise<void> {
  if (!Object.keys(availableProfiles(app.config)).length) {
    if (!(await (await import("../accounts/providers.ts")).firstRun(app))) return;
  }
  const before = app.chat;
  const { resume, fork, carry, move, ...flags } = app.options.session;
  // A new chat goes on with the model and mode at hand.
  const { run, agent } = before?.session ?? {};
  const kept = agent && {
    cwd: app.root,
    mode: agent.gate.mode,
    choice: options.resume ? undefined : before?.session.choice,
  };
  const chat = await openOrAsk(app, { ...flags, ...kept, ...options });
  if (!chat) return;
  // --max-cost covers all that this sui spends.
  if (run) chat.session.run.wallet = run.wallet;
  // What was allowed until sui exits holds for every chat in this workspace.
  const { gate, workspace } = chat.session.agent;
  if (agent?.workspace.root === workspace.root) for (const rule of agent.gate.granted) gate.granted.add(rule);
  Object.assign(app, { chat, view: undefined });
  const jobs = before?.jobs.length;
  await before?.close();
  if (jobs) app.flash(`Ended ${plural(jobs, "background job")} of the chat before.`);
  app.reloadConfig();
  await apiKey(chat.session.agent.profile).catch(async (error) =>
    (await import("../accounts/providers.ts")).askForMissingKey(app, error),
  );
  await pickUpCutWork(app, chat);
}

const TITLES = {
  locked: "This chat is open in another sui",
  signature: "sui's tools have changed since this chat",
  format: "This chat needs a newer sui",
  damaged: "This chat cannot be opened",
};

async function openOrAsk(app: App, options: ChatOptions): Promise<Chat | undefined> {
  try {
    return await Chat.open(app, options);
  } catch (error) {
    if (!(error instanceof ResumeRefused || (error instanceof JournalError && options.resume))) throw error;
    const why = error instanceof ResumeRefused ? error.why : "damaged";
    const choices = [
      why === "signature" && {
        label: "Go on with it",
        detail: "its recent messages carry over as text",
        value: { carry: true },
      },
      { label: "Start a new chat", value: { resume: undefined, fork: false } },
      why === "locked" && { label: "Fork it", detail: "go on in a copy", value: { fork: true } },
    ].filter((choice) => choice !== false);
    const change = await app.dialogs.select<Partial<ChatOptions>>({
      title: TITLES[why],
      message: why === "locked" ? undefined : error.message.replace(/ Add --carry.*/, ""),
      choices,
      unasked: true,
    });
    return change && openOrAsk(app, { ...options, ...change });
  }
}

async function pickUpCutWork(app: App, chat: Chat): Promise<void> {
  const { cut, goal, at = 0, maxCost } = chat.session.unfinished ?? {};
  if (!cut) return;
  const what = goal ? `goal "${oneLine(goal.text, 80)}"` : "turn";
  const age = Date.now() - at;
  const uncapped = maxCost !== undefined && chat.session.run.limits.maxCost === undefined;
  const question = {
    title: "Go on?",
    message: `The last ${what} was cut ${duration(age)} ago.${uncapped ? ` It had --max-cost ${maxCost}, and would now have no cap.` : ""}`,
    yes: "Go on",
    no: "Leave it",
  };
  if ((age > RECENT_MS || uncapped) && !(await app.dialogs.confirm(question))) return;
  app.notice(`Going on with the ${what} that was cut.`);
  chat.start({ type: "continue" });
}
