import type { Binary } from './binary.js';
import { decodeFunction } from './x64/blocks.js';
import { constantsOf, type Constants } from './x64/constants.js';
import type { Range } from './functions.js';

/** A binary with no more code than this is decoded whole at the start, in about the time that a child needs to start. */
const SMALL_TEXT = 16 * 1024;
/** Decoding holds up the supervisor, so a longer function keeps only its entry. */
const LONGEST_FUNCTION = 256 * 1024;

interface Known {
  constants?: Constants;
  next: number[];
}

/** Which blocks of one binary are armed. A large binary starts with its functions' entries and grows from there. */
export class BinaryCoverage {
  private readonly armed = new Set<number>();
  private readonly blocks = new Map<number, Known>();
  /** The blocks of each decoded function. */
  private readonly decoded = new Map<number, number[]>();
  /** Functions that something reads as data. */
  private readonly untouchable = new Set<number>();

  /** `order` gives false when it cannot take another block. */
  constructor(
    private readonly binary: Binary,
    private readonly order: (address: number, action: 'arm' | 'disarm') => boolean,
  ) {
    const { text, functions } = binary;
    for (const start of functions.starts) this.arm(start);
    if (text.end - text.start <= SMALL_TEXT) for (const start of functions.starts) this.enter(start);
  }

  /** False unless this is the first hit of an armed block. */
  disarm(address: number): boolean {
    return this.armed.delete(address) && this.order(address, 'disarm');
  }

  isDecoded(address: number): boolean {
    return this.decoded.has(this.binary.functions.around(address)?.start ?? -1);
  }

  /** Arms the blocks of the function that starts here, and gives the number of bytes that this took decoding. */
  enter(start: number): number {
    const range = this.binary.functions.around(start);
    if (!range || this.decoded.has(start)) return 0;
    this.decoded.set(start, []);
    if (range.end - start > LONGEST_FUNCTION) return 0;
    const { blocks, reads } = decodeFunction(this.binary, range);
    for (const address of reads) this.leaveAlone(this.binary.functions.around(address));
    if (this.untouchable.has(start)) return range.end - start;

    const constants = constantsOf(this.binary, blocks);
    for (const { address, next } of blocks) {
      const own = constants.get(address);
      const isEmpty = !own?.numbers.length && !own?.strings.length;
      this.blocks.set(address, { constants: isEmpty ? undefined : own, next });
      if (address !== start) this.arm(address);
    }
    this.decoded.set(
      start,
      blocks.map(({ address }) => address),
    );
    return range.end - start;
  }

  /** The constants of a block, and of the unreached blocks that follow it. */
  constantsAround(address: number): Constants[] {
    const frontier = this.blocks.get(address)?.next.filter((next) => this.armed.has(next)) ?? [];
    return [address, ...frontier].flatMap((block) => this.blocks.get(block)?.constants ?? []);
  }

  private arm(address: number): void {
    if (this.order(address, 'arm')) this.armed.add(address);
  }

  private leaveAlone(range: Range | undefined): void {
    if (!range) return;
    this.untouchable.add(range.start);
    for (const address of [range.start, ...(this.decoded.get(range.start) ?? [])]) this.disarm(address);
  }
}
