import { refTo } from '../../mutate/draft.js';
import { handleIn } from '../../mutate/swaps.js';
import type { Call, Step } from '../../program/program.js';
import { rewriteCall, usedIds } from '../../program/walk.js';
import { omit } from '../../support/omit.js';
import type { Subject } from './experiment.js';

const MOST_OTHERS = 5;

/** The script with a call of another entry in place of its last, on the same object. `except` is left out. */
export function withOtherCalls({ trials: { steps, last }, knowledge }: Subject, except: string): Step[][] {
  const before = steps.slice(0, steps.indexOf(last));
  const handle = knowledge.handlesOf(before).findLast((one) => usedIds([last]).has(one.id));
  if (!handle) return [];
  return knowledge
    .callsOn(handle.type)
    .filter(({ call }) => call.entry !== last.entry && call.entry !== except)
    .slice(0, MOST_OTHERS)
    .map(({ call, handles }) => {
      const value = (old: Call['holder']) => (handleIn(old, handles) ? refTo(handle) : old);
      return [...before, { ...omit(rewriteCall(call, { value }), 'caught'), id: last.id }];
    });
}
