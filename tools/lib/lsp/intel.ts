import { extname } from "node:path";
import type { Hover, Location, Position } from "vscode-languageserver-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import { messageOf, SuiError } from "../../../core/errors.ts";
import type { Access } from "../../../core/gate/access.ts";
import { pathsOf } from "../../../core/gate/rules.ts";
import { statOf } from "../../../core/util/files.ts";
import { oneLine, plural } from "../../../core/util/text.ts";
import { duration } from "../../../core/util/time.ts";
import { readText } from "../../../core/workspace/text.ts";
import type { Place } from "../../../core/workspace/workspace.ts";
import { mustExist } from "../missing.ts";
import { commandLine, type ServerSpec, serves, specFor } from "./catalog.ts";
import { MAX_SOURCE_BYTES, uriOf } from "./documents.ts";
import { diagnosticRow, hoverText, linesOf, locationRows, severityOf } from "./report.ts";
import { Server } from "./server.ts";
import { Servers } from "./servers.ts";

interface Question {
  action: "definition" | "references" | "hover" | "diagnostics";
  path: string;
  line?: number;
  symbol?: string;
  column?: number;
  limit?: number;
}

const TIMEOUT_SECONDS = 90;

/** The command that each call asked leave to run. A call that did not ask starts nothing. */
const approved = new WeakMap<Question, string>();

function target({ path, action, line }: Question, agent: Agent): { place: Place; spec: ServerSpec } {
  const place = agent.workspace.locate(path);
  if (action !== "diagnostics" && !line) throw new SuiError(`Action "${action}" needs line, and symbol or column.`);
  if (!place.inside) throw new SuiError(`${place.shown} is outside the workspace. Ask from a file that uses it.`);
  mustExist(place);
  const spec = specFor(agent, place.path);
  if (spec) return { place, spec };
  throw new SuiError(
    `No language server is set up for ${extname(place.path) || "such"} files. ` +
      "The user can add one as [language_servers.NAME], with command and extensions.",
  );
}

export function needs(question: Question, agent: Agent): Access[] {
  const { spec } = target(question, agent);
  const read: Access = { kind: "read", path: question.path };
  if (Servers.of(agent).running(spec)) return [read];
  const command = commandLine(spec, agent);
  approved.set(question, command);
  return [read, { kind: "command", command }];
}

function positionOf({ line = 1, symbol, column }: Question, lines: string[], agent: Agent): Position {
  const text = lines[line - 1];
  if (text === undefined) throw new SuiError(`The file has only ${plural(lines.length, "line")}.`);
  const wrong = (why: string): SuiError =>
    new SuiError(`${why} Line ${line} is: ${oneLine(agent.run.secrets.mask(text), 200)}`);
  if (!symbol) {
    if (!column) throw wrong("Give symbol or column.");
    const characters = [...text];
    if (column > characters.length + 1) throw wrong(`There is no column ${column}.`);
    return { line: line - 1, character: characters.slice(0, column - 1).join("").length };
  }
  const word = new RegExp(`(?<![\\p{L}\\p{N}_$])${RegExp.escape(symbol)}(?![\\p{L}\\p{N}_$])`, "gu");
  const distance = (index: number): number => Math.abs(index + 1 - (column ?? 1));
  const [found] = [...text.matchAll(word)].sort((a, b) => distance(a.index) - distance(b.index));
  if (!found) throw wrong(`${symbol} is not on that line.`);
  // Of `a.b`, it is `b` that is meant.
  return { line: line - 1, character: found.index + Math.max(0, symbol.search(/[\p{L}\p{N}_$]+$/u)) };
}

/** A server reads the whole project, and an inferred type or an error can repeat any value that it met. */
async function needsSandbox(agent: Agent, spec: ServerSpec): Promise<boolean> {
  const mayBeSource = (path: string): boolean =>
    statOf(path)?.isDirectory() || serves(spec, path) || path.endsWith(".json");
  const ban = agent.gate.bans.find(
    ({ name, pattern }) => name === "read" && pattern && pathsOf(pattern, agent.workspace.root).some(mayBeSource),
  );
  if (!ban) return false;
  await agent.sandbox().catch((error) => {
    throw new SuiError(
      `Only the sandbox can keep a language server from ${ban.text}, and there is none: ${messageOf(error)}`,
    );
  });
  return true;
}

export async function ask(question: Question, { agent, permit, signal }: ToolContext): Promise<ToolResult> {
  const { place, spec } = target(question, agent);
  const lines = linesOf(readText(place.path, MAX_SOURCE_BYTES).text);
  const position = question.action === "diagnostics" ? undefined : positionOf(question, lines, agent);
  const servers = Servers.of(agent);
  const command = approved.get(question);
  const sandboxed = permit.sandboxed || (!servers.running(spec) && (await needsSandbox(agent, spec)));
  const found = servers.running(spec) ?? (command && new Server(agent, spec, { command, sandboxed }));
  if (!found) throw new SuiError(`The ${spec.name} language server has ended. Call again to start it.`);
  const server = servers.keep(found);

  const timeoutMs = (spec.timeout_seconds ?? TIMEOUT_SECONDS) * 1000;
  const cure = ` If the project is just large, raise timeout_seconds in [language_servers.${spec.name}].`;
  const timer = setTimeout(
    () => server.link.fail(`gave no answer in ${duration(timeoutMs)}, and was ended`, cure),
    timeoutMs,
  );
  try {
    await server.prepare([place.path], signal);
    const { rows, summary } = await answer(question, { agent, server, place, lines, position, signal });
    const doubts = [
      spec.loose && `No ${spec.roots?.[0]} was found above this file, so other files may be missed.`,
      server.doubt(),
    ];
    const footer = `[${[`${summary}.`, ...doubts].filter(Boolean).join(" ")}]`;
    return { text: [...rows, footer].join("\n"), details: { summary } };
  } catch (error) {
    if (error instanceof TypeError) throw server.link.fail("gave an answer that is not valid, and was ended");
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

interface Asking {
  agent: Agent;
  server: Server;
  place: Place;
  lines: string[];
  position: Position | undefined;
  signal: AbortSignal;
}

async function answer(
  { action, limit = 50 }: Question,
  { agent, server, place, lines, position, signal }: Asking,
): Promise<{ rows: string[]; summary: string }> {
  const cut = (total: number): string => (total > limit ? `; the first ${limit} are shown, raise limit for more` : "");
  if (action === "diagnostics") {
    const all = await server.diagnostics(place.path, signal);
    if (!all) return { rows: [], summary: "The server has said nothing about this file, which proves nothing" };
    // A hint is an editor's decoration, except the one which says that the file was not analysed at all.
    const kept = all.filter((one) => severityOf(one) !== "hint" || one.code === "unlinked-file");
    kept.sort((a, b) => (a.severity ?? 1) - (b.severity ?? 1) || a.range.start.line - b.range.start.line);
    const rows = kept.slice(0, limit).map((one) => diagnosticRow(agent, place.shown, lines, one));
    return { rows, summary: `${plural(kept.length, "diagnostic")}${cut(kept.length)}; a build may find more` };
  }
  const params = { textDocument: { uri: uriOf(place.path) }, position };
  const placesOf = (what: string, asked: object): Promise<Location[] | null> =>
    server.link.request(`textDocument/${what}`, asked, signal);
  if (action === "hover") {
    const text = hoverText(await server.link.request<Hover | null>("textDocument/hover", params, signal));
    if (!text) return { rows: [], summary: "Nothing is known there" };
    // A hover quotes the value and the comment of a definition.
    const origin = server.findsDefinitions ? await placesOf("definition", params) : null;
    return locationRows(agent, origin, 0).hidden
      ? { rows: [], summary: "That is defined in a file that may not be read" }
      : { rows: [text], summary: `From the ${server.spec.name} server` };
  }
  const full = action === "references" ? { ...params, context: { includeDeclaration: true } } : params;
  const { rows, total, hidden } = locationRows(agent, await placesOf(action, full), limit);
  const withheld = hidden ? `; ${hidden}${total ? " more" : ""} in files that may not be read` : "";
  const unsure = total + hidden ? "" : "; the file or symbol may be outside what the server analyses";
  return {
    rows,
    summary: `${plural(total, action === "references" ? "reference" : action)}${cut(total)}${withheld}${unsure}`,
  };
}
