/** Pads the cells of each column to one width. Columns from `firstRight` on are set to the right. */
export function columns(rows: string[][], firstRight = Number.POSITIVE_INFINITY): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, Bun.stringWidth(cell));
  const pad = (cell: string, i: number): string => {
    const gap = " ".repeat((widths[i] ?? 0) - Bun.stringWidth(cell));
    return i >= firstRight ? gap + cell : cell + gap;
  };
  return rows.map((row) => row.map(pad).join("  "));
}
