// What the side stages have in common.
import type { Program } from '../../program/program.js';
import type { Crash } from '../../protocol/crash.js';
import { crashOf, type Outcome } from '../../protocol/outcome.js';
import { isPrivate } from '../../target/entry-names.js';
import type { EntryState } from '../entry-state.js';
import { seemsPureJavaScript, type Candidate } from '../priors.js';
import { allEntries, type TargetState } from '../target-state.js';
import type { StageContext, StageResult } from './stage.js';

/** A fresh Node takes as long to start as so many forks. */
const FRESH_STARTS = 4;
const PURE_ROUNDS_LATER = 3;

/** The fuzzed entries that are ready, those with the lowest count first, and of equals those that users call. If some reach a change, only those. */
export function leastServed(
  { surfaces }: TargetState,
  counts: ReadonlyMap<EntryState, number>,
  isReady: (state: EntryState) => boolean,
): (Candidate & { count: number })[] {
  const isAimed = allEntries({ surfaces }).some(({ reachesChange }) => reachesChange);
  const ready = surfaces.flatMap((surface) =>
    [...surface.entries.values()]
      .filter((state) => (isAimed ? state.reachesChange : state.isFuzzed) && isReady(state))
      .map((state) => ({ surface, state, count: counts.get(state) ?? 0 })),
  );
  const rankOf = (one: (typeof ready)[number]) =>
    one.count +
    (seemsPureJavaScript(one) ? PURE_ROUNDS_LATER : 0) +
    (one.surface.name === 'native' || isPrivate(one.state.entry.name) ? 0.5 : 0);
  return ready
    .map((one) => [rankOf(one), one] as const)
    .sort(([one], [other]) => one - other)
    .map(([, one]) => one);
}

/** Repetition makes a program slow or greedy that is not, and an addon may keep a process alive by design. */
export function sideResult(
  { isNewCrash, budget }: StageContext,
  outcome: Outcome,
  { program, ...origin }: Pick<Crash, 'surface' | 'focus' | 'before'> & { program: Program | undefined },
  notesMemory = false,
): StageResult {
  const crashed = crashOf(outcome);
  // What a large input takes is worth a note, which is all that triage makes of a limit.
  const isTold = crashed?.type === 'crash' || (crashed?.exit.limit === 'memory' && notesMemory);
  const crashes =
    crashed && isTold && crashed.exit.phase !== 'load' && program
      ? [{ ...origin, program, outcome: crashed }]
      : [];
  return {
    cost: budget.costOf(outcome, 0, program?.ending ? FRESH_STARTS : 1),
    gain: crashes.filter(isNewCrash).length,
    crashes,
  };
}
