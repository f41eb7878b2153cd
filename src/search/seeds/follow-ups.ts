import { afterCollection, emptiedInTurn, outliving, slimmer } from '../../generate/follow-ups.js';
import type { Seed } from '../../generate/slice.js';
import type { EntryState } from '../entry-state.js';

const MOST_COLLECTED = 4;
const MOST_EMPTIED = 2;
const MOST_OUTLIVED = 3;

/** For a newly accepted seed. An entry's first few get each sort of follow-up. */
export function queueFollowUps(state: EntryState, seed: Seed): void {
  const { call } = seed;
  if (call.wait && !call.self && state.outlived++ < MOST_OUTLIVED) state.queued.push(...outliving(seed));
  if (state.seeds.accepted[0] === seed) state.queued.push(...slimmer(seed));
  if (!call.self && call.args.length > 0 && state.emptied++ < MOST_EMPTIED)
    state.queued.push(...emptiedInTurn(seed));
  const collected = state.collected >= MOST_COLLECTED || call.self ? [] : afterCollection(seed);
  state.queued.push(...collected);
  state.collected += collected.length;
}
