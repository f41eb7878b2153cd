// Counts the blocks of each binary, reached or not. Decoding is slow, so its amount is fixed in bytes.
import { LONGEST_FUNCTION, type BinaryCoverage } from './binary-coverage.js';
import type { Range } from './functions.js';
import type { Outline } from './outline.js';

/** For all binaries together. A megabyte takes about two thirds of a second. */
const COUNTED_BYTES = 3 * 2 ** 20;
/** Shared by the binaries that do not fit. */
const SAMPLED_BYTES = 512 * 2 ** 10;

export interface Census {
  covered: BinaryCoverage;
  total: number;
  /** Every block. Absent where the total is an estimate. */
  blocks?: Outline[];
  /** The bytes of code that lie in known functions. The rest can have no breakpoints. */
  measuredBytes: number;
}

const lengthOf = ({ start, end }: Range) => end - start;
const bytesOf = (ranges: Range[]) => ranges.reduce((sum, range) => sum + lengthOf(range), 0);

/** Evenly spread, and no more than `mostBytes` unless the first alone is. */
function sampleOf(ranges: Range[], mostBytes: number): Range[] {
  for (let stride = Math.max(1, Math.ceil(bytesOf(ranges) / mostBytes)); ; stride += Math.ceil(stride / 8)) {
    const sample = ranges.filter((_, index) => index % stride === 0);
    if (sample.length <= 1 || bytesOf(sample) <= mostBytes) return sample;
  }
}

/** The smallest binaries are counted first. The result is in the order given. */
export function takeCensus(binaries: BinaryCoverage[], countedBytes = COUNTED_BYTES): Census[] {
  const parts = binaries.map((covered) => {
    const all = covered.measuredFunctions();
    const isFree = (range: Range) => covered.isDecoded(range.start) || lengthOf(range) > LONGEST_FUNCTION;
    const undecoded = all.filter((range) => !isFree(range));
    return { covered, all, free: all.filter(isFree), undecoded, cost: bytesOf(undecoded) };
  });
  let spent = 0;
  const tooLarge = parts
    .toSorted((one, other) => one.cost - other.cost)
    .filter(({ cost }) => (spent += cost) > countedBytes);

  return parts.map((part) => {
    const { covered, all, free, undecoded, cost } = part;
    const blocksOf = (ranges: Range[]) => ranges.flatMap((range) => covered.outlines(range));
    const measuredBytes = bytesOf(all);
    if (!tooLarge.includes(part)) {
      const blocks = blocksOf(all);
      return { covered, total: blocks.length, blocks, measuredBytes };
    }
    const sample = sampleOf(undecoded, SAMPLED_BYTES / tooLarge.length);
    const estimate = Math.round((cost * blocksOf(sample).length) / bytesOf(sample));
    return { covered, total: blocksOf(free).length + Math.max(estimate, undecoded.length), measuredBytes };
  });
}
