// The edits that mutators are made of.
import type { Dice } from './mutator.js';

export const pickOne = <T>(items: readonly T[], random: Dice) =>
  items.length > 0 ? items[random.below(items.length)] : undefined;

/** Below `limit`, and mostly small: formats keep what matters in their first bytes. */
export const early = (limit: number, random: Dice) =>
  random.below(Math.max(1, Math.min(limit, pickOne([4, 8, 32, 256, limit], random) ?? limit)));

export function replaced(bytes: Uint8Array, at: number, length: number, by: ArrayLike<number>): Uint8Array {
  const tail = bytes.subarray(at + length);
  const result = new Uint8Array(at + by.length + tail.length);
  result.set(bytes.subarray(0, at));
  result.set(by, at);
  result.set(tail, at + by.length);
  return result;
}

/** Writes over the input or into it, and so may lengthen it. */
export function placed(
  bytes: Uint8Array,
  piece: ArrayLike<number> | undefined,
  random: Dice,
): Uint8Array | undefined {
  if (!piece) return undefined;
  const at = random.below(4) === 0 ? 0 : early(bytes.length + 1, random);
  return replaced(bytes, at, random.below(4) === 0 ? 0 : piece.length, piece);
}

export function changedByte(bytes: Uint8Array, random: Dice, change: (byte: number) => number): Uint8Array {
  const at = early(bytes.length + 1, random);
  return replaced(bytes, at, 1, [change(bytes[at] ?? 0)]);
}

export function encoded(value: number, random: Dice): Uint8Array {
  const whole = BigInt.asIntN(64, BigInt(Number.isFinite(value) ? Math.trunc(value) : 0));
  const widths = [1, 2, 4, 8].filter((width) => width === 8 || Math.abs(value) < 256 ** width);
  const width = (random.below(2) ? widths[0] : pickOne(widths, random)) ?? 8;
  const bytes = Uint8Array.from({ length: width }, (_, index) =>
    Number((whole >> BigInt(8 * index)) & 0xffn),
  );
  return random.below(2) ? bytes : bytes.reverse();
}

export function piece(bytes: Uint8Array, random: Dice): Uint8Array {
  const start = early(bytes.length, random);
  return bytes.subarray(start, start + 1 + early(bytes.length - start, random));
}
