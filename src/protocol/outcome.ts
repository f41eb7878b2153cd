// What came of one job of a child.
import type { Diagnosis } from './diagnosis.js';
import type { CrashRecord, ExitInfo } from './exit-info.js';
import type { ChildError, Message } from './messages.js';

/** How a process ended, with the end of what it printed. */
export interface ProcessEnd {
  status?: number;
  signal?: string;
  output: string;
}

/** What a child left in its journal, decoded and checked. */
export interface Run {
  /** Absent when the job ran to its end. */
  exit?: ExitInfo;
  /** The stacks of a stuck child's threads. */
  samples: CrashRecord[];
  /** The last program that it began, and the entry of its last call. */
  index: number;
  entry?: string;
  /** That program's trace, if it was traced. */
  trace?: string;
  /** The turns of a loop, and its clock as the last whole one ended. */
  loop?: { turns: Uint32Array; milliseconds: number };
  counts: { name: string; calls: number; accepted: number }[];
  messages: Message[];
  ending: ProcessEnd;
  milliseconds: number;
}

/** The child died (`crash`), or the watchdog ended it (`limit`). */
export interface CrashOutcome {
  type: 'crash' | 'limit';
  run: Run;
  exit: ExitInfo;
  diagnosis: Diagnosis;
}

export type Outcome =
  | { type: 'ok'; run: Run }
  /** The job could not be done, which says nothing about the addon. */
  | ({ run: Run } & ChildError)
  | CrashOutcome;

export const crashOf = (outcome: Outcome): CrashOutcome | undefined =>
  outcome.type === 'crash' || outcome.type === 'limit' ? outcome : undefined;
