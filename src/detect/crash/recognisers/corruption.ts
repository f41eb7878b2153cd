import { faultAt, type LineRecogniser } from '../crash-log.js';

const ALLOCATOR = new RegExp(
  [
    /(?:free|malloc|realloc|calloc|munmap_chunk|mremap_chunk|malloc_consolidate|tcache_thread_shutdown|int_mallinfo)\(\): .*/,
    /double free or corruption.*/,
    /corrupted (?:size vs\. prev_size|double-linked list).*/,
    /invalid fastbin entry.*/,
    /malloc\.c:\d+.*[Aa]ssertion.*/,
    /Fatal glibc error: malloc.*/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
);

/** The allocator notices the damage later and elsewhere, so neither its words nor its stack tell faults apart. */
export const heapCorruption: LineRecogniser = (line) => {
  const message = ALLOCATOR.exec(line)?.[0];
  return message
    ? { kind: 'heap-corruption', message, site: 'heap-corruption', cause: 'heap-corruption' }
    : undefined;
};

/** The stack protector and `_FORTIFY_SOURCE`. Both stop in the function that did the damage. */
export const hardening: LineRecogniser = (line, _index, log) => {
  const message = /\*\*\* ([^*]+) \*\*\*: \S* ?terminated/.exec(line)?.[1];
  if (!message) return undefined;
  return faultAt(message.startsWith('stack smashing') ? 'stack-smashing' : 'fortify', message, log);
};
