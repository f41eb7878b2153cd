// Mutators that add or remove bytes.
import { early, someIndex, somePlace } from './edits.js';
import type { Mutator } from './mutator.js';

export const putRun: Mutator = (mutant, random) => {
  const [count, byte] = [1 + early(1024, random), random.below(256)];
  mutant.fill(somePlace(mutant, random), random.below(4) === 0 ? 0 : count, count, byte);
};

export const insertByte: Mutator = (mutant, random) =>
  mutant.fill(someIndex(mutant, random), 0, 1, random.below(256));

export const appendZeros: Mutator = (mutant, random) =>
  mutant.fill(mutant.length, 0, 1 + early(256, random), 0);

export const removePiece: Mutator = (mutant, random) => {
  mutant.open(someIndex(mutant, random), 1 + early(mutant.length, random), 0);
};

export const truncate: Mutator = (mutant, random) => {
  mutant.length = random.below(mutant.length + 1);
};
