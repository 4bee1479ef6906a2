/** Where a server already runs, an edit's result gains the errors that the edit brought. It never fails the edit. */
import type { Diagnostic } from "vscode-languageserver-protocol";
import type { ToolContext, ToolResult } from "../../../core/agent/tool.ts";
import type { Access } from "../../../core/gate/access.ts";
import { statOf } from "../../../core/util/files.ts";
import { specFor } from "./catalog.ts";
import { diagnosticRow, linesOf, messageOfDiagnostic, severityOf } from "./report.ts";
import type { Server } from "./server.ts";
import { Servers } from "./servers.ts";

/** For each of the two looks, before and after. */
const WAIT_SECONDS = 5;
/** Files that were asked about or changed lately are the likeliest to use the edited one. */
const NEIGHBOURS = 5;
const MAX_ROWS = 10;

type Errors = Map<string, Diagnostic[]>;

interface Watch {
  server: Server;
  paths: string[];
  before: Errors | undefined;
}

const watches = new WeakMap<ToolContext, Watch[]>();

async function errorsIn(server: Server, paths: string[], stop: AbortSignal): Promise<Errors | undefined> {
  const signal = AbortSignal.any([stop, AbortSignal.timeout((server.spec.edit_wait_seconds ?? WAIT_SECONDS) * 1000)]);
  const errorsOf = async (path: string): Promise<[string, Diagnostic[]]> => {
    const all = server.documents.open.has(path) ? await server.diagnostics(path, signal) : [];
    return [path, (all ?? []).filter((one) => severityOf(one) === "error")];
  };
  try {
    await server.prepare(paths.filter(statOf), signal);
    return new Map(await Promise.all(paths.map(errorsOf)));
  } catch {
    return undefined;
  }
}

export async function noteErrors(context: ToolContext, needs: Access[]): Promise<void> {
  const { agent, signal } = context;
  const edited = new Map<Server, string[]>();
  for (const need of needs) {
    const place = need.kind === "write" ? agent.workspace.locate(need.path) : undefined;
    const spec = place?.inside ? await Promise.try(specFor, agent, place.path).catch(() => undefined) : undefined;
    const server = spec && Servers.of(agent).running(spec);
    if (place && server) edited.getOrInsert(server, []).push(place.path);
  }
  const denied = edited.size ? agent.gate.deniedReads() : undefined;
  const pending = [...edited].map(async ([server, own]) => {
    const recent = [...server.documents.open.keys()].slice(-NEIGHBOURS);
    const paths = [...new Set([...own, ...recent])].filter((path) => !denied?.(agent.workspace.locate(path).shown));
    return { server, paths, before: await errorsIn(server, paths, signal) };
  });
  watches.set(context, await Promise.all(pending));
}

/** By message, not by place, since an edit moves the old errors about. Of equal ones, those that did not move are old. */
function added(before: Diagnostic[], after: Diagnostic[]): Diagnostic[] {
  const old = Map.groupBy(before, messageOfDiagnostic);
  return [...Map.groupBy(after, messageOfDiagnostic)].flatMap(([message, same]) => {
    const earlier = old.get(message) ?? [];
    const stayed = ({ range }: Diagnostic): number =>
      Number(earlier.some((one) => one.range.start.line === range.start.line));
    return same.sort((a, b) => stayed(b) - stayed(a)).slice(earlier.length);
  });
}

export async function reportNewErrors(context: ToolContext, result: ToolResult): Promise<void> {
  const { agent, signal } = context;
  if (!result.details?.changes?.length) return;
  for (const { server, paths, before } of watches.get(context) ?? []) {
    const after = before && (await errorsIn(server, paths, signal));
    if (!before || !after) {
      result.text += `\n[The ${server.spec.name} language server did not check this edit in time.]`;
      continue;
    }
    const rows = [...after].flatMap(([path, errors]) => {
      const lines = linesOf(server.documents.open.get(path)?.text ?? "");
      const { shown } = agent.workspace.locate(path);
      return added(before.get(path) ?? [], errors).map((one) => diagnosticRow(agent, shown, lines, one));
    });
    const more = rows.length > MAX_ROWS ? `\n[and ${rows.length - MAX_ROWS} more]` : "";
    if (rows.length) result.text += `\nNew errors:\n${rows.slice(0, MAX_ROWS).join("\n")}${more}`;
  }
}
