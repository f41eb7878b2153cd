/** Faults that one wild pointer may cause, depending on what it happens to meet. */
export const MEMORY_KINDS = [
  'segfault',
  'bus-error',
  'buffer-overrun',
  'heap-overrun',
  'use-after-free',
  'double-free',
  'invalid-free',
  'heap-corruption',
];
