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

/** Gives new bytes, or undefined where it has nothing to work with. */
type Mutation = (bytes: Uint8Array, random: Dice, help: ByteHelp) => Uint8Array | undefined;

export const LONGEST_MUTANT = 64 * 1024;
const NOTHING = new Uint8Array();
const EDGES = [0, 1, -1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 2 ** 31 - 1, 2 ** 31];

const pick = <T>(items: readonly T[], random: Dice) =>
  items.length > 0 ? items[random.below(items.length)] : undefined;

/** Below `limit`, and mostly small: formats keep what matters in their first bytes. */
const early = (limit: number, random: Dice) =>
  random.below(Math.max(1, Math.min(limit, pick([4, 8, 32, 256, limit], random) ?? limit)));

function replaced(bytes: Uint8Array, at: number, length: number, by: ArrayLike<number>): Uint8Array {
  const tail = bytes.subarray(at + length);
  const result = new Uint8Array(at + by.length + tail.length);
  result.set(bytes.subarray(0, at));
  result.set(by, at);
  result.set(tail, at + by.length);
  return result;
}

/** Writes over the input or into it, and so may lengthen it. */
function placed(
  bytes: Uint8Array,
  piece: ArrayLike<number> | undefined,
  random: Dice,
): Uint8Array | undefined {
  if (!piece) return undefined;
  const at = random.below(4) === 0 ? 0 : early(bytes.length + 1, random);
  return replaced(bytes, at, random.below(4) === 0 ? 0 : piece.length, piece);
}

function changedByte(bytes: Uint8Array, random: Dice, change: (byte: number) => number): Uint8Array {
  const at = early(bytes.length + 1, random);
  return replaced(bytes, at, 1, [change(bytes[at] ?? 0)]);
}

function encoded(value: number, random: Dice): Uint8Array {
  const whole = BigInt.asIntN(64, BigInt(Number.isFinite(value) ? Math.trunc(value) : 0));
  const widths = [1, 2, 4, 8].filter((width) => width === 8 || Math.abs(value) < 256 ** width);
  const width = (random.below(2) ? widths[0] : pick(widths, random)) ?? 8;
  const bytes = Uint8Array.from({ length: width }, (_, index) =>
    Number((whole >> BigInt(8 * index)) & 0xffn),
  );
  return random.below(2) ? bytes : bytes.reverse();
}

function piece(bytes: Uint8Array, random: Dice): Uint8Array {
  const start = early(bytes.length, random);
  return bytes.subarray(start, start + 1 + early(bytes.length - start, random));
}

const setByte: Mutation = (bytes, random) => changedByte(bytes, random, () => random.below(256));
const putToken: Mutation = (bytes, random, { tokens }) => placed(bytes, pick(tokens, random), random);
const putNumber: Mutation = (bytes, random, { numbers }) => {
  const value = pick(numbers, random);
  return value === undefined ? undefined : placed(bytes, encoded(value, random), random);
};

/** Where the input holds one side of a comparison, gives it the other. */
const satisfy: Mutation = (bytes, random, { comparisons }) => {
  const pair = pick(comparisons, random);
  if (!pair) return undefined;
  const haystack = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const [first, second] = random.below(2) ? pair : [pair[1], pair[0]];
  for (const [seen, wanted] of [
    [first, second],
    [second, first],
  ] as const) {
    const later = haystack.indexOf(seen, random.below(2) * early(bytes.length, random));
    const at = later < 0 ? haystack.indexOf(seen) : later;
    if (at >= 0) return replaced(bytes, at, seen.length, wanted);
  }
  return placed(bytes, first, random);
};

/** One that stands several times is chosen that much more often. */
const MUTATIONS: Mutation[] = [
  ...[setByte, putToken, putNumber, satisfy].flatMap((mutation) => [mutation, mutation, mutation, mutation]),
  (bytes, random) => changedByte(bytes, random, (byte) => byte ^ (1 << random.below(8))),
  (bytes, random) => changedByte(bytes, random, (byte) => byte + random.below(17) - 8),
  (bytes, random) => changedByte(bytes, random, () => 0x20 + random.below(0x5f)),
  (bytes, random) => placed(bytes, encoded(pick([...EDGES, bytes.length], random) ?? 0, random), random),
  (bytes, random) => placed(bytes, new Uint8Array(1 + early(1024, random)).fill(random.below(256)), random),
  (bytes, random) => replaced(bytes, early(bytes.length + 1, random), 0, [random.below(256)]),
  (bytes, random) => replaced(bytes, bytes.length, 0, new Uint8Array(1 + early(256, random))),
  (bytes, random) => replaced(bytes, early(bytes.length, random), 1 + early(bytes.length, random), NOTHING),
  (bytes, random) => replaced(bytes, random.below(bytes.length + 1), bytes.length, NOTHING),
  (bytes, random) => placed(bytes, piece(bytes, random), random),
  (_, random, { tokens }) => {
    const token = pick(tokens, random);
    return token && Uint8Array.from(token);
  },
  (bytes, random, { others }) => placed(bytes, piece(pick(others, random) ?? bytes, random), random),
  (bytes, random, { others }) => {
    const at = random.below(bytes.length + 1);
    const other = pick(others, random);
    return other && replaced(bytes, at, bytes.length, other.subarray(random.below(2) * at));
  },
];

/** Never changes `bytes`. Mostly one change, so that what made the input worth keeping survives. */
export function mutateBytes(bytes: Uint8Array, random: Dice, help: ByteHelp): Uint8Array {
  let mutant = bytes;
  for (let left = random.below(4) === 0 ? 2 + random.below(3) : 1; left > 0; left--) {
    const next = pick(MUTATIONS, random)?.(mutant, random, help) ?? setByte(mutant, random, help) ?? mutant;
    mutant = next.length > LONGEST_MUTANT ? next.slice(0, LONGEST_MUTANT) : next;
  }
  return mutant;
}
