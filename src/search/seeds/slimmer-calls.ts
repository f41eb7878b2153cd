import { slimmer } from '../../mutate/follow-ups.js';
import type { Seed } from '../../mutate/slice.js';
import type { EntryState } from '../entry-state.js';
import { PendingPrograms } from './pending-programs.js';

/** Tries each entry's smallest accepted call with less, since others will build on it. */
export class SlimmerCalls extends PendingPrograms {
  onAccepted(state: EntryState, seed: Seed): void {
    if (state.seeds.accepted[0] === seed) this.add(state, slimmer(seed));
  }
}
