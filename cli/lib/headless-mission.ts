/** The headless front end for missions: progress on stderr and the summary on stdout, or JSON Lines. */
import type { SuiEvent } from "../../core/events.ts";
import { usageSummary } from "../../core/model/usage-text.ts";
import { totalOf } from "../../core/model/usage-total.ts";
import { callTitle, retryText } from "../../core/transcript.ts";
import { oneLine, printable } from "../../core/util/text.ts";
import { Mission } from "../../mission/mission.ts";
import type { MissionOptions } from "../../mission/request.ts";
import { eventLine, type Line, planText, summaryText } from "../../mission/text.ts";
import { canAsk, paintFor, printError, printJson, printLine, write } from "./output.ts";
import { Approver, begin, exitCodeOf } from "./unattended.ts";

/** Agents work side by side, so each gets one line for a call, and more only when it is turned down. */
function agentLine(event: SuiEvent): Line | undefined {
  const who = `[${event.agent.replace(/^worker:/, "")}]`;
  if (event.type === "retry") return { tone: "warning", text: `${who} ${retryText(event)}` };
  if (event.type === "notice") return { tone: event.level === "info" ? "dim" : "warning", text: event.text };
  if (event.type !== "message" || event.message.role === "user") return undefined;
  const { message } = event;
  if (message.role === "assistant") {
    const text = message.calls.map((call) => `${who} ${call.name} ${callTitle(call)}`.trimEnd()).join("\n");
    return text ? { tone: "dim", text } : undefined;
  }
  const refused = message.status === "denied" || (message.name === "submit_result" && message.status === "error");
  return refused ? { tone: "warning", text: `${who} ${oneLine(message.text, 400)}` } : undefined;
}

export async function runMission(
  options: Omit<MissionOptions, "onEvent" | "canAsk">,
  { json = false, brief = false }: { json?: boolean; brief?: boolean } = {},
): Promise<number> {
  const paint = await paintFor(2);
  const tones = { plain: String, dim: paint.dim, good: paint.green, warning: paint.yellow, bad: paint.red };
  const say = (line: Line | undefined): void => line && write(2, `${tones[line.tone](printable(line.text))}\n`);
  let mission: Mission | undefined;
  const approver = new Approver((id, answer) => (answer ? mission?.run.approvals.answer(id, answer) : mission?.stop()));
  const onEvent = (event: SuiEvent): void => {
    if (json) printJson(event);
    else if (event.type === "mission_plan" && mission?.startsUnasked)
      say({ tone: "plain", text: planText(mission.state) });
    else say((mission && eventLine(event, mission.state)) ?? agentLine(event));
    approver.onEvent(event);
  };

  mission = await Mission.open({ ...options, onEvent, canAsk: canAsk() });
  const { run, state } = mission;
  try {
    begin(run, json, (reason) => mission?.stop(reason));
    const outcome = await mission.carryOut();
    const summary = summaryText(state, outcome, { id: run.info.id, cwd: process.cwd(), usage: run.usage });
    if (!json) printLine(brief && state.branch ? (summary.split("\n\n")[0] ?? "") : summary);
    else if (outcome.status !== "done") printError(`${outcome.status}: ${outcome.reason}`);
    if (!json && !brief) say({ tone: "dim", text: `${usageSummary(totalOf(run.usage))} · run ${run.info.id}` });
    return exitCodeOf(outcome, approver.unasked);
  } finally {
    await mission.close();
  }
}
