/** Keeps a server's picture of the files equal to the disk, whoever changed them. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { FileSystemWatcher } from "vscode-languageserver-protocol";
import type { Agent } from "../../../core/agent/agent.ts";
import { statOf } from "../../../core/util/files.ts";
import { textIfAny } from "../../../core/workspace/text.ts";
import { walk } from "../../../core/workspace/walk.ts";
import { isManifest, languageId, type ServerSpec, serves } from "./catalog.ts";
import type { Link } from "./link.ts";

export const MAX_SOURCE_BYTES = 8 << 20;
const MAX_OPEN = 50;
/** A few changed files are sent whole, since a server takes its time over a mere notice. */
const SENT_WHOLE = 20;
/** File times come from a coarser clock. */
const CLOCK_MS = 20;
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

export const uriOf = (path: string): string => pathToFileURL(path).href;

export class Documents {
  /** The one used last comes last. */
  readonly open = new Map<string, { text: string; version: number }>();
  /** Whether the server wants to hear of saves. Some check a file only then. */
  saves: boolean | { includeText?: boolean } | undefined;
  private version = 0;
  private stamps: Map<string, string> | undefined;
  private stampedAt = 0;
  private readonly watched = new Map<string, Bun.Glob[]>();

  constructor(
    private readonly agent: Agent,
    private readonly spec: ServerSpec,
    private readonly link: Link,
  ) {}

  /** A server that registers patterns watches nothing by itself, not even its lock file. */
  watch(id: string, watchers: FileSystemWatcher[] = []): void {
    const patterns = watchers.map(({ globPattern }) =>
      typeof globPattern === "string" ? globPattern : `**/${globPattern.pattern}`,
    );
    this.watched.set(
      id,
      patterns.map((pattern) => new Bun.Glob(pattern)),
    );
  }

  /** Brings all files up to date, and has `paths` open. Returns those that had changed. */
  async refresh(paths: string[], signal: AbortSignal): Promise<string[]> {
    const changes = await this.changesOnDisk(signal);
    if (changes.length) {
      const events = changes.map(([path, type]) => ({ uri: uriOf(path), type }));
      this.link.notify("workspace/didChangeWatchedFiles", { changes: events });
    }
    const changed = changes.map(([path]) => path);
    const sources = changed.filter((path) => serves(this.spec, path));
    for (const path of [...this.open.keys(), ...(sources.length <= SENT_WHOLE ? sources : []), ...paths])
      this.send(path);
    for (const path of [...this.open.keys()].slice(0, -Math.max(MAX_OPEN, paths.length))) this.close(path);
    return changed;
  }

  private async changesOnDisk(signal: AbortSignal): Promise<[path: string, type: number][]> {
    const { spec, stamps: before } = this;
    const { workspace, commands, gate } = this.agent;
    const denied = gate.deniedReads();
    const globs = [...this.watched.values()].flat();
    const began = Date.now();
    const now = new Map<string, string>();
    const changes: [string, number][] = [];
    for await (const batch of walk(workspace, { path: spec.root, env: commands.env, signal })) {
      for (const name of batch) {
        const path = join(workspace.root, name);
        const own = serves(spec, name) || isManifest(spec, name);
        const stats = (own || globs.some((glob) => glob.match(path))) && !denied(name) && statOf(path);
        if (!stats) continue;
        now.set(path, `${stats.ctimeMs} ${stats.size}`);
        if (!before || before.get(path) === now.get(path)) continue;
        if (before.has(path)) changes.push([path, CHANGED]);
        // An older file is new here only because its pattern is.
        else if (own || stats.ctimeMs > this.stampedAt - CLOCK_MS) changes.push([path, CREATED]);
      }
    }
    for (const path of before?.keys() ?? []) if (!now.has(path) && !statOf(path)) changes.push([path, DELETED]);
    [this.stamps, this.stampedAt] = [now, began];
    return changes;
  }

  private send(path: string): void {
    const text = textIfAny(path, MAX_SOURCE_BYTES);
    const known = this.open.get(path);
    if (text === undefined) {
      this.close(path);
      return;
    }
    const version = known?.text === text ? known.version : ++this.version;
    this.open.delete(path);
    this.open.set(path, { text, version });
    const textDocument = { uri: uriOf(path), version };
    if (!known) {
      const opened = { ...textDocument, languageId: languageId(this.spec, path), text };
      this.link.notify("textDocument/didOpen", { textDocument: opened });
    } else if (known.text !== text) {
      this.link.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
      const saved = typeof this.saves === "object" && this.saves.includeText ? { text } : {};
      if (this.saves) this.link.notify("textDocument/didSave", { textDocument: { uri: textDocument.uri }, ...saved });
    }
  }

  private close(path: string): void {
    if (!this.open.delete(path)) return;
    this.link.notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }
}
