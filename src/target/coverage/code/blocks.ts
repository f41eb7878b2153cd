import type { Binary } from '../binary.js';
import type { Range } from '../functions.js';
import { PROCESSORS } from '../processors.js';
import type { Instruction } from './instructions.js';

export interface Block {
  address: number;
  instructions: Instruction[];
  /** The blocks of the same function that may follow it. */
  next: number[];
}

export interface DecodedFunction {
  /** By address. Empty if the function is not plainly a compiler's work. */
  blocks: Block[];
  /** Places in the text that it treats as data. */
  reads: number[];
}

/** How far after taking an address we look for a read through it. */
const READ_DISTANCE = 16;

/**
 * Finds the blocks that can be reached from the function's entry. A decoding from its first byte to its last
 * must agree with every branch; data among the instructions, or instructions that overlap, break that.
 */
export function decodeFunction(binary: Binary, range: Range): DecodedFunction {
  const { decode, switchCases } = PROCESSORS[binary.processor];
  const instructions = decode(binary.code(range), range.start);
  if (!instructions) return { blocks: [], reads: [] };
  const inside = (address: number) => range.start <= address && address < range.end;
  // Most of a large binary's first seconds go to this function, so it keeps to arrays and plain loops.
  const indices = new Int32Array(range.end - range.start).fill(-1);
  instructions.forEach(({ address }, index) => (indices[address - range.start] = index));
  const indexOf = (address: number) => (inside(address) ? indices[address - range.start]! : -1);
  const reads = readsOfText(binary, instructions);
  const isOdd = ({ flow, target }: Instruction) =>
    target !== undefined &&
    inside(target) &&
    // A call into the function's middle is how assembly takes the address of the data that follows.
    (indexOf(target) < 0 || (flow === 'call' && target !== range.start));
  if (instructions.some(isOdd) || reads.some(inside)) return { blocks: [], reads };

  const cases = instructions.some(({ flow }) => flow === 'computed')
    ? switchCases(instructions, binary).filter((address) => indexOf(address) >= 0)
    : [];
  const successors = ({ flow, target = -1, end }: Instruction) =>
    (flow === 'branch'
      ? [end, target]
      : flow === 'jump'
        ? [target]
        : flow === 'computed'
          ? cases
          : []
    ).filter(inside);
  const goesOn = ({ flow }: Instruction) => flow === 'next' || flow === 'call';
  const isLeader = new Uint8Array(instructions.length);
  for (const instruction of instructions)
    if (!goesOn(instruction)) for (const next of successors(instruction)) isLeader[indexOf(next)] = 1;

  const blocks: Block[] = [];
  const reached = new Set([range.start]);
  for (const address of reached) {
    const first = indexOf(address);
    let last = first;
    while (last + 1 < instructions.length && goesOn(instructions[last]!) && !isLeader[last + 1]) last++;
    const end = instructions[last]!;
    const next = goesOn(end) ? [end.end].filter(inside) : successors(end);
    blocks.push({ address, instructions: instructions.slice(first, last + 1), next });
    for (const one of next) reached.add(one);
  }
  return { blocks: blocks.sort((left, right) => left.address - right.address), reads };
}

/** Taking a function's address is ordinary. Reading through it, or pointing into its middle, is not. */
function readsOfText({ text, functions }: Binary, instructions: Instruction[]): number[] {
  const reads: number[] = [];
  instructions.forEach(({ name, operands }, index) => {
    for (const operand of operands) {
      if (operand.kind !== 'static' || operand.address < text.start || operand.address >= text.end) continue;
      const isEntry = functions.around(operand.address)?.start === operand.address;
      const later = instructions.slice(index + 1, index + READ_DISTANCE);
      if (name !== 'Lea' || !isEntry || readsThrough(operands[0], later)) reads.push(operand.address);
    }
  });
  return reads;
}

function readsThrough(pointer: Instruction['operands'][number] | undefined, later: Instruction[]): boolean {
  if (pointer?.kind !== 'register') return false;
  for (const { name, flow, operands } of later) {
    if (name === 'Nop') continue;
    if (name !== 'Lea' && operands.some((used) => used.kind === 'memory' && used.base === pointer.register))
      return true;
    const [written] = operands;
    if (flow !== 'next' || (written?.kind === 'register' && written.register === pointer.register)) break;
  }
  return false;
}
