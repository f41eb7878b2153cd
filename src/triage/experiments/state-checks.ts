// Where a check for the state that an earlier call leaves belongs: in each function, or in a helper that they share.
import { refTo } from '../../mutate/draft.js';
import { handleIn } from '../../mutate/swaps.js';
import type { Call } from '../../program/program.js';
import { rewriteCall, usedIds } from '../../program/walk.js';
import { decodeTrace } from '../../protocol/trace.js';
import { omit } from '../../support/omit.js';
import type { Subject } from './experiment.js';
import { withoutCall } from './plainer.js';
import { isUnwrap } from './questions.js';

const MOST_OTHERS = 5;

export interface StateChecks {
  /** Another entry refuses the object in that state, so each function is meant to check for itself. */
  isCheckedElsewhere: boolean;
  /** The stacks by which the earlier call got at its objects. It works, so the code on them is not to blame. */
  soundWays: number[][];
}

/** `id` is that of the earlier call without which the fault does not occur. */
export async function findStateChecks({ trials, knowledge }: Subject, id: number): Promise<StateChecks> {
  const { steps, last } = trials;
  const earlier = steps.find((step): step is Call => step.op === 'call' && step.id === id)!;
  const before = steps.slice(0, steps.indexOf(last));
  const { trace = '' } = await trials.try(steps.slice(0, steps.indexOf(earlier) + 1));
  const soundWays = decodeTrace(trace).flatMap((event) =>
    isUnwrap(event) && event.callers ? [event.callers] : [],
  );

  const handle = knowledge.handlesOf(before).findLast((one) => usedIds([last]).has(one.id));
  const others = (handle ? knowledge.callsOn(handle.type) : [])
    .filter(({ call }) => call.entry !== last.entry && call.entry !== earlier.entry)
    .slice(0, MOST_OTHERS);
  for (const { call, handles } of others) {
    const value = (old: Call['holder']) => (handleIn(old, handles) ? refTo(handle!) : old);
    const changed = [...before, { ...omit(rewriteCall(call, { value }), 'caught'), id: last.id }];
    const isRefused = (await trials.try(changed)).result === 'refused';
    if (isRefused && (await trials.try(withoutCall(changed, earlier))).result === 'accepted')
      return { isCheckedElsewhere: true, soundWays };
  }
  return { isCheckedElsewhere: false, soundWays };
}
