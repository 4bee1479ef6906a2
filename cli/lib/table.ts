import { columns } from "../../core/util/columns.ts";
import { printable } from "../../core/util/text.ts";
import { write } from "./output.ts";

/** Rows in aligned columns. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/[\n\t]/g, " ")));
  write(
    1,
    columns(cells)
      .map((line) => `${line.trimEnd()}\n`)
      .join(""),
  );
}
