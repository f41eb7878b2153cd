// The edits that mutators are made of.
import type { Mutant } from './mutant.js';
import type { Dice } from './mutator.js';

const REACHES = [4, 8, 32, 256, Infinity];
const ENCODINGS = [1, 2, 4, 8].map((width) => new Uint8Array(width));

export const pickOne = <T>(items: readonly T[], random: Dice) =>
  items.length > 0 ? items[random.below(items.length)] : undefined;

/** Below `limit`, and mostly small: formats keep what matters in their first bytes. */
export const early = (limit: number, random: Dice) =>
  random.below(Math.max(1, Math.min(limit, REACHES[random.below(REACHES.length)]!)));

/** From 0 to the mutant's length. */
export const someIndex = ({ length, favoursStart }: Mutant, random: Dice): number =>
  favoursStart ? early(length + 1, random) : random.below(length + 1);

export const somePlace = (mutant: Mutant, random: Dice): number =>
  mutant.favoursStart && random.below(4) === 0 ? 0 : someIndex(mutant, random);

/** Writes over the input or into it, and so may lengthen it. */
export function place(mutant: Mutant, piece: Uint8Array | undefined, random: Dice): boolean {
  if (piece) mutant.replace(somePlace(mutant, random), random.below(4) === 0 ? 0 : piece.length, piece);
  return piece !== undefined;
}

/** The index of a byte to change. That may be a zero that has just been appended. */
export function someByte(mutant: Mutant, random: Dice): number {
  const at = someIndex(mutant, random);
  if (at === mutant.length) mutant.fill(at, 0, 1, 0);
  return Math.min(at, mutant.length - 1);
}

/** The bytes hold only until the next call. */
export function encoded(value: number, random: Dice): Uint8Array {
  const whole = Number.isFinite(value) ? Math.trunc(value) : 0;
  const size = Math.abs(value);
  const least = size < 2 ** 8 ? 0 : size < 2 ** 16 ? 1 : size < 2 ** 32 ? 2 : 3;
  const bytes = ENCODINGS[random.below(2) ? least : least + random.below(4 - least)]!;
  const isLittleEndian = random.below(2) === 1;
  for (let at = 0; at < bytes.length; at++) {
    const word = at < 4 ? whole : Math.floor(whole / 2 ** 32);
    bytes[isLittleEndian ? at : bytes.length - 1 - at] = word >> (8 * (at & 3));
  }
  return bytes;
}

export function piece(bytes: Uint8Array, random: Dice): Uint8Array {
  const start = early(bytes.length, random);
  return bytes.subarray(start, start + 1 + early(bytes.length - start, random));
}
