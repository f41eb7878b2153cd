// Where a check for the state that an earlier call leaves belongs: in each function, or in a helper that they share.
import { afterMove, takenBy } from '../../mutate/swaps.js';
import type { Call, Step } from '../../program/program.js';
import { decodeTrace } from '../../protocol/trace.js';
import type { Subject } from './experiment.js';
import { otherCalls, withOtherCalls } from './other-calls.js';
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
  const { trials, knowledge } = subject;
  const { steps } = trials;
  const earlier = steps.find((step): step is Call => step.op === 'call' && step.id === id)!;
  const { trace = '' } = await trials.try(steps.slice(0, steps.indexOf(earlier) + 1));
  const soundWays = decodeTrace(trace).flatMap((event) =>
    isUnwrap(event) && event.callers ? [event.callers] : [],
  );

  const move = { call: earlier, needs: takenBy({ call: earlier, handles: knowledge.handlesOf(steps) }) };
  // The script's object may be one that the other entry refuses in any state, so that gets its own too.
  const onTheirOwn = otherCalls(subject, earlier.entry).flatMap((seed): [Step[], Step[]][] => {
    const changed = move.needs.length > 0 && afterMove(seed, move);
    return changed ? [[changed, changed.toSpliced(-2, 1)]] : [];
  });
  const onOurs = withOtherCalls(subject, earlier.entry).map(
    (changed) => [changed, withoutCall(changed, earlier)] as const,
  );
  for (const [changed, control] of [...onOurs, ...onTheirOwn]) {
    const isRefused = (await trials.try(changed)).result === 'refused';
    if (isRefused && (await trials.try(control)).result === 'accepted')
      return { isCheckedElsewhere: true, soundWays };
  }
  return { isCheckedElsewhere: false, soundWays };
}
