// Mutators that change one byte.
import { someByte } from './edits.js';
import type { Mutator } from './mutator.js';

export const setByte: Mutator = (mutant, random) => {
  mutant.bytes[someByte(mutant, random)] = random.below(256);
};

export const flipBit: Mutator = (mutant, random) => {
  mutant.bytes[someByte(mutant, random)]! ^= 1 << random.below(8);
};

export const nudgeByte: Mutator = (mutant, random) => {
  mutant.bytes[someByte(mutant, random)]! += random.below(17) - 8;
};

export const setCharacter: Mutator = (mutant, random) => {
  mutant.bytes[someByte(mutant, random)] = 0x20 + random.below(0x5f);
};
