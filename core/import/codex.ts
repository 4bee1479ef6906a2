import { blocksOf, callOf, contentOf, type Draft, type Format, type Reading, timeOf } from "./history.ts";
import { type Fields, fieldsOf, readRecords, stringOf } from "./json-lines.ts";

/** `event_msg` only repeats the items. */
const BOOKKEEPING =
  /^(?:session_meta|event_msg|turn_context|compacted|compaction|world_state|token_usage_record|security_risk_score|inter_agent_communication\w*|ghost_snapshot)$/;
/** Text that Codex itself sends as the user. */
const INJECTED =
  /^\s*(?:<(?:environment_context|user_instructions|turn_aborted|skill|user_shell_command|subagent_notification|recommended_plugins|hook_prompt|goal_context|codex_internal_context)[ >]|# AGENTS\.md instructions)/;

/** The oldest files have a bare header and bare items. */
const isOldHeader = (record: Fields): boolean => !record.type && "instructions" in record && "timestamp" in record;

const ownBlocks = ({ content }: Fields): Fields[] =>
  blocksOf(content).filter(({ text }) => !INJECTED.test(stringOf(text)));

/** Undefined for an item of an unknown kind. One that is no part of the chat has no text. */
function draftOf(item: Fields): Draft | undefined {
  const call = (name: unknown, args: unknown): Draft => ({
    role: "assistant",
    text: "",
    calls: [callOf(item.call_id, name, args)],
  });
  switch (item.type) {
    case "message":
      if (item.role === "assistant") return { role: "assistant", ...contentOf(item.content) };
      return { role: "user", ...contentOf(item.role === "user" ? ownBlocks(item) : []) };
    case "reasoning":
      return { role: "assistant", text: "", reasoning: contentOf(item.summary).text };
    case "function_call":
      return call(item.name, item.arguments);
    case "custom_tool_call":
      return call(item.name, item.input);
    case "local_shell_call":
      return call("shell", item.action);
    case "web_search_call":
      return { role: "assistant", text: `web_search ${JSON.stringify(item.action ?? {})}` };
    case "function_call_output":
    case "custom_tool_call_output":
      return {
        role: "tool",
        callId: stringOf(item.call_id),
        ...contentOf(fieldsOf(item.output).content ?? item.output),
      };
    default:
      return undefined;
  }
}

const itemOf = (record: Fields): Fields => (record.type === "response_item" ? fieldsOf(record.payload) : record);

/** Editing an earlier message leaves the turns after it in the file. For each cut: where it starts, and where it ends. */
async function rolledBack(path: string, reading: Reading): Promise<Map<number, number>> {
  const cuts = new Map<number, number>();
  const turns: number[] = [];
  // The second pass counts what is skipped.
  const { skipped } = reading;
  for await (const [record, { start }] of readRecords(path, reading)) {
    const item = itemOf(record);
    if (item.role === "user" && ownBlocks(item).length) turns.push(start);
    const { type, num_turns } = fieldsOf(record.payload);
    const [first] = type === "thread_rolled_back" && Number(num_turns) > 0 ? turns.splice(-Number(num_turns)) : [];
    if (first !== undefined) cuts.set(first, start);
  }
  reading.skipped = skipped;
  return cuts;
}

export const codex: Format = {
  agent: "Codex",
  seeks: false,
  recognize(record) {
    const { cwd, source } = fieldsOf(record.payload);
    if (record.type === "session_meta") return { cwd: fieldsOf(source).subagent ? undefined : stringOf(cwd) };
    return isOldHeader(record) ? {} : undefined;
  },

  async *read(path, reading) {
    const cuts = await rolledBack(path, reading);
    let cutUntil = 0;
    for await (const [record, { start }] of readRecords(path, reading)) {
      cutUntil = Math.max(cutUntil, cuts.get(start) ?? 0);
      if (start < cutUntil) continue;
      const item = itemOf(record);
      if (BOOKKEEPING.test(stringOf(item.type)) || isOldHeader(record) || record.record_type) continue;
      const draft = draftOf(item);
      if (draft) yield { ...draft, at: timeOf(record.timestamp) };
      else reading.skipped++;
    }
  },
};
