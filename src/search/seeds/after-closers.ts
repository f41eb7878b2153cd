import { afterClosing } from '../../mutate/follow-ups.js';
import type { Slice } from '../../mutate/slice.js';
import { isCloser } from '../learn/entry-roles.js';
import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { SeedSource } from './seed-source.js';

/** Calls each entry once after each way of closing its handles. */
export class AfterClosers implements SeedSource {
  private readonly closersMet = new Map<EntryState, Set<string>>();

  take(state: EntryState, _surface: SurfaceState, slice: Slice): Program[] {
    const [seed] = slice.seeds
      .filter(({ accepted, call, handles }) => accepted && !call.self && handles.length > 0)
      .sort((one, other) => one.steps.length - other.steps.length);
    if (!seed) return [];
    const met = this.closersMet.get(state) ?? new Set<string>();
    this.closersMet.set(state, met);
    return slice.moves.flatMap((move) => {
      const { entry } = move.call;
      const program = isCloser(entry) && !met.has(entry) && afterClosing(slice, seed, move);
      if (program) met.add(entry);
      return program || [];
    });
  }
}
