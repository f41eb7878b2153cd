import { refTo } from '../../mutate/draft.js';
import type { Seed } from '../../mutate/slice.js';
import { handleIn } from '../../mutate/swaps.js';
import type { Call, Step } from '../../program/program.js';
import { rewriteCall, usedIds } from '../../program/walk.js';
import { omit } from '../../support/omit.js';
import type { Subject } from './experiment.js';

const MOST_OTHERS = 5;

const objectOf = ({ trials: { steps, last }, knowledge }: Subject) =>
  knowledge.handlesOf(steps.slice(0, steps.indexOf(last))).findLast((one) => usedIds([last]).has(one.id));

/** Accepted calls of other entries on an object like that of the script's last call. `except` is left out. */
export function otherCalls(subject: Subject, except: string): Seed[] {
  const handle = objectOf(subject);
  return (handle ? subject.knowledge.callsOn(handle.type) : [])
    .filter(({ call }) => call.entry !== subject.trials.last.entry && call.entry !== except)
    .slice(0, MOST_OTHERS);
}

/** The script with each of those in place of its last call, on the same object. */
export function withOtherCalls(subject: Subject, except: string): Step[][] {
  const { steps, last } = subject.trials;
  const handle = objectOf(subject);
  return otherCalls(subject, except).map(({ call, handles }) => {
    const value = (old: Call['holder']) => (handleIn(old, handles) ? refTo(handle!) : old);
    const other = { ...omit(rewriteCall(call, { value }), 'caught'), id: last.id };
    return [...steps.slice(0, steps.indexOf(last)), other];
  });
}
