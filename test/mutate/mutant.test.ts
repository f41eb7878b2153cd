import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Mutant } from '../../src/mutate/mutators/mutant.js';

const CAPACITY = 16;

test('an edit in place is a splice, cut off at the capacity', () => {
  const bytes = fc.uint8Array({ maxLength: 2 * CAPACITY });
  fc.assert(
    fc.property(bytes, fc.nat(), fc.nat(2 * CAPACITY), bytes, (start, place, removed, piece) => {
      const mutant = new Mutant(CAPACITY);
      mutant.load(start);
      const at = place % (mutant.length + 1);
      mutant.replace(at, removed, piece);
      const spliced = [...start.subarray(0, CAPACITY)].toSpliced(at, removed, ...piece);
      expect([...mutant.content]).toEqual(spliced.slice(0, CAPACITY));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
