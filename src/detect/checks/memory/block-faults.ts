import { faultAt, PAST_HELPERS, type CrashLog } from '../../crash/crash-log.js';
import type { Diagnosis } from '../../../protocol/diagnosis.js';

export const bytesText = (count: number): string => `${count} ${count === 1 ? 'byte' : 'bytes'}`;

/** A fault that is known by where its block was allocated, or else by the function that was called. */
export function faultOfBlock(kind: string, message: string, log: CrashLog): Diagnosis {
  const { stacks, facts } = log.record ?? {};
  // The probe keeps only the target's frames of this stack.
  const allocated = stacks?.['allocated'] ?? [];
  // A leaked thread's id was released without its stack.
  if (allocated.length > 0 && facts?.['resource'] !== 'threads') {
    const { site } = faultAt(
      `${kind} of the block from`,
      message,
      { ...log, targetFrames: allocated },
      PAST_HELPERS,
    );
    return { kind, message, site, cause: site };
  }
  const site = [kind, facts?.['resource'], facts?.['entry'] ?? facts?.['lastNative']]
    .filter(Boolean)
    .join(' ');
  return { kind, message, site, cause: site };
}
