import type { Results } from './report.js';
import type { Sources } from './sources.js';

export interface OutputFile {
  /** Relative to the output folder, with forward slashes. */
  path: string;
  /** All that the content depends on. While these stay identical, the file is not rendered again. */
  inputs?: unknown[];
  /** Left out if another's file has its name, which would otherwise end the run. */
  optional?: true;
  render: () => string;
}

/** A function of the results alone, and for some formats of the source files that they name. */
export type Format = (results: Results, sources: Sources) => OutputFile[];
