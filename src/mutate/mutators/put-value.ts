// Mutators that put in a value that the addon may be looking for.
import { early, encoded, pickOne, place } from './edits.js';
import type { Mutant } from './mutant.js';
import type { Dice, Mutator } from './mutator.js';

const EDGES = [0, 1, -1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 2 ** 31 - 1, 2 ** 31];

export const putToken: Mutator = (mutant, random, { tokens }) =>
  place(mutant, pickOne(tokens, random), random);

export const onlyToken: Mutator = (mutant, random, { tokens }) => {
  const token = pickOne(tokens, random);
  if (token) mutant.load(token);
  return token !== undefined;
};

export const putNumber: Mutator = (mutant, random, { numbers }) => {
  const value = pickOne(numbers, random);
  return value !== undefined && place(mutant, encoded(value, random), random);
};

export const putEdge: Mutator = (mutant, random) =>
  place(mutant, encoded(EDGES[random.below(EDGES.length + 1)] ?? mutant.length, random), random);

function swap(mutant: Mutant, seen: Uint8Array, wanted: Uint8Array, random: Dice): boolean {
  const { content } = mutant;
  const later = content.indexOf(seen, random.below(2) * early(content.length, random));
  const at = later < 0 ? content.indexOf(seen) : later;
  if (at >= 0) mutant.replace(at, seen.length, wanted);
  return at >= 0;
}

/** Where the input holds one side of a comparison, gives it the other. */
export const satisfyComparison: Mutator = (mutant, random, { comparisons }) => {
  const pair = pickOne(comparisons, random);
  if (!pair) return false;
  const side = random.below(2);
  const [first, second] = [pair[1 - side]!, pair[side]!];
  return (
    swap(mutant, first, second, random) || swap(mutant, second, first, random) || place(mutant, first, random)
  );
};
