import type { Kind } from '../../crash/kinds.js';

/** What both the guards and the sanitizers find. */
export const BLOCK_KINDS: Record<string, Kind> = {
  'buffer-overrun': {
    title: 'Access outside a buffer argument',
    severity: 'write',
    byAccess: true,
    cause:
      "An offset or length from JavaScript is not checked against the buffer's size, or a loop rounds its count up to a word or vector.",
    fix: 'Check offset and length against the byte length of each buffer, without integer overflow, and handle the tail byte by byte.',
  },
  'heap-overrun': {
    title: 'Access outside a heap block',
    severity: 'write',
    byAccess: true,
    cause:
      "The block's size and the loop over it are computed differently: an overflowed product, a missing terminator, a vector tail.",
    fix: 'Compute the size once, with an overflow check, and bound every access by it. The `allocated` stack shows the block.',
  },
  'use-after-free': {
    title: 'Use of freed memory',
    severity: 'write',
    byAccess: true,
    cause:
      'A pointer outlives its block: the object was closed or collected, or a callback or getter detached the buffer.',
    fix: 'Clear the pointer where the block is freed, hold a reference while it is in use, and fetch it again after JavaScript has run.',
  },
  'double-free': {
    title: 'Memory freed twice',
    severity: 'write',
    cause: 'Both `close()` and the finalizer free the block, or `close()` runs twice.',
    fix: 'Give the block one owner, and clear the pointer when it is freed.',
  },
  'invalid-free': {
    title: 'Free of what was not allocated',
    severity: 'write',
    cause:
      "The pointer was moved after `malloc` gave it, or it points into a buffer, a stack or another allocator's block.",
    fix: 'Keep the pointer that the allocator gave, and free it with the function that matches.',
  },
};
