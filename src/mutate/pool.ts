// fast-check is too slow for the hot path, so the supervisor has it fill a pool that slices draw from.
import fc from 'fast-check';
import { describeValue } from '../program/describe.js';
import type { Dictionary } from './slice.js';

const NUMBERS = fc.oneof(
  fc.integer(),
  fc.integer({ min: -1000, max: 100_000 }),
  fc.maxSafeInteger(),
  // JSON has no way to write the others, which constants.ts holds.
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
  fc.float({ min: 0, max: 1, noNaN: true }),
);
const STRINGS = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary', maxLength: 20 }),
  fc.json({ maxDepth: 2 }),
  fc.base64String(),
);
const ANYTHING = fc.anything({ maxDepth: 2, maxKeys: 3, withBigInt: true, withTypedArray: true });

export function fillPool(seed: number): Dictionary['pool'] {
  const draw = <Item>(arbitrary: fc.Arbitrary<Item>, numRuns: number) =>
    fc.sample(arbitrary, { seed, numRuns });
  return {
    numbers: draw(NUMBERS, 128),
    strings: draw(STRINGS, 48),
    bigints: draw(fc.bigInt(), 16).map(String),
    anything: draw(ANYTHING, 24).map((value) => describeValue(value)),
  };
}
