import { isAbsolute } from "node:path";
import type { Agent } from "../../../core/agent/agent.ts";
import type { ToolResult } from "../../../core/agent/tool.ts";
import { messageOf, SuiError } from "../../../core/errors.ts";
import type { Access } from "../../../core/gate/access.ts";
import type { FileChange } from "../../../core/messages.ts";
import { expandHome } from "../../../core/paths.ts";
import { statOf } from "../../../core/util/files.ts";
import { sha256 } from "../../../core/util/hash.ts";
import { byteLength, plural, sum } from "../../../core/util/text.ts";
import { passesLink } from "../../../core/workspace/real-path.ts";
import { type Change, changeSummary, diffOf, maskedDiffOf, planChange } from "../change.ts";
import { missing } from "../missing.ts";
import { type Replacement, replace } from "../replace.ts";
import { applyAll } from "./transaction.ts";

type Edit = Replacement & { path: string };

interface Request {
  action: "preview" | "apply";
  edits?: Edit[];
  preview_id?: string;
}

interface Previewed {
  edits: Edit[];
  /** The hash of each file as the preview saw it, by real path. */
  sources: Record<string, string>;
}

const MAX_EDITS = 200;
const MAX_SOURCE_BYTES = 128 << 20;
const MAX_DIFF_BYTES = 12_000;

function editsOf({ edits }: Request): Edit[] {
  if (!edits?.length) throw new SuiError("A preview needs edits.");
  if (edits.length > MAX_EDITS) throw new SuiError(`A patch takes at most ${MAX_EDITS} edits. Split it.`);
  return edits;
}

/** A patch changes the files that it names, and no others. */
function realPathOf({ workspace }: Agent, given: string): string {
  const { path, shown } = workspace.locate(given);
  const written = expandHome(given);
  if (!passesLink(isAbsolute(written) ? written : `${workspace.root}/${written}`)) return path;
  throw new SuiError(`A patch follows no symbolic link. In place of ${given}, give its real path: ${shown}`);
}

/** One change for each file, however its path is spelled. Throws if any edit cannot be made, or a file is not as previewed. */
function plan(agent: Agent, { edits, sources }: Pick<Previewed, "edits"> & Partial<Previewed>): Change[] {
  const byFile = Map.groupBy(edits, ({ path }) => realPathOf(agent, path));
  const stats = [...byFile.keys()].flatMap((path) => statOf(path) ?? []);
  if (new Set(stats.map(({ dev, ino }) => `${dev} ${ino}`)).size < stats.length) {
    throw new SuiError("Two of these paths are hard links to one file. Use one of them for all of its edits.");
  }
  if (sum(stats.map(({ size }) => size)) > MAX_SOURCE_BYTES) {
    throw new SuiError(`A patch covers at most ${MAX_SOURCE_BYTES >> 20} MB of files. Split it.`);
  }
  return [...byFile].map(([path, own]) =>
    planChange(agent, own[0]?.path ?? path, (before, place) => {
      if (sources && !(before && sources[place.path] === sha256(before.bytes))) {
        throw new SuiError(
          `${place.shown} has changed since the preview, so nothing was written. Unless this patch is applied already, preview again.`,
        );
      }
      if (!before) throw missing(place, " To create it, use write_file.");
      return own.reduce((text, edit) => {
        try {
          return replace(text, edit, agent.run.secrets).text;
        } catch (error) {
          throw new SuiError(`Edit ${edits.indexOf(edit) + 1}, in ${place.shown}: ${messageOf(error)}`);
        }
      }, before.text);
    }),
  );
}

const flat = (edits: Edit[]): string =>
  JSON.stringify(edits.map(({ path, old_str, new_str, replace_all }) => [path, old_str, new_str, !!replace_all]));

function previewed({ edits, preview_id: id }: Request, { run, id: agent }: Agent): Previewed {
  const found = id ? run.journal.get<Previewed>(agent, `patch:${id}`) : undefined;
  if (!found) throw new SuiError('To apply a patch, give the preview_id that action "preview" returned for it.');
  if (edits?.length && flat(edits) !== flat(found.edits)) {
    throw new SuiError("These edits are not the ones that were previewed. Preview them, or leave them out.");
  }
  return found;
}

const pathsOf = (edits: Edit[]): string[] => [...new Set(edits.map(({ path }) => path))];

export function needs(request: Request, agent: Agent): Access[] {
  if (request.action === "preview") return pathsOf(editsOf(request)).map((path) => ({ kind: "read", path }));
  const patch = previewed(request, agent);
  let changes: Change[] | undefined;
  const diffFor = async (path: string): Promise<string> => {
    changes ??= plan(agent, patch);
    const change = changes.find(({ place }) => place.path === agent.workspace.locate(path).path);
    return change ? (await diffOf(change)).diff : "";
  };
  return pathsOf(patch.edits).map((path) => ({ kind: "write", path, preview: () => diffFor(path) }));
}

const totals = (changes: FileChange[]): string =>
  `${plural(changes.length, "file")}, +${sum(changes.map(({ added }) => added))} -${sum(changes.map(({ removed }) => removed))}`;

const signed = (sign: string, text: string): string => (text ? `${sign}${text.replaceAll("\n", `\n${sign}`)}\n` : "");

/** An edit alone, for where the lines around it take too much room. */
const bareDiff = ({ path, old_str, new_str, replace_all }: Edit): string =>
  `@@ ${path}${replace_all ? ", every match" : ""}\n${signed("-", old_str)}${signed("+", new_str)}`;

export async function preview(request: Request, agent: Agent): Promise<ToolResult> {
  const edits = editsOf(request);
  const changes = plan(agent, { edits });
  const diffs = await Promise.all(changes.map((change) => maskedDiffOf(agent, change)));
  const summary = `${plural(edits.length, "edit")} in ${totals(diffs)}`;
  const shown = [diffs.map(({ diff }) => diff).join(""), edits.map(bareDiff).join("")].find(
    (diff) => byteLength(diff) <= MAX_DIFF_BYTES,
  );
  if (shown === undefined) {
    throw new SuiError(
      `The diff (${summary}) is over ${MAX_DIFF_BYTES} bytes, too long to show whole, so it gets no preview_id. Split the patch.`,
    );
  }
  const sources = Object.fromEntries(changes.map(({ place, before }) => [place.path, sha256(before?.bytes ?? "")]));
  const id = `patch-${sha256(flat(edits) + JSON.stringify(sources)).slice(0, 12)}`;
  agent.run.journal.set(agent.id, `patch:${id}`, { edits, sources } satisfies Previewed);
  return {
    text: `${shown}[${summary}. Nothing is written yet. preview_id: ${id}]`,
    details: { summary, preview_id: id },
  };
}

export async function apply(request: Request, agent: Agent): Promise<ToolResult> {
  const changes = await applyAll(agent, () => plan(agent, previewed(request, agent)));
  const files = changes.map((change) => `${change.path} (${changeSummary(change)})`);
  return { text: `Patched ${files.join(", ")}.`, details: { changes, summary: totals(changes) } };
}
