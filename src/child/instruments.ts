// What watches the target from inside the child: coverage, and the checks.
import type { Probe } from '../protocol/probe.js';
import { COVERAGE_FD } from '../protocol/journal-layout.js';
import type { StartWatcher, Trial, Watcher } from '../protocol/watcher.js';
import { startCoverage, type ChildCoverage, type CoverageProbe } from './coverage.js';
import type { Child } from './start.js';

export interface Instruments extends Pick<Watcher, 'guard' | 'detach' | 'handleKind' | 'isSetUp'> {
  /** Those that follow each program. */
  watchers: Watcher[];
  trials: Map<string, (trial: Trial) => Promise<void>>;
  coverage?: ChildCoverage;
  /** Its one element counts the blocks that this process was the first to reach. */
  freshBlocks: Uint32Array;
}

/** A target that has been loaded under its instruments. */
export interface Prepared {
  modules: unknown[];
  instruments: Instruments;
}

export const noInstruments = (): Instruments => ({
  watchers: [],
  trials: new Map(),
  freshBlocks: new Uint32Array(1),
});

/** The others would cost each call a look for nothing. */
const followsPrograms = (watcher: Watcher) =>
  ['prepare', 'beforeProgram', 'afterCall', 'afterProgram'].some((hook) => hook in watcher);

/** Must come before the target loads. */
export function createInstruments({ probe, launch, journal }: Child, starts: StartWatcher[]): Instruments {
  if (!probe) return noInstruments();
  const coverage =
    launch.coverageSlot === undefined
      ? undefined
      : startCoverage(probe as Probe & CoverageProbe, COVERAGE_FD, launch.coverageSlot);
  const all = starts.map((start) => start({ probe, launch, journal }));
  return {
    watchers: all.filter(followsPrograms),
    trials: new Map(all.flatMap(({ trials = {} }) => Object.entries(trials))),
    guard: all.find(({ guard }) => guard)?.guard,
    detach: all.find(({ detach }) => detach)?.detach,
    handleKind: all.find(({ handleKind }) => handleKind)?.handleKind,
    isSetUp: all.find(({ isSetUp }) => isSetUp)?.isSetUp,
    coverage,
    freshBlocks: coverage?.fresh ?? new Uint32Array(1),
  };
}
