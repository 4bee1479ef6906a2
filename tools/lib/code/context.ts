/** One call of the code_context tool. */
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import { byteLength, head, plural } from "../../../core/util/text.ts";
import type { ContextArgs } from "../../code_context.ts";
import { globMatcher } from "./glob.ts";
import { grep } from "./grep.ts";
import { factsOf, render } from "./layout.ts";
import { literalPattern, regexPattern } from "./matcher.ts";
import { IGNORED_HINT, Scan } from "./scan.ts";
import { search } from "./search.ts";

export function codeContext(request: ContextArgs, context: ToolContext): Promise<ToolResult> {
  const { action, query = "", path, glob, line, max_bytes: maxBytes = 12_000 } = request;
  const { workspace } = context.agent;
  if (action === "read" && !path) throw new SuiError('Action "read" needs path, and line.');
  if (action === "read" && !line && query.trim())
    return codeContext({ ...request, action: "search", limit: 1 }, context);
  if (action !== "read" && !(action === "search" ? query.trim() : query)) {
    throw new SuiError(`Action "${action}" needs query.`);
  }
  return Scan.run(context, { path, wanted: glob ? globMatcher(glob, workspace.root) : undefined }, async (scan) => {
    const result = await (action === "read"
      ? read(scan, workspace.locate(path ?? "").shown, line ?? 1, maxBytes)
      : action === "search"
        ? search(scan, query, request, maxBytes)
        : grep(scan, (action === "exact" ? literalPattern : regexPattern)(query), request, maxBytes));
    if (glob && action !== "read" && !scan.total && !scan.isCut) {
      throw new SuiError(`No file matches glob, so nothing was searched.\n${scan.footer(`0 files.${IGNORED_HINT}`)}`);
    }
    return { ...result, text: head(result.text, maxBytes) };
  });
}

async function read(scan: Scan, path: string, line: number, maxBytes: number): Promise<ToolResult> {
  const region = await scan.pool.run("regionAt", path, line);
  if ("total" in region) throw new SuiError(`${path} has only ${plural(region.total, "line")}.`);
  if (region.problem) scan.note(region.problem, path);
  const plain = region.definition ? "" : "No definition holds this line, so these are the lines around it.";
  const footer = plain || region.problem ? `\n${scan.footer(plain).replace("[ ", "[")}` : "";
  const excerpt = render(region, maxBytes - byteLength(footer));
  return {
    text: excerpt.text + footer,
    details: { summary: `lines ${region.start}-${region.end}`, ...factsOf([excerpt]) },
  };
}
