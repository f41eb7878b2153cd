import type { OptionalCheck } from '../check.js';
import { needsCupti } from '../cuda/check.js';

/** Puts known bytes after each block of device memory. The CUDA watcher reads them, and its recogniser knows the verdict. */
export const deviceGuards: OptionalCheck<'device-guards'> = {
  name: 'device-guards',
  order: 50,
  kinds: {
    'cuda-overrun': {
      title: 'Access outside a device allocation',
      severity: 'write',
      byAccess: true,
      cause:
        'The grid is rounded up to whole blocks and the kernel does not check its index, or the allocation is too small.',
      fix: 'Return from threads whose index is past the count, and check counts against the allocation on the host.',
    },
  },
  unavailable: needsCupti,
};
