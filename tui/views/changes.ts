import { MAIN } from "../../core/events.ts";
import type { Journal } from "../../core/journal/journal.ts";
import type { FileChange } from "../../core/messages.ts";
import { plural, sum } from "../../core/util/text.ts";
import { stepAround } from "../dialogs/dialog.ts";
import { defineView, type ViewPage } from "../extend.ts";
import type { Row } from "../style/rows.ts";
import { safeLine, spread } from "../style/text.ts";
import { fill, ink } from "../style/theme.ts";
import { changeCounts, diffRows } from "../transcript/diff.ts";

const LATEST = 500;
/** Files are open at first until their diffs add up to this many characters. */
const OPEN_LENGTH = 100_000;

/** The chat's latest changes by file, the most recently changed first. Each file's are oldest first. */
function changesIn(journal: Journal): [string, FileChange[]][] {
  const sql = `SELECT coalesce(data ->> '$.message.details.changes', data ->> '$.changes') AS changes FROM events
    WHERE agent = ? AND instr(data, '"changes":[{') ORDER BY seq DESC LIMIT ?`;
  const all = journal
    .rows<{ changes: string | null }>(sql, MAIN, LATEST)
    .flatMap(({ changes }): FileChange[] => JSON.parse(changes ?? "[]"));
  return [...Map.groupBy(all, ({ path }) => path)].map(([path, edits]) => [path, edits.reverse()]);
}

export default defineView({
  open({ chat }) {
    let files: [string, FileChange[]][] = [];
    let loaded = -1;
    let at = 0;
    const open = new Map<string, boolean>();
    const painted = new Map<string, string[]>();
    const load = (): void => {
      // The view follows a turn that is still at work.
      if (!chat || loaded === chat.transcript.changeCount) return;
      [files, loaded] = [changesIn(chat.session.run.journal), chat.transcript.changeCount];
      painted.clear();
      let length = 0;
      for (const [path, edits] of files) {
        length += sum(edits.map(({ diff }) => diff.length));
        if (!open.has(path)) open.set(path, length <= OPEN_LENGTH);
      }
    };
    const toggle = (index: number): void => {
      const [path = ""] = files[index] ?? [];
      at = index;
      open.set(path, !open.get(path));
    };
    let jump = false;
    const page: ViewPage = {
      empty: "No file has been changed in this chat.",
      hints: [
        ["←→", "file"],
        ["enter", "fold"],
      ],
      render(width) {
        load();
        page.selectedRow = undefined;
        if (!files.length) return [];
        let rows: Row[] = [
          `${ink.bold(plural(files.length, "file"))} ${changeCounts(...files.flatMap(([, edits]) => edits))}`,
        ];
        for (const [index, [path, edits]] of files.entries()) {
          const name = `${ink.accent(open.get(path) ? "▾" : "▸")} ${ink.bold(safeLine(path))}${edits[0]?.created ? ink.dim(" new") : ""}`;
          const title = spread(
            name,
            `${edits.length > 1 ? ink.dim(`${edits.length} changes `) : ""}${changeCounts(...edits)} `,
            width,
          );
          if (index === at && jump) page.selectedRow = rows.length + 1;
          rows.push("", { text: (index === at ? fill.chosen : fill.panel)(title), click: () => toggle(index) });
          if (!open.get(path)) continue;
          const paint = (): string[] =>
            edits.flatMap(({ diff }, i) => [...(i ? [ink.faint("┄".repeat(width))] : []), ...diffRows(diff, width)]);
          rows = rows.concat(painted.getOrInsertComputed(`${width} ${path}`, paint));
        }
        jump = false;
        return rows;
      },
      onKey({ name }) {
        if (name === "enter") toggle(at);
        else if (name === "left" || name === "right") at = stepAround(at, name === "left" ? -1 : 1, files.length);
        else return false;
        jump = true;
        return true;
      },
    };
    return page;
  },
});
