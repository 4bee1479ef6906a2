/** A server's answers as text. Its positions count UTF-16 units from 0; ours count characters from 1. */
import type { Diagnostic, Hover, Location, LocationLink, Position } from "vscode-languageserver-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import { oneLine } from "../../../core/util/text.ts";
import { textIfAny } from "../../../core/workspace/text.ts";
import { MAX_SOURCE_BYTES } from "./documents.ts";

const SEVERITIES = ["error", "error", "warning", "note", "hint"];

export const linesOf = (text: string): string[] => text.split(/\r?\n/);

const where = ({ line, character }: Position, lines: string[] | undefined): string =>
  `${line + 1}:${(lines?.[line] === undefined ? character : [...lines[line].slice(0, character)].length) + 1}`;

export const severityOf = ({ severity = 1 }: Diagnostic): string => SEVERITIES[severity] ?? "note";

export const messageOfDiagnostic = ({ message, code }: Diagnostic): string =>
  `${typeof message === "string" ? message : message.value}${code ? ` [${code}]` : ""}`;

export const diagnosticRow = ({ run }: Agent, shown: string, lines: string[], one: Diagnostic): string =>
  `${shown}:${where(one.range.start, lines)} ${severityOf(one)}: ${oneLine(run.secrets.mask(messageOfDiagnostic(one)), 500)}`;

export function hoverText(hover: Hover | null): string {
  const parts = [hover?.contents ?? []].flat();
  return parts
    .map((part) => (typeof part === "string" ? part : part.value))
    .join("\n")
    .trim();
}

/** Rows for the first `limit` places. Source is quoted only from files that could be read without asking. */
export function locationRows(
  agent: Agent,
  answer: Location | Location[] | LocationLink[] | null,
  limit: number,
): { rows: string[]; total: number; hidden: number } {
  const denied = agent.gate.deniedReads();
  const spots = [answer ?? []]
    .flat()
    .map((one) => ("targetUri" in one ? { uri: one.targetUri, range: one.targetSelectionRange } : one));
  const files = [...Map.groupBy(spots, ({ uri }) => uri)].flatMap(([uri, inFile]) => {
    // Such as a class in an archive, or a library that is built into the server.
    const virtual = { path: uri, shown: oneLine(uri, 300), inside: false, credential: false };
    const place = uri.startsWith("file:") ? agent.workspace.locate(Bun.fileURLToPath(uri)) : virtual;
    return !place.credential && !denied(place.shown) ? { place, starts: inFile.map(({ range }) => range.start) } : [];
  });
  files.sort(({ place: a }, { place: b }) => Number(b.inside) - Number(a.inside) || (a.shown < b.shown ? -1 : 1));
  const rows: string[] = [];
  let total = 0;
  for (const { place, starts } of files) {
    total += starts.length;
    if (rows.length >= limit) continue;
    const [lines, masked] = place.inside ? sourceLines(agent, place.path) : [];
    starts.sort((a, b) => a.line - b.line || a.character - b.character);
    for (const start of starts.slice(0, limit - rows.length)) {
      const text = place.inside ? oneLine(masked?.[start.line] ?? "", 200) : "(outside the workspace)";
      rows.push(`${place.shown}:${where(start, lines)} ${text}`);
    }
  }
  return { rows, total, hidden: spots.length - total };
}

function sourceLines({ run }: Agent, path: string): string[][] {
  const text = textIfAny(path, MAX_SOURCE_BYTES);
  return text === undefined ? [] : [text, run.secrets.maskKeepingLines(text)].map(linesOf);
}
