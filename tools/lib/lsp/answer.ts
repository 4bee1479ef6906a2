/** One question to a server that is ready, and how far its answer can be trusted. */
import type { Hover, Location, Position } from "vscode-languageserver-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import { keepOutput } from "../../../core/agent/outputs.ts";
import type { ToolResult } from "../../../core/agent/tool.ts";
import { SuiError } from "../../../core/errors.ts";
import { statOf } from "../../../core/util/files.ts";
import { byteLength, plural } from "../../../core/util/text.ts";
import type { Place } from "../../../core/workspace/workspace.ts";
import { uriOf } from "./documents.ts";
import { isInProject } from "./membership.ts";
import { diagnosticRow, hoverText, locationRows, severityOf } from "./report.ts";
import type { Server } from "./server.ts";

export interface Question {
  action: "definition" | "references" | "hover" | "diagnostics";
  path: string;
  line?: number;
  symbol?: string;
  column?: number;
  limit?: number;
}

interface Asking {
  agent: Agent;
  server: Server;
  place: Place;
  lines: string[];
  position: Position | undefined;
  signal: AbortSignal;
}

interface Found {
  summary: string;
  rows?: string[];
  /** Results past `limit`. */
  beyond?: number;
  /** Results in files that may not be read. */
  hidden?: number;
  /** The server gave no answer, not even an empty one. */
  silent?: true;
}

const SHOWN = { rows: 200, bytes: 22_000 };

export async function answer(question: Question, asking: Asking): Promise<ToolResult> {
  const { agent, server, place, signal } = asking;
  const { spec, status } = server;
  const wasLoading = status.health === "loading";
  const { summary, rows = [], beyond = 0, hidden = 0, silent } = await find(question, asking);
  const member = await isInProject(server, place.path, signal);
  const health = wasLoading ? "loading" : status.health;

  let room = SHOWN.bytes;
  // One long row is a hover, which is bounded as any result is.
  const shown = rows.slice(0, SHOWN.rows).filter((row, i) => {
    room -= byteLength(row) + 1;
    return i === 0 || room >= 0;
  });
  const rest = rows.slice(shown.length);
  const omitted = rest.length + beyond + hidden;
  const more = rest.length
    ? `read_tool_output ${keepOutput(agent, agent.run.secrets.mask(rest.join("\n")))} has the next ${rest.length}`
    : "raise limit for more";
  const doubts = [
    spec.loose
      ? `no ${spec.roots?.[0]} is above this file, so other files may be missed`
      : !member && "no module or config links this file into its project",
    health === "loading"
      ? "the server is still loading, so ask again"
      : health !== "ok" && `the project did not load fully${status.complaint()}`,
  ].filter(Boolean);
  // Where something was found, only a list of references is taken to be all that there is.
  const unsure = question.action === "references" || !rows.length;
  const notes = [
    rest.length + beyond > 0 && `The first ${shown.length} are shown; ${more}.`,
    doubts.length ? `Partial: ${doubts.join("; ")}.` : member === "unknown" && unsure && "Coverage unknown.",
  ].filter(Boolean);
  const isCargo = spec.name === "rust" && statOf(`${spec.root}/Cargo.toml`);
  return {
    text: [...shown, `[${[`${summary}.`, ...notes].join(" ")}]`].join("\n"),
    details: {
      summary,
      project_mode: spec.loose ? "detached" : isCargo ? "cargo" : "project",
      file_in_project: member,
      analysis_health: health,
      analysis_complete: member === true && health === "ok" && !omitted && !silent,
      results_omitted: omitted,
    },
  };
}

async function find({ action, limit = 50 }: Question, asking: Asking): Promise<Found> {
  const { agent, server, place, position, signal } = asking;
  if (action === "diagnostics") return diagnostics(limit, asking);
  // Asked all the same, it might answer with nothing, which would pass for a finding.
  if (!server.capabilities[`${action}Provider`])
    throw new SuiError(`The ${server.spec.name} language server has no "${action}".`);
  const request = <T>(what: string, more = {}): Promise<T | null> =>
    server.link.request(
      `textDocument/${what}`,
      { textDocument: { uri: uriOf(place.path) }, position, ...more },
      signal,
    );
  if (action === "hover") {
    const text = hoverText(await request<Hover>("hover"));
    if (!text) return { summary: "Nothing is known there" };
    // A hover quotes the value and the comment of a definition.
    const origin = server.capabilities.definitionProvider ? await request<Location[]>("definition") : null;
    return locationRows(agent, origin, 0).hidden
      ? { hidden: 1, summary: "That is defined in a file that may not be read" }
      : { rows: [text], summary: `From the ${server.spec.name} server` };
  }
  const context = action === "references" ? { includeDeclaration: true } : undefined;
  const { rows, total, hidden } = locationRows(agent, await request<Location[]>(action, { context }), limit);
  const withheld = hidden ? `; ${hidden}${total ? " more" : ""} in files that may not be read` : "";
  const none = total + hidden ? "" : "; the symbol may be outside what the server analyses";
  const summary = `${plural(total, context ? "reference" : action)}${withheld}${none}`;
  return { summary, rows, beyond: total - rows.length, hidden };
}

async function diagnostics(limit: number, { agent, server, place, lines, signal }: Asking): Promise<Found> {
  const all = await server.diagnostics(place.path, signal);
  if (!all) return { summary: "The server has said nothing about this file, which proves nothing", silent: true };
  // A hint is an editor's decoration.
  const kept = all.filter((one) => severityOf(one) !== "hint");
  kept.sort((a, b) => (a.severity ?? 1) - (b.severity ?? 1) || a.range.start.line - b.range.start.line);
  const rows = kept.slice(0, limit).map((one) => diagnosticRow(agent, place.shown, lines, one));
  return {
    summary: `${plural(kept.length, "diagnostic")}; a build may find more`,
    rows,
    beyond: kept.length - rows.length,
  };
}
