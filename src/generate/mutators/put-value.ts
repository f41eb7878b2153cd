// Mutators that put in a value that the addon may be looking for.
import { early, encoded, pickOne, placed, replaced } from './edits.js';
import type { Mutator } from './mutator.js';

const EDGES = [0, 1, -1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 2 ** 31 - 1, 2 ** 31];

export const putToken: Mutator = (bytes, random, { tokens }) =>
  placed(bytes, pickOne(tokens, random), random);

export const onlyToken: Mutator = (_, random, { tokens }) => {
  const token = pickOne(tokens, random);
  return token && Uint8Array.from(token);
};

export const putNumber: Mutator = (bytes, random, { numbers }) => {
  const value = pickOne(numbers, random);
  return value === undefined ? undefined : placed(bytes, encoded(value, random), random);
};

export const putEdge: Mutator = (bytes, random) =>
  placed(bytes, encoded(pickOne([...EDGES, bytes.length], random) ?? 0, random), random);

/** Where the input holds one side of a comparison, gives it the other. */
export const satisfyComparison: Mutator = (bytes, random, { comparisons }) => {
  const pair = pickOne(comparisons, random);
  if (!pair) return undefined;
  const haystack = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const [first, second] = random.below(2) ? pair : [pair[1], pair[0]];
  for (const [seen, wanted] of [
    [first, second],
    [second, first],
  ] as const) {
    const later = haystack.indexOf(seen, random.below(2) * early(bytes.length, random));
    const at = later < 0 ? haystack.indexOf(seen) : later;
    if (at >= 0) return replaced(bytes, at, seen.length, wanted);
  }
  return placed(bytes, first, random);
};
