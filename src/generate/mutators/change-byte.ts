// Mutators that change one byte.
import { changedByte } from './edits.js';
import type { Mutator } from './mutator.js';

export const setByte: Mutator = (bytes, random) => changedByte(bytes, random, () => random.below(256));

export const flipBit: Mutator = (bytes, random) =>
  changedByte(bytes, random, (byte) => byte ^ (1 << random.below(8)));

export const nudgeByte: Mutator = (bytes, random) =>
  changedByte(bytes, random, (byte) => byte + random.below(17) - 8);

export const setCharacter: Mutator = (bytes, random) =>
  changedByte(bytes, random, () => 0x20 + random.below(0x5f));
