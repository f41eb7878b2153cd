// Ends a draft with a call to its slice's entry, for programs that are put together outside a child.
import type { Call, Program } from '../program/program.js';
import type { Value } from '../program/value.js';
import { accessOf, holderOf, makeCall } from './calls.js';
import { refTo, type Draft } from './draft.js';
import type { Seed } from './slice.js';

/** What a call is made on. */
export type Callee = Pick<Call, 'holder' | 'self'>;

/** Starts the draft anew with the steps of `seed`, or else with a new receiver. Undefined if there is none to be had. */
export function startFor(draft: Draft, seed: Seed | undefined): Callee | undefined {
  const { entry, receivers } = draft.brief.focus;
  draft.restart(seed);
  if (seed) return seed.call;
  const handle = receivers.length > 0 ? draft.obtain(draft.random.pick(receivers), 0) : undefined;
  // A factory's product need not have the entry as a property.
  if (entry.owner === undefined) return { holder: holderOf(entry), self: handle && refTo(handle) };
  return handle && { holder: refTo(handle) };
}

export function endWith(draft: Draft, { holder, self }: Callee, args: Value[]): Program {
  const { entry, givesPromise } = draft.brief.focus;
  const call = makeCall(
    draft.nextId,
    entry,
    accessOf(entry, args.length > 0),
    holder,
    self,
    args,
    givesPromise,
  );
  return { steps: [...draft.steps, call] };
}
