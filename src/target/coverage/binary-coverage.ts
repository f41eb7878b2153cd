import type { Surface } from '../../program/program.js';
import type { Binary } from './binary.js';
import { decodeFunction, type Block, type DecodedFunction } from './code/blocks.js';
import { constantsOf, type Constants } from './code/constants.js';
import type { Range } from './functions.js';
import { outlinesOf, type Outline } from './outline.js';

/** A binary with no more code than this is decoded whole at the start, in about the time that a child needs to start. */
const SMALL_TEXT = 16 * 1024;
/** Decoding holds up the supervisor, so a longer function keeps only its entry. */
export const LONGEST_FUNCTION = 256 * 1024;

/** The entry whose call reached a block. */
export interface Visitor {
  name: string;
  surface: Surface;
}

/** Which blocks of one binary are armed. A large binary starts with its functions' entries and grows from there. */
export class BinaryCoverage {
  /** Each block that a child has reached, and who was first. */
  readonly reached = new Map<number, Visitor | undefined>();
  /** Is told of every hit, also of one that is not the first. */
  onHit: ((address: number, visitor: Visitor | undefined) => void) | undefined;
  /** Its blocks are armed only once their function has been reached. */
  readonly isLazy: boolean;
  private readonly armed = new Set<number>();
  private readonly blocks = new Map<number, Outline>();
  private readonly constants = new Map<number, Constants>();
  /** The blocks of each decoded function. */
  private readonly decoded = new Map<number, Outline[]>();
  /** The functions whose blocks have been armed. */
  private readonly entered = new Set<number>();
  /** Functions that something reads as data. */
  private readonly untouchable = new Set<number>();

  /** `order` gives false when it cannot take another block. */
  constructor(
    readonly path: string,
    readonly binary: Binary,
    private readonly order: (address: number, action: 'arm' | 'disarm') => boolean,
  ) {
    const { text, functions } = binary;
    for (const start of functions.starts) this.arm(start);
    this.isLazy = text.end - text.start > SMALL_TEXT;
    if (!this.isLazy) for (const start of functions.starts) this.enter(start);
  }

  /** False unless this is the first hit of an armed block. */
  reach(address: number, visitor: Visitor | undefined): boolean {
    this.onHit?.(address, visitor);
    if (!this.disarm(address) || this.reached.has(address)) return false;
    this.reached.set(address, visitor);
    return true;
  }

  /** Has a block that was reached report one more hit. False if there was nothing to do. */
  armAgain(address: number): boolean {
    if (!this.reached.has(address) || this.armed.has(address)) return false;
    this.arm(address);
    return true;
  }

  isArmed(address: number): boolean {
    return this.armed.has(address);
  }

  isEntered(address: number): boolean {
    return this.entered.has(this.binary.functions.around(address)?.start ?? -1);
  }

  isDecoded(start: number): boolean {
    return this.decoded.has(start);
  }

  /** Without those that got no breakpoints because something reads them. */
  measuredFunctions(): Range[] {
    const { functions } = this.binary;
    return functions.starts.flatMap((start) =>
      this.untouchable.has(start) ? [] : (functions.around(start) ?? []),
    );
  }

  /** The blocks of a function, which is decoded if need be. Nothing is armed. */
  outlines(range: Range): Outline[] {
    return this.decoded.get(range.start) ?? this.keep(range, this.decode(range).blocks);
  }

  /** Undefined until its function has been decoded. */
  blockAt(address: number): Outline | undefined {
    return this.blocks.get(address);
  }

  constantsAt(address: number): Constants | undefined {
    return this.constants.get(address);
  }

  /** Arms the blocks of the function that starts here, and gives the number of bytes that this took decoding. */
  enter(start: number): number {
    const range = this.binary.functions.around(start);
    if (!range || this.entered.has(start)) return 0;
    this.entered.add(start);
    if (range.end - start > LONGEST_FUNCTION) return 0;
    const { blocks, reads } = this.decode(range);
    for (const address of reads) this.leaveAlone(this.binary.functions.around(address));
    if (this.untouchable.has(start)) return range.end - start;

    for (const [address, own] of constantsOf(this.binary, blocks)) this.constants.set(address, own);
    for (const { address } of this.keep(range, blocks)) if (address !== start) this.arm(address);
    return range.end - start;
  }

  /** The constants of a block, and of the unreached blocks that follow it. */
  constantsAround(address: number): Constants[] {
    const frontier = this.blocks.get(address)?.next.filter((next) => this.armed.has(next)) ?? [];
    return [address, ...frontier].flatMap((block) => this.constants.get(block) ?? []);
  }

  private decode(range: Range): DecodedFunction {
    const isTooLong = range.end - range.start > LONGEST_FUNCTION;
    return isTooLong ? { blocks: [], reads: [] } : decodeFunction(this.binary, range);
  }

  private keep(range: Range, blocks: Block[]): Outline[] {
    const outlines = outlinesOf(blocks, range);
    this.decoded.set(range.start, outlines);
    for (const outline of outlines) this.blocks.set(outline.address, outline);
    return outlines;
  }

  private disarm(address: number): boolean {
    return this.armed.delete(address) && this.order(address, 'disarm');
  }

  private arm(address: number): void {
    if (this.order(address, 'arm')) this.armed.add(address);
  }

  private leaveAlone(range: Range | undefined): void {
    if (!range) return;
    this.untouchable.add(range.start);
    for (const { address } of this.decoded.get(range.start) ?? [{ address: range.start }]) {
      this.disarm(address);
      this.reached.delete(address);
    }
  }
}
