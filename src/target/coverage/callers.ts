// Which functions of a binary call which.
import type { BinaryCoverage } from './binary-coverage.js';
import { readLinks } from './links.js';
import { PROCESSORS } from './processors.js';

/** For the start of each function, the starts of those that call it directly or through the linkage table. */
export function callersIn({ path, binary }: BinaryCoverage): Map<number, Set<number>> {
  const { processor, text, functions } = binary;
  const { stubs, exports } = readLinks(path, processor);
  const starts = new Set(functions.starts);
  const callers = new Map<number, Set<number>>();
  PROCESSORS[processor].eachCall(binary.code(text), text.start, (from, to) => {
    const callee = exports.get(stubs.get(to) ?? '') || to;
    const caller = starts.has(callee) ? functions.around(from)?.start : undefined;
    if (caller !== undefined) callers.set(callee, (callers.get(callee) ?? new Set<number>()).add(caller));
  });
  return callers;
}
