// Decodes the few arm64 instructions that tell coverage something: branches, addresses, constants and comparisons.
import type { Instruction, Operand } from '../code/instructions.js';

type Meaning = Pick<Instruction, 'name' | 'operands'> & Partial<Pick<Instruction, 'flow' | 'target'>>;

/** The number that stands for the zero register, or for the stack pointer. */
const ZERO = 31;

const field = (word: number, low: number, width: number) => (word >>> low) & ((1 << width) - 1);
const signed = (word: number, low: number, width: number) => (word << (32 - low - width)) >> (32 - width);
const matches = (word: number, mask: number, bits: number) => (word & mask) >>> 0 === bits;

const sizeOf = (word: number) => (word >>> 31 ? 8 : 4);
const registerAt = (word: number, low: number, size = sizeOf(word)): Operand => ({
  kind: 'register',
  register: field(word, low, 5),
  size,
});
const immediate = (value: bigint | number): Operand => ({
  kind: 'immediate',
  value: BigInt.asUintN(64, BigInt(value)),
});

function branchOf(word: number, at: number): Meaning | undefined {
  const to = (flow: Instruction['flow'], low?: number, width = 0): Meaning => ({
    name: 'Jmp',
    operands: [],
    flow,
    ...(low !== undefined && { target: at + 4 * signed(word, low, width) }),
  });
  if (matches(word, 0x7c000000, 0x14000000)) return to(word >>> 31 ? 'call' : 'jump', 0, 26);
  // b.cond, then cbz and cbnz, then tbz and tbnz.
  if (matches(word, 0xff000000, 0x54000000) || matches(word, 0x7e000000, 0x34000000))
    return to('branch', 5, 19);
  if (matches(word, 0x7e000000, 0x36000000)) return to('branch', 5, 14);
  // br, blr and ret, with or without a signed pointer.
  if (matches(word, 0xfe000000, 0xd6000000))
    return to((['computed', 'call'] as const)[field(word, 21, 3)] ?? 'stop');
  // brk and udf.
  return matches(word, 0xffe0001f, 0xd4200000) || word >>> 16 === 0 ? to('stop') : undefined;
}

/** An address or a constant takes several instructions, so `known` holds what earlier ones have put in registers. */
function dataOf(word: number, at: number, known: Map<number, bigint>): Meaning {
  const [written, base] = [field(word, 0, 5), field(word, 5, 5)];
  const [before, page] = [known.get(written), known.get(base)];
  const into = (name: string, source: Operand, size?: number): Meaning => ({
    name,
    operands: [registerAt(word, 0, size), source],
  });
  const fixed = (address: number, size: number): Operand => ({ kind: 'static', address, size });
  const isStore = matches(word, 0x0a400000, 0x08000000) && !matches(word, 0x3b000000, 0x18000000);
  // nop and the other hints.
  if (matches(word, 0xfffff01f, 0xd503201f) || isStore) return { name: 'Nop', operands: [] };
  known.delete(written);

  // adr and adrp.
  if (matches(word, 0x1f000000, 0x10000000)) {
    const offset = signed(word, 5, 19) * 4 + field(word, 29, 2);
    if (word >>> 31 === 0) return into('Lea', fixed(at + offset, 0), 8);
    known.set(written, BigInt(at - (at % 4096) + offset * 4096));
  }
  // A load of a literal from among the code.
  if (matches(word, 0x3b000000, 0x18000000)) return into('Mov', fixed(at + 4 * signed(word, 5, 19), 4));
  // movn, movz and movk.
  if (matches(word, 0x1f800000, 0x12800000)) {
    const shift = BigInt(16 * field(word, 21, 2));
    const part = BigInt(field(word, 5, 16)) << shift;
    const kept = (before ?? 0n) & ~(0xffffn << shift);
    const value = BigInt.asUintN(8 * sizeOf(word), [~part, part, part, kept | part][field(word, 29, 2)]!);
    known.set(written, value);
    return into('Mov', immediate(value));
  }
  // add, sub, cmn and cmp with a constant.
  if (matches(word, 0x1f800000, 0x11000000)) {
    const amount = field(word, 10, 12) << (12 * field(word, 22, 1));
    const subtracts = field(word, 30, 1) === 1;
    if (written === ZERO && field(word, 29, 1))
      return { name: 'Cmp', operands: [registerAt(word, 5), immediate(subtracts ? amount : -amount)] };
    if (page !== undefined && !subtracts) return into('Lea', fixed(Number(page) + amount, 0));
    return into(subtracts ? 'Sub' : 'Add', immediate(amount));
  }
  // cmp and ccmp of two registers.
  if (matches(word, 0x7f20001f, 0x6b00001f) || matches(word, 0x7fe00c10, 0x7a400000))
    return { name: 'Cmp', operands: [registerAt(word, 5), registerAt(word, 16)] };
  if (matches(word, 0x7fe0ffe0, 0x2a0003e0)) return into('Mov', registerAt(word, 16));
  // ldr with a scaled offset, and ldur.
  if (matches(word, 0x3fc00000, 0x39400000) || matches(word, 0x3fe00c00, 0x38400000)) {
    const size = 1 << field(word, 30, 2);
    const offset = field(word, 24, 1) ? field(word, 10, 12) * size : signed(word, 12, 9);
    const source = page === undefined ? undefined : fixed(Number(page) + offset, size);
    return into('Mov', source ?? { kind: 'memory', base, offset, size }, Math.max(size, 4));
  }
  return { name: 'Other', operands: [registerAt(word, 0)] };
}

/** Undefined unless the code is a whole number of instructions. */
export function decode(code: Uint8Array, address: number): Instruction[] | undefined {
  if (address % 4 !== 0 || code.length % 4 !== 0) return undefined;
  const words = new DataView(code.buffer, code.byteOffset, code.length);
  const known = new Map<number, bigint>();
  const instructions = Array.from({ length: code.length / 4 }, (_, index): Instruction => {
    const [at, word] = [address + 4 * index, words.getUint32(4 * index, true)];
    const meaning = branchOf(word, at) ?? dataOf(word, at, known);
    if (meaning.flow === 'call') for (let scratch = 0; scratch <= 18; scratch++) known.delete(scratch);
    return { address: at, end: at + 4, flow: 'next', ...meaning };
  });
  // A switch takes the address of one of its cases to add an offset to, and reads nothing there.
  return instructions.map((one, index) =>
    one.name === 'Lea' && instructions.slice(index + 1, index + 4).some(({ flow }) => flow === 'computed')
      ? { ...one, name: 'Other', operands: one.operands.slice(0, 1) }
      : one,
  );
}

/** A switch's tables have many forms, but its cases start where the code before them cannot go on. */
export const switchCases = (instructions: Instruction[]): number[] =>
  instructions.flatMap(({ flow, end }) => (['jump', 'computed', 'stop'].includes(flow) ? end : []));

/** For each stub of a linkage table, the address of the pointer that it jumps through. */
export function stubSlots(code: Buffer, address: number): [stub: number, slot: number][] {
  const instructions = decode(code, address) ?? [];
  return instructions.flatMap(({ name, operands: [, slot] }, index) => {
    const stub = instructions[index - (instructions[index - 2]?.name === 'Nop' ? 2 : 1)];
    return name === 'Mov' && slot?.kind === 'static' && stub ? [[stub.address, slot.address] as const] : [];
  });
}

/** Visits each `b` and `bl`. */
export function eachCall(code: Buffer, address: number, visit: (from: number, to: number) => void): void {
  for (let at = 0; at + 4 <= code.length; at += 4) {
    const word = code.readUInt32LE(at);
    if (matches(word, 0x7c000000, 0x14000000)) visit(address + at, address + at + 4 * signed(word, 0, 26));
  }
}
