// The numbers in a program that may set how much work it asks for.
import type { Program } from '../program/program.js';
import { bytesIn, isContent, textIn, withContent } from '../program/text.js';
import { numberValue, type Value } from '../program/value.js';
import { contentsOf, rewriteSteps } from '../program/walk.js';

const MOST_NUMBERS_IN_TEXT = 8;

interface Size {
  amount: number;
  /** The value with another amount. */
  resized(amount: number): Value;
}

function ownSize(value: Value): Size | undefined {
  switch (value.kind) {
    case 'number':
      return { amount: Number(value.value), resized: numberValue };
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

function sizesOf(program: Program): { amount: number; resized(amount: number): Program }[] {
  return contentsOf(program.steps).values.flatMap((value) =>
    [...sizesInText(value), ownSize(value)]
      .filter((size) => size !== undefined)
      .map((size) => ({
        amount: size.amount,
        resized: (amount: number) => ({
          ...program,
          steps: rewriteSteps(program.steps, {
            value: (old) => (old === value ? size.resized(amount) : old),
          }),
        }),
      })),
  );
}

/** Lowers each size to about the least at which the program is still not quick. Work that grows with it is then small. */
export async function lowerSizes(
  start: Program,
  isStuck: (program: Program) => Promise<boolean>,
  above = 1,
): Promise<Program> {
  // Equal values may be one object, and they must change apart.
  let program = JSON.parse(JSON.stringify(start)) as Program;
  for (let position = 0, size; (size = sizesOf(program)[position]); position++) {
    const { amount } = size;
    if (amount >= 0 && amount <= above) continue;
    let high = amount;
    // C takes a negative or endless number for a huge one.
    for (const equivalent of [1, amount >>> 0, 2 ** 31 - 1]) {
      const isPlainer = equivalent >= 1 && (equivalent < high || !(high >= 0));
      if (isPlainer && (await isStuck(size.resized(equivalent)))) high = equivalent;
    }
    for (let low = 1; Number.isFinite(high) && high - low > Math.max(1, high > 64 ? high / 3 : 0);) {
      const middle = Math.max(low + 1, Math.floor(Math.sqrt(low * high)));
      if (await isStuck(size.resized(middle))) high = middle;
      else low = middle;
    }
    if (!Object.is(high, amount)) program = size.resized(high);
  }
  return program;
}
