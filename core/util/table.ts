/** For a table that outside text indexes. A plain object would also answer to `constructor` and `toString`. */
export const table = <Value>(entries: Record<string, Value>): Record<string, Value> =>
  Object.setPrototypeOf(entries, null);
