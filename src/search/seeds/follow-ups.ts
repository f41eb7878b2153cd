import { afterCollection, emptiedInTurn, outliving, slimmer } from '../../generate/follow-ups.js';
import type { Seed } from '../../generate/slice.js';
import type { EntryState } from '../entry-state.js';
import { PendingPrograms } from './pending-programs.js';

const MOST = { collected: 4, emptied: 2, outlived: 3 };

/** Variations of a newly accepted call that no entry should have to meet by chance. Its first few calls get each sort. */
export class FollowUps extends PendingPrograms {
  private readonly made = new Map<EntryState, typeof MOST>();

  onAccepted(state: EntryState, seed: Seed): void {
    const { call } = seed;
    const made = this.made.get(state) ?? { collected: 0, emptied: 0, outlived: 0 };
    this.made.set(state, made);
    if (call.wait && !call.self && made.outlived++ < MOST.outlived) this.add(state, outliving(seed));
    if (state.seeds.accepted[0] === seed) this.add(state, slimmer(seed));
    if (!call.self && call.args.length > 0 && made.emptied++ < MOST.emptied)
      this.add(state, emptiedInTurn(seed));
    const collected = made.collected >= MOST.collected || call.self ? [] : afterCollection(seed);
    this.add(state, collected);
    made.collected += collected.length;
  }
}
