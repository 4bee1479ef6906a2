import { blocksOf, contentOf, type Draft, type Format, type Link, liveBranch, timeOf } from "./history.ts";
import { type Fields, fieldsOf, readRecords, recordsAt, stringOf } from "./json-lines.ts";

const BOOKKEEPING =
  /^(?:system|attachment|progress|summary|mode|tag|permission-mode|last-prompt|queue-operation|call-started|tools-used|cost-state|atis-latch|pr-link|(?:api-request|file-history|agent)(?:-.*)?)$/;
/** Text that Claude Code itself sends as the user. */
const INJECTED = /^(?:<(?:command-|local-command-|bash-|ide_|system-reminder|task-notification)|\[Request interrupted)/;

interface Row extends Link {
  /** The reply that it is a block of. */
  reply: string;
  calls: string[];
  answers: string[];
}

function* draftsOf(record: Fields): Generator<Draft> {
  const { content, model } = fieldsOf(record.message);
  if (record.isMeta || record.isCompactSummary || record.isApiErrorMessage || model === "<synthetic>") return;
  const at = timeOf(record.timestamp);
  const user = (said: unknown): Draft => {
    // A reminder, or the file that is open in the editor, may come in one message with the user's own words.
    const own = contentOf(blocksOf(said).filter(({ text }) => !INJECTED.test(stringOf(text))));
    const parts = own.text ? own : contentOf(said);
    return { role: "user", at, ...parts, runtime: INJECTED.test(parts.text) || undefined };
  };
  // What the user typed while a turn ran.
  const { type, prompt } = fieldsOf(record.attachment);
  if (type === "queued_command") yield user(prompt);
  if (record.type === "assistant") yield { role: "assistant", at, ...contentOf(content) };
  if (record.type !== "user") return;
  for (const block of blocksOf(content).filter((block) => block.type === "tool_result")) {
    const status = block.is_error ? "error" : "ok";
    yield { role: "tool", at, callId: stringOf(block.tool_use_id), status, ...contentOf(block.content) };
  }
  yield user(content);
}

export const claudeCode: Format = {
  agent: "Claude Code",
  seeks: true,
  recognize: ({ type, uuid, cwd, message, isSidechain }) =>
    (type === "user" || type === "assistant") && uuid && message
      ? { cwd: isSidechain ? undefined : stringOf(cwd) }
      : undefined,

  async *read(path, reading) {
    const rows: Row[] = [];
    let named: string | undefined;
    for await (const [record, place] of readRecords(path, reading)) {
      const type = stringOf(record.type);
      if (type === "custom-title") named = stringOf(record.customTitle);
      else if (type === "ai-title") reading.title = stringOf(record.aiTitle);
      else if (type !== "user" && type !== "assistant" && !BOOKKEEPING.test(type)) reading.skipped++;
      if (!record.uuid || record.isSidechain) continue;
      const { id, content } = fieldsOf(record.message);
      const ids = (field: string): string[] => blocksOf(content).flatMap((block) => stringOf(block[field]) || []);
      const parent = record.logicalParentUuid ?? record.parentUuid;
      const link = { place, id: stringOf(record.uuid), parent };
      rows.push({ ...link, reply: stringOf(id), calls: ids("id"), answers: ids("tool_use_id") });
    }
    reading.title = named || reading.title;

    // With parallel calls, some blocks of a reply and some results lie beside the branch.
    const branch = liveBranch(rows);
    const replies = new Set([...branch].flatMap(({ reply }) => reply || []));
    const open = new Set<string>();
    const taken = new Set<string>();
    const live = rows.filter((row) => {
      const answers = row.answers.filter((id) => open.delete(id)).length > 0;
      if (taken.has(row.id) || !(branch.has(row) || replies.has(row.reply) || answers)) return false;
      for (const id of row.calls) open.add(id);
      return taken.add(row.id);
    });
    const places = live.map(({ place }) => place);
    for (const record of recordsAt(places, reading)) yield* draftsOf(record);
  },
};
