import type { Results } from './report.js';

export interface OutputFile {
  /** Relative to the output folder, with forward slashes. */
  path: string;
  /** All that the content depends on. While these stay identical, the file is not rendered again. */
  inputs?: unknown[];
  render: () => string;
}

/** A pure function of the results. */
export type Format = (results: Results) => OutputFile[];
