/** What the user has written in a workspace, across chats. A draft that was never sent is among it. */
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { workspaceStateDir } from "../../core/paths.ts";
import { makePrivateDir, statOf, writePrivate } from "../../core/util/files.ts";
import type { App } from "../app.ts";

const KEPT = 1000;
/** A longer message is in its chat's journal alone. */
export const MAX_LENGTH = 20_000;
const DRAFT_SAVE_MS = 500;

const lineOf = (text: string): string => `\n${JSON.stringify(text)}`;
const linesOf = (file: string): string[] => (statOf(file) ? readFileSync(file, "utf8").split("\n") : []);
/** Line by line, so that one cut by a crash costs only itself. */
const textsOf = (lines: string[]): string[] =>
  lines.flatMap((line) => Bun.JSONL.parseChunk(line).values).filter((text) => typeof text === "string");

export class History {
  private saving: Timer | undefined;
  /** The draft on disk is this process's, and not one that a crash left. */
  private ownsDraft = false;

  constructor(private readonly app: App) {}

  private file(name: "history" | "draft"): string {
    return join(workspaceStateDir(this.app.root), `${name}.jsonl`);
  }

  /** Newest first, without repeats. */
  read(): string[] {
    this.takeOverDraft();
    const lines = linesOf(this.file("history"));
    const kept = [...new Set(textsOf(lines).reverse())].slice(0, KEPT);
    if (lines.length > KEPT * 2) writePrivate(this.file("history"), kept.toReversed().map(lineOf).join(""));
    return kept;
  }

  add(text: string): void {
    this.takeOverDraft();
    this.write(appendFileSync, this.file("history"), text);
  }

  /** Saves the draft once typing pauses, for the case that sui is killed. */
  keepDraft(text: () => string): void {
    clearTimeout(this.saving);
    this.saving = setTimeout(() => this.app.attempt(() => this.saveDraft(text())), DRAFT_SAVE_MS);
  }

  dropDraft(): void {
    clearTimeout(this.saving);
    if (this.ownsDraft) rmSync(this.file("draft"), { force: true });
  }

  private saveDraft(text: string): void {
    this.takeOverDraft();
    this.dropDraft();
    this.write(writeFileSync, this.file("draft"), text);
  }

  private takeOverDraft(): void {
    if (this.ownsDraft) return;
    for (const text of textsOf(linesOf(this.file("draft")))) this.write(appendFileSync, this.file("history"), text);
    this.ownsDraft = true;
    rmSync(this.file("draft"), { force: true });
  }

  private write(how: typeof appendFileSync, file: string, text: string): void {
    if (!text.trim() || text.length > MAX_LENGTH) return;
    const { root, chat, config } = this.app;
    const { secretsOf } = require("../../core/run.ts") as typeof import("../../core/run.ts");
    makePrivateDir(workspaceStateDir(root));
    how(file, lineOf((chat?.session.run.secrets ?? secretsOf(config)).mask(text)), { mode: 0o600 });
  }
}
