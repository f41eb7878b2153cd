import { emptiedInTurn, slimmer } from '../../mutate/follow-ups.js';
import type { Seed } from '../../mutate/slice.js';
import type { EntryState } from '../entry-state.js';
import { PendingPrograms } from './pending-programs.js';

const MOST_EMPTIED = 2;

/** Variations of a newly accepted call that no entry should have to meet by chance. */
export class FollowUps extends PendingPrograms {
  private readonly emptied = new Map<EntryState, number>();

  onAccepted(state: EntryState, seed: Seed): void {
    if (state.seeds.accepted[0] === seed) this.add(state, slimmer(seed));
    const emptied = this.emptied.get(state) ?? 0;
    if (seed.call.self || seed.call.args.length === 0 || emptied >= MOST_EMPTIED) return;
    this.emptied.set(state, emptied + 1);
    this.add(state, emptiedInTurn(seed));
  }
}
