/** The headless front end: the reply on stdout, activity on stderr, or every event as JSON Lines. */
import { EXIT } from "../../core/errors.ts";
import type { Outcome, SuiEvent } from "../../core/events.ts";
import { usageSummary } from "../../core/model/usage-text.ts";
import { type Command, Session, type SessionOptions } from "../../core/session.ts";
import { type Item, Transcript } from "../../core/transcript.ts";
import { activityText, waitText } from "./activity.ts";
import { paintFor, printError, printJson, printLine, statusLine, write } from "./output.ts";
import { Approver, begin, exitCodeOf } from "./unattended.ts";

/** Opens a session, runs one command to its end, and returns the exit code. */
export async function runHeadless(
  options: Omit<SessionOptions, "onEvent">,
  command: Command,
  { json = false, summary = !json }: { json?: boolean; summary?: boolean } = {},
): Promise<number> {
  const paint = await paintFor(2);
  const transcript = new Transcript();
  const approver = new Approver((id, answer) =>
    session.dispatch(answer ? { type: "approve", id, answer } : { type: "stop" }),
  );
  const status = json ? undefined : statusLine();
  let waiting = "";
  let replied = false;
  let lastShown: Item | undefined;
  const onEvent = (event: SuiEvent): void => {
    const item = transcript.apply(event);
    const text = json ? undefined : activityText(event, item, paint, lastShown);
    const reply = item?.kind === "reply" && item.final ? item : undefined;
    if (text) lastShown = item ?? lastShown;
    if (text || reply) status?.("");
    if (json) printJson(event);
    else if (text) write(2, `${text}\n`);
    else if (reply) printLine(reply.text.trimEnd());
    replied ||= reply !== undefined;
    if (status) waiting = waitText(event, transcript.goal !== undefined) ?? waiting;
    status?.(transcript.approvals.length ? "" : paint.dim(waiting));
    // Printed is done with, which keeps a long run's memory level.
    if (event.type === "message") transcript.items.length = 0;
    approver.onEvent(event);
  };

  const session = await Session.open({ ...options, onEvent });
  const { run, agent } = session;
  let outcome: Outcome | undefined;
  try {
    begin(run, json, (reason) => session.dispatch({ type: "stop", reason }));
    const goal = command.type === "goal" ? undefined : session.unfinished?.goal;
    if (goal) run.notice("info", `This run's goal is still active, so work on it goes on: ${goal.text}`);
    outcome = await session.dispatch(command);
  } finally {
    await session.close();
  }

  if (!outcome) printError(`Run ${run.info.id} has no turn to go on with. Give it a message.`);
  else if (outcome.status !== "done") printError(`${outcome.status}: ${outcome.reason}`);
  // A crash can come between saving the reply and printing it.
  const last = agent.memory.tail.at(-1)?.message;
  if (outcome?.status === "done" && !replied && !json && last?.role === "assistant") printLine(last.text.trimEnd());
  if (outcome && summary) write(2, `${paint.dim(`${usageSummary(transcript.usage)} · run ${run.info.id}`)}\n`);
  return outcome ? exitCodeOf(outcome, approver.unasked) : EXIT.done;
}
