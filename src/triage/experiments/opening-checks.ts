// Whether the functions that take an object are each meant to check that it was opened.
import { decodeTrace } from '../../protocol/trace.js';
import type { Subject } from './experiment.js';
import { withOtherCalls } from './other-calls.js';
import { isThrow } from './questions.js';

/** True if other entries were tried on the unopened object, and the binary refused it in none. */
export async function isNeverChecked(subject: Subject, opener: string): Promise<boolean> {
  let isTried = false;
  for (const changed of withOtherCalls(subject, opener)) {
    const { result, trace = '' } = await subject.trials.try(changed);
    if (result === 'refused' && decodeTrace(trace).some(isThrow)) return false;
    isTried ||= result !== 'void';
  }
  return isTried;
}
