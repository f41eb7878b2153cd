// Mutators that add or remove bytes.
import { early, placed, replaced } from './edits.js';
import type { Mutator } from './mutator.js';

export const putRun: Mutator = (bytes, random) =>
  placed(bytes, new Uint8Array(1 + early(1024, random)).fill(random.below(256)), random);

export const insertByte: Mutator = (bytes, random) =>
  replaced(bytes, early(bytes.length + 1, random), 0, [random.below(256)]);

export const appendZeros: Mutator = (bytes, random) =>
  replaced(bytes, bytes.length, 0, new Uint8Array(1 + early(256, random)));

export const removePiece: Mutator = (bytes, random) =>
  replaced(bytes, early(bytes.length, random), 1 + early(bytes.length, random), []);

export const truncate: Mutator = (bytes, random) =>
  replaced(bytes, random.below(bytes.length + 1), bytes.length, []);
