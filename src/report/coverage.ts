// How much of the native code a run has tested, as report.json holds it.
import type { Surface } from '../program/program.js';
import type { Frame } from './frame.js';

export interface FileCoverage {
  /** As the debug information names it. */
  file: string;
  reached: number;
  total: number;
}

export interface BinaryReach {
  path: string;
  /** In blocks. */
  reached: number;
  total: number;
  /** The binary is too large to decode whole, so `total` comes from a sample of its functions. */
  estimated: boolean;
  /** The size of its code, and of the part that the blocks stand for. */
  codeBytes: number;
  measuredBytes: number;
  /** Where there is debug information. The file with the most unreached blocks comes first. */
  files?: FileCoverage[];
  /** Why there are no `files`, though there is debug information. */
  filesLeftOut?: string;
}

/** Code behind a branch at which the calls stopped, or went another way. */
export interface Unreached {
  /** At least so many lie behind it. */
  blocks: number;
  branch: Frame;
  /** The entry whose calls first came to the branch. */
  entry: { name: string; surface: Surface } | null;
  /** `branch` if it always went another way, and `call` if a call just before it never returned. */
  stoppedBy: 'branch' | 'call';
  /** The constants that the branch compares with, as text. */
  compares: string[];
  /** The entry's `obstacle`, if none of its calls succeeded. */
  obstacle?: string;
}

/** What is counted once, when a run has finished. */
export interface Reach {
  binaries: BinaryReach[];
  /** The binaries that ran without coverage. */
  unmeasured: { path: string; reason: string }[];
  /** The largest first. */
  unreached: Unreached[];
}

export interface CoverageReport extends Partial<Reach> {
  blocks: number;
  /** Blocks reached so far, over the search. */
  timeline: { seconds: number; blocks: number }[];
  /** New blocks were still coming near the end, so a longer run would help. */
  growing: boolean;
}

/** For each source file, whether each line that has code was reached. */
export type LineCoverage = Map<string, Map<number, boolean>>;
