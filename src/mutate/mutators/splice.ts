// Mutators that copy from the input itself, or from another.
import { pickOne, piece, place } from './edits.js';
import type { Mutator } from './mutator.js';

export const copyPiece: Mutator = (mutant, random) =>
  place(mutant, Buffer.from(piece(mutant.content, random)), random);

export const borrowPiece: Mutator = (mutant, random, help) => {
  const other = pickOne(help.others, random);
  return other ? place(mutant, piece(other, random), random) : copyPiece(mutant, random, help);
};

export const crossOver: Mutator = (mutant, random, { others }) => {
  const at = random.below(mutant.length + 1);
  const other = pickOne(others, random);
  if (other) mutant.replace(at, mutant.length, other.subarray(random.below(2) * at));
  return other !== undefined;
};
