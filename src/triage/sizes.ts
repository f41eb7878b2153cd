// The numbers in a program that may set how much work it asks for.
import type { Program } from '../program/program.js';
import { bytesIn, isContent, textIn, withContent } from '../program/text.js';
import { byteLength, numberValue, type Value } from '../program/value.js';
import { contentsOf, rewriteSteps } from '../program/walk.js';

const MOST_NUMBERS_IN_TEXT = 8;
/** Up to here `lowerSizes` finds the very least. */
const FINE = 64;
const MOST_BYTES = 1 << 16;
const MOST_SLOW_RUNS = 40;

type IsStuck = (program: Program) => Promise<boolean>;

interface Size {
  amount: number;
  /** The value with another amount. */
  resized(amount: number): Value;
}

function ownSize(value: Value): Size | undefined {
  switch (value.kind) {
    case 'number': {
      const amount = Number(value.value);
      // A step or a tolerance asks for more work the smaller it is.
      return amount > 0 && amount < 1
        ? { amount: Math.min(1 / amount, Number.MAX_VALUE), resized: (inverse) => numberValue(1 / inverse) }
        : { amount, resized: numberValue };
    }
    case 'bigint':
      return {
        amount: Number(value.value),
        resized: (amount) => ({ ...value, value: String(BigInt(amount)) }),
      };
    case 'bytes':
      return { amount: value.length, resized: (length) => ({ ...value, length }) };
    case 'string':
      return value.repeat === undefined
        ? {
            amount: value.value.length,
            resized: (length) => ({ ...value, value: value.value.slice(0, length) }),
          }
        : { amount: value.repeat, resized: (repeat) => ({ ...value, repeat }) };
    default:
      return undefined;
  }
}

/** Such as the cost in a salt. Each keeps its width, which a format may fix. */
function sizesInText(value: Value): Size[] {
  if (!isContent(value)) return [];
  const bytes = bytesIn(value);
  const text = (bytes && textIn(bytes)) ?? '';
  return [...text.matchAll(/\d+/g)]
    .sort((one, other) => Number(other[0]) - Number(one[0]))
    .slice(0, MOST_NUMBERS_IN_TEXT)
    .sort((one, other) => one.index - other.index)
    .map(({ 0: digits, index }) => ({
      amount: Number(digits),
      resized(amount) {
        const written = BigInt(amount).toString().padStart(digits.length, '0');
        return withContent(value, text.slice(0, index) + written + text.slice(index + digits.length));
      },
    }));
}

const withValue = (program: Program, old: Value, fresh: Value): Program => ({
  ...program,
  steps: rewriteSteps(program.steps, { value: (value) => (value === old ? fresh : value) }),
});

function sizesOf(program: Program): { amount: number; resized(amount: number): Program }[] {
  return contentsOf(program.steps).values.flatMap((value) =>
    [...sizesInText(value), ownSize(value)]
      .filter((size) => size !== undefined)
      .map((size) => ({
        amount: size.amount,
        resized: (amount: number) => withValue(program, value, size.resized(amount)),
      })),
  );
}

/** Equal values may be one object, and they must change apart. */
const unshared = (program: Program) => JSON.parse(JSON.stringify(program)) as Program;

/** Lowers each size to about the least at which the program is still not quick. Work that grows with it is then small. */
export async function lowerSizes(start: Program, isStuck: IsStuck, above = 1): Promise<Program> {
  let program = unshared(start);
  for (let position = 0, size; (size = sizesOf(program)[position]); position++) {
    const { amount } = size;
    if (amount >= 0 && amount <= above) continue;
    let high = amount;
    // C takes a negative or endless number for a huge one.
    for (const equivalent of [1, amount >>> 0, 2 ** 31 - 1]) {
      const isPlainer = equivalent >= 1 && (equivalent < high || !(high >= 0));
      if (isPlainer && (await isStuck(size.resized(equivalent)))) high = equivalent;
    }
    for (let low = 1; Number.isFinite(high) && high - low > Math.max(1, high > FINE ? high / 3 : 0);) {
      const middle = Math.max(low + 1, Math.floor(Math.sqrt(low) * Math.sqrt(high)));
      if (await isStuck(size.resized(middle))) high = middle;
      else low = middle;
    }
    if (!Object.is(high, amount)) program = size.resized(high);
  }
  return program;
}

/** A number up to `high` that is stuck while the one below it is not. 0 is taken to be quick. */
async function edgeBelow(high: number, isStuck: (amount: number) => Promise<boolean>): Promise<number> {
  if (high <= 1 || !(await isStuck(high - 1))) return high;
  high--;
  for (let low = 0; high - low > 1;) {
    const middle = Math.floor((low + high) / 2);
    if (await isStuck(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The bytes of a value, and the value with other bytes of that length. */
function bytesOf(value: Value): { bytes: Buffer; changed(bytes: Buffer): Value } | undefined {
  if (value.kind === 'bytes') {
    if (byteLength(value) > MOST_BYTES) return undefined;
    const bytes = Buffer.alloc(byteLength(value), value.fill || '00', 'hex');
    return { bytes, changed: (other) => ({ ...value, fill: other.toString('hex') }) };
  }
  const bytes = isContent(value) && bytesIn(value);
  return bytes ? { bytes, changed: (other) => withContent(value, other) } : undefined;
}

/** Clears the bytes that do not matter, and lowers the rest, as fields of any width and in either byte order. */
async function lowerBytes(start: Buffer, isStuck: (bytes: Buffer) => Promise<boolean>): Promise<Buffer> {
  let bytes = start;
  const adopt = async (other: Buffer) => (await isStuck(other)) && !!(bytes = other);
  const withByte = (at: number, byte: number, base = bytes) => Buffer.from(base).fill(byte, at, at + 1);
  const needed: number[] = [];
  async function clear(from: number, to: number): Promise<void> {
    if (!bytes.subarray(from, to).some(Boolean) || (await adopt(Buffer.from(bytes).fill(0, from, to))))
      return;
    if (to - from === 1) return void needed.push(from);
    await clear(from, (from + to) >> 1);
    await clear((from + to) >> 1, to);
  }
  await clear(0, bytes.length);

  for (const first of needed) {
    for (let at: number | undefined = first; at !== undefined;) {
      const place: number = at;
      bytes = withByte(place, await edgeBelow(bytes[place]!, (byte) => isStuck(withByte(place, byte))));
      at = undefined;
      // Below 0x0100 comes 0x00ff.
      for (const lower of bytes[place] === 1 ? [place - 1, place + 1] : [])
        if (
          at === undefined &&
          bytes[lower] === 0 &&
          (await adopt(withByte(lower, 0xff, withByte(place, 0))))
        )
          at = lower;
    }
  }
  return bytes;
}

/**
 * The program at the very edge of being quick, in every number and byte. A cost may be a few bits of either, and
 * each step of it may double the work. It takes many runs, so it is for what would otherwise be called a hang.
 */
export async function lowerToEdge(start: Program, isStuck: IsStuck): Promise<Program> {
  let program = unshared(start);
  let slowRuns = 0;
  const isStillStuck: IsStuck = async (other) =>
    slowRuns < MOST_SLOW_RUNS && (await isStuck(other)) && ++slowRuns > 0;
  for (let position = 0, value; (value = contentsOf(program.steps).values[position]); position++) {
    const [base, old] = [program, value];
    const [content, size] = [bytesOf(old), ownSize(old)];
    const tried = (fresh: Value) => isStillStuck(withValue(base, old, fresh));
    if (content) {
      const bytes = await lowerBytes(content.bytes, (other) => tried(content.changed(other)));
      if (!bytes.equals(content.bytes)) program = withValue(base, old, content.changed(bytes));
    } else if (size && Number.isSafeInteger(size.amount) && size.amount > FINE) {
      const amount = await edgeBelow(size.amount, (other) => tried(size.resized(other)));
      program = withValue(base, old, size.resized(amount));
    }
  }
  return program;
}
