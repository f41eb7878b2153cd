// Where a check for the state that an earlier call leaves belongs: in each function, or in a helper that they share.
import type { Call } from '../../program/program.js';
import { decodeTrace } from '../../protocol/trace.js';
import type { Subject } from './experiment.js';
import { withOtherCalls } from './other-calls.js';
import { withoutCall } from './plainer.js';
import { isUnwrap } from './questions.js';

export interface StateChecks {
  /** Another entry refuses the object in that state, so each function is meant to check for itself. */
  isCheckedElsewhere: boolean;
  /** The stacks by which the earlier call got at its objects. It works, so the code on them is not to blame. */
  soundWays: number[][];
}

/** `id` is that of the earlier call without which the fault does not occur. */
export async function findStateChecks(subject: Subject, id: number): Promise<StateChecks> {
  const { trials } = subject;
  const { steps } = trials;
  const earlier = steps.find((step): step is Call => step.op === 'call' && step.id === id)!;
  const { trace = '' } = await trials.try(steps.slice(0, steps.indexOf(earlier) + 1));
  const soundWays = decodeTrace(trace).flatMap((event) =>
    isUnwrap(event) && event.callers ? [event.callers] : [],
  );

  for (const changed of withOtherCalls(subject, earlier.entry)) {
    const isRefused = (await trials.try(changed)).result === 'refused';
    if (isRefused && (await trials.try(withoutCall(changed, earlier))).result === 'accepted')
      return { isCheckedElsewhere: true, soundWays };
  }
  return { isCheckedElsewhere: false, soundWays };
}
