import type { Evidence, Finding, Report, Results } from '../report/report.js';

export type FuzzEvent =
  | { type: 'start'; target: Report['target']; seed: number; entries: number; quiet: boolean }
  | {
      type: 'progress';
      stage: 'search' | 'triage';
      seconds: number;
      /** Of the stage's budget, from 0 to 1. */
      fraction: number;
      calls: number;
      entries: number;
      /** Entries that have been called, and that have accepted a call. */
      reached: number;
      exercised: number;
      findings: number;
      /** Crashes that wait to be shrunk and confirmed. */
      suspects: number;
      /** Before the search, while the baseline's programs are replayed. */
      baseline?: { done: number; of: number };
    }
  | { type: 'finding'; finding: Finding; evidence: Evidence };

export interface FuzzResult extends Results {
  out: string;
  /** There is a new finding that `failOn` counts. */
  failed: boolean;
  /** The ids of those findings. */
  failing: string[];
  /** As the flags and the config file set it. */
  quiet: boolean;
}

export interface RunControl {
  onEvent?: (event: FuzzEvent) => void;
  /** Ends the run early. The report so far is written and returned, with `complete: false`. */
  signal?: AbortSignal;
}
