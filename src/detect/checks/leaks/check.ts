import type { Recogniser } from '../../crash/crash-log.js';
import { programOf } from '../../../mutate/slice.js';
import { nextId, usedIds } from '../../../program/walk.js';
import { isCudaRun, needsProbe, type OptionalCheck } from '../check.js';
import { needsCupti } from '../cuda/check.js';
import { allocatorUnavailable, hasOwnAllocator } from '../memory/allocator.js';
import { bytesText, faultOfBlock } from '../memory/block-faults.js';

/** More leaks than this in one program most often have one cause. */
const MOST_LEAKS = 4;

const NOUNS: Record<string, string> = {
  references: 'reference',
  work: 'async work item',
  holds: 'reference count',
  descriptors: 'descriptor',
  threads: 'thread',
};

const recognise: Recogniser = (log) => {
  const { detector, resource = '', count, bytes, threw } = log.record?.facts ?? {};
  if (detector !== 'leaks') return undefined;
  const amount =
    resource === 'memory'
      ? bytesText(Number(bytes))
      : `${count} ${NOUNS[resource]}${count === '1' ? '' : 's'}`;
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
  programsFor(seed) {
    const once = programOf(seed);
    // What an object keeps for a call is lost only when the next call replaces it.
    const twice = {
      steps: [...seed.steps, { ...seed.call, caught: true }, { ...seed.call, id: nextId(once.steps) }],
    };
    const programs = usedIds([seed.call]).size > 0 ? [once, twice] : [once];
    return programs.map((program) => ({ ...program, watch: { check: 'leak' } }));
  },
  further(program, { isLast }) {
    const skip = (program.watch?.skip ?? 0) + 1;
    return isLast || skip >= MOST_LEAKS ? undefined : { ...program, watch: { ...program.watch, skip } };
  },
  variants(program) {
    const { check, skip: own = 0 } = program.watch ?? {};
    const skips = Array.from({ length: check === 'leak' ? MOST_LEAKS : 0 }, (_, skip) => skip);
    return skips.flatMap((skip) => (skip === own ? [] : { ...program, watch: { ...program.watch, skip } }));
  },
};
