import type { Recogniser } from '../../crash/crash-log.js';
import { programOf } from '../../generate/slice.js';
import { isCudaRun, needsProbe, type OptionalCheck } from '../check.js';
import { needsCupti } from '../cuda/check.js';
import { allocatorUnavailable, hasOwnAllocator } from '../memory/allocator.js';
import { bytesText, faultOfBlock } from '../memory/block-faults.js';

const NOUNS: Record<string, string> = {
  references: 'reference',
  descriptors: 'descriptor',
  threads: 'thread',
};

const recognise: Recogniser = (log) => {
  const { detector, resource = '', count, bytes, threw } = log.record?.facts ?? {};
  if (detector !== 'leaks') return undefined;
  const amount =
    resource === 'memory'
      ? bytesText(Number(bytes))
      : `${count} ${count === '1' ? NOUNS[resource] : resource}`;
  return faultOfBlock('leak', `leaks ${amount} a call${threw === '1' ? ' when it fails' : ''}`, log);
};

/** Repeats a program, and looks for what each run leaves behind. With a GPU, that is device memory. */
export const leaks: OptionalCheck<'leaks'> = {
  name: 'leaks',
  order: 40,
  kinds: {
    leak: {
      title: 'Leak',
      severity: 'leak',
      isFoundByTrial: true,
      cause:
        'Memory, a descriptor, a thread or a reference is not released on some path, most often one that throws.',
      fix: 'Tie the resource to a scope or a finalizer. The `allocated` stack shows where it was taken.',
    },
  },
  trial: 'leak',
  unavailable(host) {
    if (hasOwnAllocator(host)) return allocatorUnavailable(host);
    // Without glibc it still counts descriptors and threads.
    return isCudaRun(host) ? needsCupti(host) : needsProbe(host);
  },
  recognise,
  programsFor: (seed) => [{ ...programOf(seed), watch: { check: 'leak' } }],
};
