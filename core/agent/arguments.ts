/** From what a model wrote to a call that a tool can take. */
import * as v from "valibot";
import { SuiError } from "../errors.ts";
import type { ToolCall } from "../messages.ts";
import type { Reply } from "../model/provider.ts";
import { tools } from "../registry.ts";
import { suggest } from "../util/suggest.ts";
import { oneLine, parseJson } from "../util/text.ts";
import type { Tool } from "./tool.ts";

type Field = v.GenericSchema & { wrapped?: Field };
const fieldsOf = (tool: Tool | undefined): Record<string, Field> =>
  (tool?.schema as { entries?: Record<string, Field> } | undefined)?.entries ?? {};

/** Models quote numbers, flags and whole lists. It is put right here, so that rules, hooks and the user see what runs. */
function unquoted(name: string, text: string, args: object): string {
  const fields = fieldsOf(tools.get(name));
  const mended = Object.entries(args).flatMap(([key, value]) => {
    const type = (fields[key]?.wrapped ?? fields[key])?.type ?? "";
    if (typeof value !== "string" || !/^(?:number|boolean|array|object)$/.test(type)) return [];
    const meant = parseJson(type === "boolean" ? value.toLowerCase() : value);
    return (Array.isArray(meant) ? "array" : typeof meant) === type ? [[key, meant]] : [];
  });
  return mended.length ? JSON.stringify({ ...args, ...Object.fromEntries(mended) }) : text;
}

/** Makes a reply's calls acceptable to every wire: a unique id, a legal name, and an object for arguments. */
export function normalizeCalls(calls: Reply["calls"], messageId: number, usedIds: Set<string>): ToolCall[] {
  return calls.map((given, index) => {
    // Servers leave out fields that their own types require.
    const call = { id: String(given.id ?? ""), name: given.name ?? "", args: given.args ?? "" };
    const id = /^[\w-]{1,40}$/.test(call.id) && !usedIds.has(call.id) ? call.id : `call_${messageId}_${index}`;
    usedIds.add(id);
    const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
    const args = call.args.trim() === "" ? "{}" : call.args;
    const object = args.trimStart().startsWith("{") && parseJson(args);
    return object ? { id, name, args: unquoted(name, args, object) } : { id, name, args: "{}", malformed: args };
  });
}

function problemOf(issue: v.BaseIssue<unknown>): string {
  const path = v.getDotPath(issue) ?? "arguments";
  if (issue.expected === "never") return `${path} is not an argument`;
  return issue.input === undefined ? `${path} is required` : `${path}: ${oneLine(issue.message, 200)}`;
}

/** Throws a message that tells the model how to correct the call. */
export function checkCall(call: ToolCall): { tool: Tool; args: unknown } {
  const tool = tools.get(call.name);
  if (!tool) throw new SuiError(`There is no tool "${call.name}". ${suggest(call.name, tools.names())}`);
  if (call.malformed !== undefined) {
    throw new SuiError(
      `The arguments were not a JSON object, so nothing ran. You sent: ${oneLine(call.malformed, 300)}`,
    );
  }
  // Some models send null for what they mean to leave out.
  const given = Object.fromEntries(Object.entries(JSON.parse(call.args)).filter(([, value]) => value !== null));
  // Others fill in every argument, with "" or 0 for those that they do not need.
  for (const [key, field] of Object.entries(fieldsOf(tool))) {
    const filler = field.type === "optional" && (given[key] === "" || given[key] === 0);
    if (filler && !v.is(field, given[key])) delete given[key];
  }
  const { issues, output } = v.safeParse(tool.schema, given);
  if (!issues) return { tool, args: output };
  const names = Object.keys(fieldsOf(tool));
  const takes = names.length ? ` ${tool.name} takes: ${names.join(", ")}.` : "";
  throw new SuiError(`Bad arguments, so nothing ran: ${issues.slice(0, 8).map(problemOf).join("; ")}.${takes}`);
}
