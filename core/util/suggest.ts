import { distance } from "fastest-levenshtein";

/** The known word that `word` is probably a slip for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.toLowerCase();
  const sorted = (text: string): string => [...text].sort().join("");
  // Two swapped letters are one slip of the fingers, though they are two edits, and the likelier slip.
  const slips = (other: string): number => distance(typed, other) - (sorted(typed) === sorted(other) ? 1.5 : 0);
  const [best] = known.filter(({ length }) => Math.abs(length - typed.length) <= 2).sort((a, b) => slips(a) - slips(b));
  return best !== undefined && slips(best) <= (typed.length > 6 ? 2 : 1) ? best : undefined;
}

/** A sentence that helps after a mistyped name. */
export function suggest(word: string, known: readonly string[]): string {
  const match = nearest(word, known);
  if (match) return `Did you mean "${match}"?`;
  return known.length ? `Choose from: ${known.join(", ")}.` : "There are none.";
}
