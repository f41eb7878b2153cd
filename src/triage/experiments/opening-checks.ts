// Whether the functions that take an object are each meant to check that it was opened.
import { refTo } from '../../mutate/draft.js';
import { handleIn } from '../../mutate/swaps.js';
import type { Call } from '../../program/program.js';
import { rewriteCall, usedIds } from '../../program/walk.js';
import { decodeTrace } from '../../protocol/trace.js';
import { omit } from '../../support/omit.js';
import type { Subject } from './experiment.js';
import { isThrow } from './questions.js';

const MOST_OTHERS = 5;

/** True if other entries were tried on the unopened object, and the binary refused it in none. */
export async function isNeverChecked({ trials, knowledge }: Subject, opener: string): Promise<boolean> {
  const { steps, last } = trials;
  const before = steps.slice(0, steps.indexOf(last));
  const handle = knowledge.handlesOf(before).findLast((one) => usedIds([last]).has(one.id));
  const others = (handle ? knowledge.callsOn(handle.type) : [])
    .filter(({ call }) => call.entry !== last.entry && call.entry !== opener)
    .slice(0, MOST_OTHERS);
  let isTried = false;
  for (const { call, handles } of others) {
    const value = (old: Call['holder']) => (handleIn(old, handles) ? refTo(handle!) : old);
    const other = { ...omit(rewriteCall(call, { value }), 'caught'), id: last.id };
    const { result, trace = '' } = await trials.try([...before, other]);
    if (result === 'refused' && decodeTrace(trace).some(isThrow)) return false;
    isTried ||= result !== 'void';
  }
  return isTried;
}
