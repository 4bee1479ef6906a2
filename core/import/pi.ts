import { join } from "node:path";
import { contentOf, type Draft, type Format, fromBase64, imageAt, type Link, liveBranch, timeOf } from "./history.ts";
import { type Fields, fieldsOf, readRecords, recordsAt, stringOf } from "./json-lines.ts";

const HEADERS = /^(?:session|title)$/;
const BOOKKEEPING =
  /^(?:compaction|branch_summary|custom|custom_message|label|session_in(?:fo|it)|(?:model_)?usage|context_edit|reset_boundary|ttsr_injection|credential_pin|\w+_change)$/;
const SILENT_ROLES = /^(?:system|developer|custom|hookMessage|fileMention|branchSummary|compactionSummary)$/;

function draftOf(message: Fields, path: string): Draft | undefined {
  const { role, content, toolCallId, isError, command, code, output } = message;
  // oh-my-pi keeps all but the smallest images beside its folder of sessions.
  const image = (data: string): Uint8Array => {
    const hash = /^blob:sha256:(\w+)$/.exec(data)?.[1];
    return hash ? imageAt(join(path, "../../../blobs", hash)) : fromBase64(data);
  };
  if (role === "user" || role === "assistant") return { role, ...contentOf(content, image) };
  if (role === "toolResult")
    return {
      role: "tool",
      callId: stringOf(toolCallId),
      status: isError ? "error" : "ok",
      ...contentOf(content, image),
    };
  if (role !== "bashExecution" && role !== "pythonExecution") return undefined;
  return { role: "user", runtime: true, text: `The user ran: ${stringOf(command ?? code)}\n${stringOf(output)}` };
}

/** oh-my-pi writes the same format. */
export const pi: Format = {
  agent: "pi",
  seeks: true,
  recognize: ({ type, id, cwd }) => (type === "session" && id && cwd ? { cwd: stringOf(cwd) } : undefined),

  async *read(path, reading) {
    const links: Link[] = [];
    for await (const [record, place] of readRecords(path, reading)) {
      const type = stringOf(record.type);
      if (type === "session_info" || HEADERS.test(type))
        reading.title = stringOf(record.name ?? record.title) || reading.title;
      if (HEADERS.test(type)) continue;
      if (type !== "message" && !BOOKKEEPING.test(type)) reading.skipped++;
      if (record.id || type === "message") links.push({ place, id: stringOf(record.id), parent: record.parentId });
    }
    const places = [...liveBranch(links)].reverse().map(({ place }) => place);
    for (const { type, message, timestamp } of recordsAt(places, reading)) {
      // With `!!` the user ran a command that no model was to see.
      if (type !== "message" || fieldsOf(message).excludeFromContext) continue;
      const draft = draftOf(fieldsOf(message), path);
      if (draft) yield { ...draft, at: timeOf(timestamp) };
      else if (!SILENT_ROLES.test(stringOf(fieldsOf(message).role))) reading.skipped++;
    }
  },
};
