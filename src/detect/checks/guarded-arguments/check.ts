import { needsProbe, type OptionalCheck } from '../check.js';
import { guardFault } from '../memory/guard-faults.js';
import { BLOCK_KINDS } from '../memory/kinds.js';

/** Puts each buffer argument against a page that cannot be touched. */
export const guardedArguments: OptionalCheck<'guarded-arguments'> = {
  name: 'guarded-arguments',
  order: 10,
  kinds: BLOCK_KINDS,
  guard: 'bytes',
  unavailable: needsProbe,
  recognise: guardFault('guarded-arguments'),
};
