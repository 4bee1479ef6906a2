import { extname } from "node:path";
import type { Position } from "vscode-languageserver-protocol";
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
import { answer, type Question } from "./answer.ts";
import { commandLine, type ServerSpec, serves, specFor } from "./catalog.ts";
import { MAX_SOURCE_BYTES } from "./documents.ts";
import { linesOf } from "./report.ts";
import { Server } from "./server.ts";
import { Servers } from "./servers.ts";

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
    return await answer(question, { agent, server, place, lines, position, signal });
  } catch (error) {
    if (error instanceof TypeError) throw server.link.fail("gave an answer that is not valid, and was ended");
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
