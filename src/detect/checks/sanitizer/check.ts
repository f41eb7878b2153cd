import type { Check } from '../check.js';
import { BLOCK_KINDS } from '../memory/kinds.js';
import { sanitizerFault, sanitizerRecord } from './faults.js';

/** Reads the reports of a build with AddressSanitizer, ThreadSanitizer or UndefinedBehaviorSanitizer. */
export const sanitizer: Check = {
  name: 'sanitizer',
  kinds: {
    ...BLOCK_KINDS,
    'data-race': {
      title: 'Data race',
      severity: 'read',
      cause:
        'ThreadSanitizer saw two threads use the same memory with nothing to order them, and one of them wrote.',
      fix: 'Hold one lock around both accesses, or queue the work of each object so that it never overlaps.',
    },
    'undefined-behaviour': {
      title: 'Undefined behaviour',
      severity: 'abort',
      cause:
        'UndefinedBehaviorSanitizer saw a signed overflow, a bad shift or conversion, or a null or misaligned pointer.',
      fix: 'Check the range of the value before the operation that the message names.',
    },
  },
  unavailable: (host) => (host.sanitizer ? undefined : 'the target was not built with one'),
  recognise: sanitizerFault,
  improveRecord: sanitizerRecord,
  listedAs: (host) => (host.sanitizer ? [host.sanitizer] : []),
};
