import type { OptionalCheck } from '../check.js';
import { allocatorUnavailable } from '../memory/allocator.js';
import { guardFault } from '../memory/guard-faults.js';
import { BLOCK_KINDS } from '../memory/kinds.js';

/** Gives each block that the addon allocates pages of its own, which cannot be touched once it is freed. */
export const guardedHeap: OptionalCheck<'guarded-heap'> = {
  name: 'guarded-heap',
  order: 20,
  kinds: BLOCK_KINDS,
  guard: 'heap',
  unavailable: allocatorUnavailable,
  recognise: guardFault('guarded-heap'),
};
