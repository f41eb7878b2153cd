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
 * Gives new bytes, or undefined where it has nothing to work with. It runs in the child, and the supervisor runs it
 * again to rebuild a crash. So it never changes `bytes`, and depends on nothing but its arguments.
 */
export type Mutator = (bytes: Uint8Array, random: Dice, help: ByteHelp) => Uint8Array | undefined;
