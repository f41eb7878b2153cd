// The detectors that live in the child.
import { COVERAGE_FD } from '../journal/layout.js';
import type { Probe } from '../probe/probe.js';
import type { Call, Side, Watch } from '../program/program.js';
import type { BytesValue } from '../program/value.js';
import { startCoverage, type ChildCoverage, type CoverageProbe } from './coverage.js';
import type { Child } from './start.js';
import type { Trial, Watcher } from './watcher.js';

export interface Instruments {
  watchers: Watcher[];
  /** Makes the bytes against a guard page. They are part of argument `position` of `call`, where there is one. */
  guard?: (value: BytesValue, side: Side, call: Call | undefined, position: number) => unknown;
  /** False for a buffer that is not guarded. */
  detach?: (buffer: ArrayBuffer) => boolean;
  checks: Partial<Record<NonNullable<Watch['check']>, (trial: Trial) => Promise<void>>>;
  /** The kind of handle that a number stands for. */
  handleKind?: (value: unknown) => string | undefined;
  coverage?: ChildCoverage;
}

/** Must come before the target loads. */
export function createInstruments({ probe, launch }: Child): Instruments {
  const instruments: Instruments = { watchers: [], checks: {} };
  if (!probe) return instruments;
  if (launch.coverageLane !== undefined)
    instruments.coverage = startCoverage(probe as Probe & CoverageProbe, COVERAGE_FD, launch.coverageLane);
  return instruments;
}
