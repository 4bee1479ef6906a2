/** The actions `exact` and `regex`: every matching line. */
import type { ToolResult } from "../../../core/agent/tool.ts";
import { byteLength, plural, sum } from "../../../core/util/text.ts";
import type { ContextArgs } from "../../code_context.ts";
import { fitting, roomIn, rowOf } from "./layout.ts";
import type { Pattern } from "./matcher.ts";
import { IGNORED_HINT, type Scan, showPath } from "./scan.ts";

const OTHER_DIALECT = /\\[|<>AzZh]/;
const DIALECT_HINT = " In JavaScript, \\| \\< \\> \\A \\z and \\h are plain characters: use | \\b ^ $ and \\s.";

export async function grep(scan: Scan, pattern: Pattern, request: ContextArgs, maxBytes: number): Promise<ToolResult> {
  const { context = 0 } = request;
  // No more rows than this can have room.
  const limit = Math.min(request.limit ?? 100, maxBytes / 3);
  const hits = await scan.sift({ patterns: [pattern] });
  const total = sum(hits.map(({ counts }) => sum(counts)));
  const rows: string[] = [];
  let room = roomIn(scan, maxBytes);
  let [shown, files] = [0, 0];
  for (const { path } of hits) {
    if (shown >= limit) break;
    const lines = (await scan.about(path, scan.pool.run("matchingLines", path, pattern, limit - shown, context))) ?? [];
    const kept = fitting(lines, room - byteLength(showPath(path)) - 1);
    if (kept.length) {
      rows.push([showPath(path), ...kept.sort((a, b) => a.number - b.number).map(rowOf)].join("\n"));
      room -= byteLength(rows.at(-1) ?? "") + 1;
      shown += kept.filter(({ priority }) => !priority).length;
      files++;
    }
    if (kept.length < lines.length) break;
  }
  const summary = `${plural(total, "line")} in ${plural(hits.length, "file")}`;
  const more = shown < total ? ` Shown: ${shown} in ${files}; narrow path or glob, or raise limit or max_bytes.` : "";
  const habit = !total && request.action === "regex" && OTHER_DIALECT.test(request.query ?? "") ? DIALECT_HINT : "";
  return {
    text: [...rows, scan.footer(`${summary} of ${scan.total}.${more}${habit}${total ? "" : IGNORED_HINT}`)].join("\n"),
    details: { summary, truncated: shown < total, omitted: hits.length - files },
  };
}
