import type { Tally } from "../facts.ts";

export const emptyTally = (): Tally => ({
  bytes_read: 0,
  syntax_errors: 0,
  unparsed_files: 0,
  parse_cache_hits: 0,
  parse_cache_misses: 0,
});

/** Of the job that this worker is on. It goes back with the answer. */
export const tally = emptyTally();
