import type { Random } from '../mutate/random.js';
import type { Slice } from '../mutate/slice.js';
import type { Outcome } from '../protocol/outcome.js';
import type { EntryState } from './entry-state.js';
import type { SeedSource } from './seeds/seed-source.js';
import type { SurfaceState } from './surface-state.js';

/** A slice that has run, and what learns from it. */
export interface Lesson {
  surface: SurfaceState;
  state: EntryState;
  slice: Slice;
  outcome: Outcome;
  random: Random;
  /** They are told of each accepted call that is kept. */
  sources: SeedSource[];
}
