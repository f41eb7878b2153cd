import { afterCollection, emptiedInTurn, outliving, slimmer } from '../../generate/follow-ups.js';
import type { Seed } from '../../generate/slice.js';
import type { Subject } from '../entry-state.js';

const MOST_COLLECTED = 4;
const MOST_EMPTIED = 2;
const MOST_OUTLIVED = 3;

/** For a newly accepted seed. An entry's first few get each sort of follow-up. */
export function queueFollowUps(subject: Subject, seed: Seed): void {
  const { call } = seed;
  if (call.wait && !call.self && subject.outlived++ < MOST_OUTLIVED) subject.queued.push(...outliving(seed));
  if (subject.seeds.accepted[0] === seed) subject.queued.push(...slimmer(seed));
  if (!call.self && call.args.length > 0 && subject.emptied++ < MOST_EMPTIED)
    subject.queued.push(...emptiedInTurn(seed));
  const collected = subject.collected >= MOST_COLLECTED || call.self ? [] : afterCollection(seed);
  subject.queued.push(...collected);
  subject.collected += collected.length;
}
