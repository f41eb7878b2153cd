import type { Range } from './functions.js';
import type { Block } from './code/blocks.js';

/** What is kept of a decoded block. */
export interface Outline {
  address: number;
  /** The blocks of the same function that may follow it. */
  next: number[];
  /** Where it calls or jumps to outside its function. */
  calls: number[];
  /** The address of each. */
  instructions: number[];
}

/** A function that could not be decoded is one block, since only its entry gets a breakpoint. */
export function outlinesOf(blocks: Block[], { start, end }: Range): Outline[] {
  if (blocks.length === 0) return [{ address: start, next: [], calls: [], instructions: [start] }];
  return blocks.map(({ address, next, instructions }) => {
    const calls: number[] = [];
    for (const { target } of instructions)
      if (target !== undefined && (target < start || target >= end)) calls.push(target);
    return { address, next, calls, instructions: instructions.map((instruction) => instruction.address) };
  });
}
