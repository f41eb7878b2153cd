// What report.json holds of a run with `--since`.
export interface FileLines {
  /** From the repository's root. */
  file: string;
  lines: number[];
}

export interface ChangeReport {
  since: string;
  commit: string;
  /** Null if no changed line was found in a binary, so that the run was an ordinary one. */
  mappedBy: 'lines' | 'symbols' | null;
  /** The entries that came nearest to the change. */
  entries: string[];
  /** The part of the search, from 0 to 1, that went to those. Older reports lack it. */
  share?: number;
  reached: FileLines[];
  unreached: FileLines[];
  /** Those whose machine code was not found. */
  unmapped: FileLines[];
  /** Submodules that have changed, and whose old commit the clone lacks. */
  unknown?: string[];
}
