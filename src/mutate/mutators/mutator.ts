import type { Mutant } from './mutant.js';

export interface Dice {
  /** A whole number from 0 to `limit - 1`. */
  below(limit: number): number;
}

export interface ByteHelp {
  tokens: readonly Uint8Array[];
  numbers: readonly number[];
  /** The operands of comparisons that the addon made. */
  comparisons: readonly (readonly [Uint8Array, Uint8Array])[];
  /** Inputs to splice with. */
  others: readonly Uint8Array[];
}

/**
 * Edits the mutant in place, or gives false where it has nothing to work with. It runs in the child, and the
 * supervisor runs it again to rebuild a crash. So it depends on nothing but its arguments.
 */
export type Mutator = (mutant: Mutant, random: Dice, help: ByteHelp) => boolean | void;
