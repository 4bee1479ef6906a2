import { relative } from "node:path";
import type { Agent } from "../agent/agent.ts";
import type { FileChange } from "../messages.ts";
import { statOf } from "../util/files.ts";
import { listOf } from "../util/text.ts";
import { readBytes } from "../workspace/text.ts";
import { ABSENT, type ChangedFile, type Version, versionsOf } from "./versions.ts";

const NAMED = 8;
const DIFFED = { files: 30, bytes: 256 << 10 };

export const shownPath = ({ workspace: { root } }: Agent, path: string): string =>
  path.startsWith(`${root}/`) ? relative(root, path) : path;

/** Undefined for what is not a small text file, or may not be read. */
async function diffOf(agent: Agent, path: string, earlier: Version): Promise<FileChange | undefined> {
  const versions = versionsOf(agent);
  const place = agent.workspace.locate(path);
  if (place.credential || place.path !== path || agent.gate.deniedReads()(place.shown)) return undefined;
  const before = await versions.resolve(earlier, ABSENT);
  if (before.kind !== "absent" && before.kind !== "file") return undefined;
  const sides = [
    before.kind === "file" ? versions.bytes(before) : undefined,
    statOf(path) && readBytes(path, DIFFED.bytes),
  ];
  if (sides.some((bytes) => bytes && (bytes.length > DIFFED.bytes || bytes.includes(0)))) return undefined;
  const [old, now = ""] = sides.map((bytes) => bytes && agent.run.secrets.mask(bytes.toString()));
  const { unifiedDiff } = await import("../workspace/diff.ts");
  return { path: place.shown, ...unifiedDiff(place.shown, old, now), created: old === undefined || undefined };
}

/** Journals that these files have changed from their version on `side`, with diffs where those can be shown. */
export async function announce(
  agent: Agent,
  what: string,
  files: ChangedFile[],
  side: "before" | "after",
  note = "",
): Promise<void> {
  if (!files.length) return;
  const diffs = files
    .filter(({ ignored }) => !ignored)
    .slice(0, DIFFED.files)
    .map((file) => diffOf(agent, file.path, file[side]).catch(() => undefined));
  const changes = (await Promise.all(diffs)).filter((change) => change !== undefined);
  const names = files.map(({ path }) => shownPath(agent, path));
  const text = agent.run.secrets.mask(`${what}: ${listOf(names, NAMED)}${note}`);
  agent.run.journal.append(agent.id, { type: "files", text, changes });
}
