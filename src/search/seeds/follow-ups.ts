import { emptiedInTurn, slimmer } from '../../mutate/follow-ups.js';
import { afterCollection, outliving } from '../../mutate/lifetimes.js';
import type { Seed } from '../../mutate/slice.js';
import type { EntryState } from '../entry-state.js';
import { PendingPrograms } from './pending-programs.js';

const MOST = { collected: 4, emptied: 2, outlived: 3 };

/** Variations of a newly accepted call that no entry should have to meet by chance. Its first few calls get each sort. */
export class FollowUps extends PendingPrograms {
  private readonly made = new Map<EntryState, typeof MOST>();

  /** Under `collects`, the first few also get what the stage of collection does for all. */
  constructor(private readonly collects: boolean) {
    super();
  }

  onAccepted(state: EntryState, seed: Seed): void {
    const { call } = seed;
    const made = this.made.get(state) ?? { collected: 0, emptied: 0, outlived: 0 };
    this.made.set(state, made);
    if (this.collects && call.wait && !call.self && made.outlived++ < MOST.outlived)
      this.add(state, outliving(seed.steps, call).slice(-2));
    if (state.seeds.accepted[0] === seed) this.add(state, slimmer(seed));
    if (!call.self && call.args.length > 0 && made.emptied++ < MOST.emptied)
      this.add(state, emptiedInTurn(seed));
    const collected =
      !this.collects || made.collected >= MOST.collected || call.self
        ? []
        : afterCollection(seed.steps, call).slice(-1);
    this.add(state, collected);
    made.collected += collected.length;
  }
}
