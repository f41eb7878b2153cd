// What the side stages have in common.
import type { Program } from '../../program/program.js';
import type { Crash } from '../../protocol/crash.js';
import { crashOf, type Outcome } from '../../protocol/outcome.js';
import { runningTime } from '../../support/running-time.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { allEntries, type TargetState } from '../target-state.js';
import type { StageContext, StageResult } from './stage.js';

export interface Candidate {
  surface: SurfaceState;
  state: EntryState;
  count: number;
}

/** The fuzzed entries that are ready, those with the lowest count first. If some reach a change, only those. */
export function leastServed(
  { surfaces }: TargetState,
  counts: ReadonlyMap<EntryState, number>,
  isReady: (state: EntryState) => boolean,
): Candidate[] {
  const isAimed = allEntries({ surfaces }).some(({ reachesChange }) => reachesChange);
  const ready = surfaces.flatMap((surface) =>
    [...surface.entries.values()]
      .filter((state) => (isAimed ? state.reachesChange : state.isFuzzed) && isReady(state))
      .map((state) => ({ surface, state, count: counts.get(state) ?? 0 })),
  );
  return ready.sort((one, other) => one.count - other.count);
}

/** Repetition makes a program slow or greedy that is not, and an addon may keep a process alive by design. */
export function sideResult(
  { isNewCrash }: StageContext,
  outcome: Outcome,
  { program, ...origin }: Pick<Crash, 'surface' | 'focus'> & { program: Program | undefined },
  began: number,
  notesMemory = false,
): StageResult {
  const crashed = crashOf(outcome);
  // What a large input takes is worth a note, which is all that triage makes of a limit.
  const isTold = crashed?.type === 'crash' || (crashed?.exit.limit === 'memory' && notesMemory);
  const crashes =
    crashed && isTold && crashed.exit.phase !== 'load' && program
      ? [{ ...origin, program, outcome: crashed }]
      : [];
  return { cost: runningTime() - began, gain: crashes.filter(isNewCrash).length, crashes };
}
