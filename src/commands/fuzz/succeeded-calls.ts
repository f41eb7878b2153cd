import type { Seed } from '../../mutate/slice.js';
import { ANSWER_KEYS } from '../../protocol/answer-keys.js';
import type { EntryState } from '../../search/entry-state.js';

/** It returned its result or a promise of it, and took nothing that may have been a callback. */
const succeededDirectly = ({ call }: Seed) =>
  !call.args.some(({ kind }) => /^(callback|done|oddity|proxy|ref|export)$/.test(kind));

/**
 * A child counts a call as accepted until an error comes. Where every answer that ever came was an error,
 * the calls that were never answered are no sign of success.
 */
export function succeededCalls({ accepted, seeds }: EntryState): number {
  const hasAnswered = (how: 'error' | 'result') =>
    Object.values(ANSWER_KEYS).some((keys) => seeds.known.has(keys[how]));
  return hasAnswered('error') && !hasAnswered('result') && !seeds.accepted.some(succeededDirectly)
    ? 0
    : accepted;
}
