/** What the code tools measure of their own results. These names are public: docs/code-tools.md lists them. */

/** Counted by the workers of `inventory` and `code_context` as they go. */
export interface Tally {
  /** Of source files. One that is searched and then parsed counts twice. */
  bytes_read: number;
  /** Files, of those that were parsed. */
  syntax_errors: number;
  /** Too large to parse. */
  unparsed_files: number;
  parse_cache_hits: number;
  parse_cache_misses: number;
}

export interface ScanFacts extends Tally {
  /** A folder counts as one. */
  skipped_files: number;
  /** Every file that may be searched was. */
  scan_complete: boolean;
}

export type Health = "ok" | "loading" | "warning" | "error";

declare module "../../core/messages.ts" {
  interface Details extends Partial<ScanFacts> {
    unsupported_files?: number;
    /** There are more rows or lines than are shown. */
    truncated?: boolean;
    /** Matching files that are not shown. */
    omitted?: number;
    /** Gaps inside the regions that are shown. */
    omitted_source_lines?: number;
    /** SHA-256, by path. */
    source_hashes?: Record<string, string>;

    preview_id?: string;

    project_mode?: "cargo" | "project" | "detached";
    file_in_project?: boolean | "unknown";
    analysis_health?: Health;
    analysis_complete?: boolean;
    results_omitted?: number;

    output_compacted?: true;
    collapsed_lines?: { passed: number; progress: number };
    stat_graphs_removed?: number;
    per_file_counts?: "total_changes_only";
    original_bytes?: number;
    rendered_bytes?: number;
    raw_output_id?: string;

    offset?: number;
    more?: boolean;
    next_offset?: number;
  }
}
