import type { Executor } from '../../executor/executor.js';
import type { Draft } from '../../mutate/draft.js';
import type { Random } from '../../mutate/random.js';
import type { Seed } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { TargetState } from '../target-state.js';

/** Gives programs that the search runs as they are. Those that show something new are kept, and then mutated. */
export interface Strategy {
  /** It is not asked for a slice that runs beside the GPU, and no other is asked for a plain one on it. */
  needsCard?: true;
  /** Once, before the first slice. */
  load?(target: TargetState, executor: Executor): void | Promise<void>;
  /** Is told of each accepted call that the search has kept. */
  onAccepted?(state: EntryState, seed: Seed): void;
  /** It is asked before each slice of an entry, and a paced one may be left at any point. Each program ends with a call to the entry. */
  propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program>;
  /** Texts and files for the slice's mutators to take parts from. */
  documents?(state: EntryState, random: Random): Value[];
  /** Once, when the run ends in whichever way. */
  close?(): void;
}

/** A slice has room for so many programs of one strategy, so that it stays short. */
export const MOST_PER_SLICE = 32;
/** Where more than this wait, as of a stored corpus, a slice takes as many. */
export const MOST_OF_BACKLOG = 128;
