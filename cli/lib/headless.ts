/** The headless front end: the reply on stdout, activity on stderr, or every event as JSON Lines. */
import { EXIT } from "../../core/errors.ts";
import type { Outcome, SuiEvent } from "../../core/events.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../../core/gate/access.ts";
import { usageSummary } from "../../core/model/usage-text.ts";
import { type Command, Session, type SessionOptions } from "../../core/session.ts";
import { agentSettings } from "../../core/settings/agent.ts";
import { type Item, Transcript } from "../../core/transcript.ts";
import { activityText, waitText } from "./activity.ts";
import { canAsk, isTerminal, paintFor, printError, printJson, printLine, statusLine, write } from "./output.ts";

/** Calls `stop` at the first signal. A second one exits at once, and the guardian cleans up. */
export function onInterrupt(stop: (reason: string) => void): void {
  let count = 0;
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.on(name, () => (count++ ? process.exit(EXIT.interrupted) : stop(`Interrupted by ${name}.`)));
  }
  // A terminal that closes sends this twice. nohup takes stderr off the terminal and ignores it, which a handler would undo.
  if (isTerminal(2)) process.on("SIGHUP", () => stop("The terminal was closed."));
}

/** Answers approvals one at a time: on the terminal if there is one, else with a refusal that names the cure. */
export class Approver {
  /** Whether a call was denied because nobody could be asked. */
  unasked = false;
  private queue = Promise.resolve();
  private readonly open = new Map<string, AbortController>();

  /** `answer` gets undefined when the user cancels the prompt. */
  constructor(private readonly answer: (id: string, answer: ApprovalAnswer | undefined) => void) {}

  onEvent(event: SuiEvent): void {
    if (event.type === "approval_closed") this.open.get(event.id)?.abort();
    if (event.type !== "approval") return;
    const closed = new AbortController();
    this.open.set(event.id, closed);
    this.queue = this.queue.then(async () => {
      const answer = closed.signal.aborted ? undefined : await this.ask(event, closed.signal);
      this.open.delete(event.id);
      if (!closed.signal.aborted) this.answer(event.id, answer);
    });
  }

  private async ask(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer | undefined> {
    if (canAsk()) return (await import("./approve.ts")).askOnTerminal(request, signal);
    this.unasked = true;
    printError(`Denied, as there is no terminal to ask on: ${request.title}. To allow it, use ${request.cure}`);
    return { choice: "nobody" };
  }
}

export function exitCodeOf({ status }: Outcome, unasked: boolean): number {
  if (status === "done") return unasked ? EXIT.denied : EXIT.done;
  return status === "stopped" ? EXIT.interrupted : EXIT.failed;
}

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
    run.limits.retryForMs = run.config.get(agentSettings).retry_seconds * 1000;
    if (json) printJson({ type: "run", at: Date.now(), ...run.info });
    const goal = command.type === "goal" ? undefined : session.unfinished?.goal;
    if (goal) run.notice("info", `This run's goal is still active, so work on it goes on: ${goal.text}`);
    onInterrupt((reason) => session.dispatch({ type: "stop", reason }));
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
