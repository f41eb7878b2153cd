// Mutators that copy from the input itself, or from another.
import { pickOne, piece, placed, replaced } from './edits.js';
import type { Mutator } from './mutator.js';

export const copyPiece: Mutator = (bytes, random) => placed(bytes, piece(bytes, random), random);

export const borrowPiece: Mutator = (bytes, random, { others }) =>
  placed(bytes, piece(pickOne(others, random) ?? bytes, random), random);

export const crossOver: Mutator = (bytes, random, { others }) => {
  const at = random.below(bytes.length + 1);
  const other = pickOne(others, random);
  return other && replaced(bytes, at, bytes.length, other.subarray(random.below(2) * at));
};
