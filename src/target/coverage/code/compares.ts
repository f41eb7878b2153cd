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
  | { kind: 'loaded'; base: number; offset: number; size: number }
  /** Something less `by`, as a switch or a range check makes it. */
  | { kind: 'lowered'; by: bigint };

const MOVES = new Set(['Mov', 'Movzx', 'Movsx', 'Movsxd']);
/** Inlined memcmp joins its pieces with xor. */
const COMPARES = new Set(['Cmp', 'Xor']);

/**
 * The comparisons of each block. Registers are followed in the order of addresses, not of execution: a wrong
 * guess costs only a useless constant.
 */
export function comparesOf(blocks: Block[]): Map<number, Compare[]> {
  const registers = new Map<number, Content>();
  const contentOf = (operand: Operand | undefined): Content | undefined => {
    if (operand?.kind === 'immediate') return { kind: 'constant', value: operand.value };
    if (operand?.kind === 'memory') return { ...operand, kind: 'loaded' };
    return operand?.kind === 'register' ? registers.get(operand.register) : undefined;
  };

  const result = ({ name, operands: [, source] }: Instruction): Content | undefined => {
    if (MOVES.has(name)) return contentOf(source);
    if (name === 'Lea' && source?.kind === 'memory' && source.offset < 0)
      return { kind: 'lowered', by: BigInt(-source.offset) };
    if (source?.kind !== 'immediate') return undefined;
    const amount = BigInt.asIntN(32, source.value);
    if (name === 'Sub') return { kind: 'lowered', by: amount };
    return name === 'Add' && amount < 0n ? { kind: 'lowered', by: -amount } : undefined;
  };

  const step = (instruction: Instruction): Compare[] => {
    const [first, second] = instruction.operands;
    const compares =
      COMPARES.has(instruction.name) && first && first.kind !== 'immediate'
        ? compared(contentOf(first), contentOf(second), first.size)
        : [];
    if (first?.kind === 'register' && instruction.name !== 'Cmp' && instruction.name !== 'Test') {
      const content = result(instruction);
      if (content) registers.set(first.register, content);
      else registers.delete(first.register);
    }
    if (instruction.flow === 'call') registers.clear();
    return compares;
  };

  return new Map(blocks.map(({ address, instructions }) => [address, instructions.flatMap(step)]));
}

function compared(left: Content | undefined, right: Content | undefined, size: number): Compare[] {
  const [constant, other] = right?.kind === 'constant' ? [right, left] : [left, right];
  if (constant?.kind !== 'constant' || size > 8) return [];
  const cut = (value: bigint, bytes = size) => ({ value: BigInt.asUintN(bytes * 8, value), size: bytes });
  if (other?.kind === 'lowered') return [cut(other.by), cut(other.by + constant.value)];
  if (other?.kind !== 'loaded') return [cut(constant.value)];
  return [{ ...cut(constant.value, Math.min(size, other.size)), place: other }];
}
