import type { Recogniser } from '../../crash/crash-log.js';
import { programOf } from '../../../mutate/slice.js';
import type { OptionalCheck } from '../check.js';
import { allocatorUnavailable } from '../memory/allocator.js';
import { bytesText, faultOfBlock } from '../memory/block-faults.js';

const recognise: Recogniser = (log) => {
  const { detector, output, bytes, size, offset, padding } = log.record?.facts ?? {};
  if (detector !== 'uninitialised') return undefined;
  const message =
    bytes === undefined
      ? `${output} depends on uninitialised memory`
      : `${output} holds uninitialised memory: ${bytes} of ${bytesText(Number(size))}, from byte ${offset}`;
  const fault = faultOfBlock('uninitialised', message, log);
  if (!padding) return fault;
  return {
    ...fault,
    site: `padding ${fault.site}`,
    excuse: 'they lie where a struct has padding',
    note: 'padding',
  };
};

/** Fills new heap blocks with one pattern and then with another, and looks for results that follow the pattern. */
export const uninitialised: OptionalCheck<'uninitialised'> = {
  name: 'uninitialised',
  order: 30,
  kinds: {
    uninitialised: {
      title: 'Uninitialised memory handed to JavaScript',
      severity: 'read',
      isFoundByTrial: true,
      cause:
        'A result is allocated at its full size and filled only in part, so it discloses what the heap held before.',
      fix: 'Return only the bytes that were written, or zero the block.',
    },
  },
  trial: 'uninitialised',
  unavailable: allocatorUnavailable,
  recognise,
  // A guard page right behind the block names the instruction that read past it.
  sharper: (program, { past }) =>
    past?.split(',').map((size) => ({ ...program, watch: { heap: 'after', exact: Number(size) } })) ?? [],
  // An error holds no result to compare.
  programsFor: (seed) => (seed.accepted ? [{ ...programOf(seed), watch: { check: 'uninitialised' } }] : []),
};
