import type { Block } from './blocks.js';
import type { Instruction, Operand } from './instructions.js';

/** A comparison of something with a constant. */
export interface Compare {
  /** Unsigned, of `size` bytes. */
  value: bigint;
  size: number;
  /** Where the other side was loaded from. */
  place?: { base: number; offset: number };
}

/** What is known of a register's content. */
type Content =
  | { kind: 'constant'; value: bigint }
  | (Operand & { kind: 'memory' })
  /** Something less `by`, as a switch or a range check makes it. */
  | { kind: 'lowered'; by: bigint };

const MOVES = new Set(['Mov', 'Movzx', 'Movsx', 'Movsxd']);
/** Inlined memcmp joins its pieces with xor. */
const COMPARES = new Set(['Cmp', 'Xor']);

/**
 * The comparisons of each block that has some. Registers are followed in the order of addresses, not of execution: a wrong
 * guess costs only a useless constant.
 */
export function comparesOf(blocks: Block[]): Map<number, Compare[]> {
  let registers: (Content | undefined)[] = [];
  const contentOf = (operand: Operand | undefined): Content | undefined => {
    if (operand?.kind === 'immediate') return { kind: 'constant', value: operand.value };
    if (operand?.kind === 'memory') return operand;
    return operand?.kind === 'register' ? registers[operand.register] : undefined;
  };

  const result = ({ name, operands }: Instruction): Content | undefined => {
    const source = operands[1];
    if (MOVES.has(name)) return contentOf(source);
    if (name === 'Lea' && source?.kind === 'memory' && source.offset < 0)
      return { kind: 'lowered', by: BigInt(-source.offset) };
    if (source?.kind !== 'immediate') return undefined;
    if (name !== 'Sub' && name !== 'Add') return undefined;
    const amount = BigInt.asIntN(32, source.value);
    if (name === 'Sub') return { kind: 'lowered', by: amount };
    return amount < 0n ? { kind: 'lowered', by: -amount } : undefined;
  };

  const compares = new Map<number, Compare[]>();
  for (const { address, instructions } of blocks)
    for (const instruction of instructions) {
      const { name, flow, operands } = instruction;
      const first = operands[0];
      if (COMPARES.has(name) && first && first.kind !== 'immediate') {
        const found = compared(contentOf(first), contentOf(operands[1]), first.size);
        if (found.length > 0) compares.set(address, compares.get(address)?.concat(found) ?? found);
      }
      if (first?.kind === 'register' && name !== 'Cmp' && name !== 'Test')
        registers[first.register] = result(instruction);
      if (flow === 'call') registers = [];
    }
  return compares;
}

function compared(left: Content | undefined, right: Content | undefined, size: number): Compare[] {
  const [constant, other] = right?.kind === 'constant' ? [right, left] : [left, right];
  if (constant?.kind !== 'constant' || size > 8) return [];
  const cut = (value: bigint, bytes = size) => ({ value: BigInt.asUintN(bytes * 8, value), size: bytes });
  if (other?.kind === 'lowered') return [cut(other.by), cut(other.by + constant.value)];
  if (other?.kind !== 'memory') return [cut(constant.value)];
  return [{ ...cut(constant.value, Math.min(size, other.size)), place: other }];
}
