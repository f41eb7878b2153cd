// Where x64 code jumps to, beyond what one instruction says.
import type { Instruction, SwitchTables } from '../code/instructions.js';

const MOST_CASES = 1024;
/** `jmp *slot(%rip)`, perhaps after `endbr64` and `bnd`. */
// eslint-disable-next-line no-control-regex -- These are bytes of machine code.
const STUB = /(?:\xf3\x0f\x1e\xfa)?\xf2?\xff\x25[^]{4}/g;
const [CALL, JUMP] = [0xe8, 0xe9];

/** A switch's table holds offsets from its own start. Only those that name an instruction are used. */
export function switchCases(instructions: Instruction[], binary: SwitchTables): number[] {
  const cases = new Set<number>();
  for (const { name, operands } of instructions) {
    const source = operands[1];
    if (name !== 'Lea' || source?.kind !== 'static') continue;
    const table = binary.constantAt(source.address).subarray(0, MOST_CASES * 4);
    for (let at = 0; at + 4 <= table.length; at += 4) {
      const target = source.address + table.readInt32LE(at);
      if (!binary.functions.around(target)) break;
      cases.add(target);
    }
  }
  return [...cases];
}

/** For each stub of a linkage table, the address of the pointer that it jumps through. */
export function stubSlots(code: Buffer, address: number): [stub: number, slot: number][] {
  return [...code.toString('latin1').matchAll(STUB)].map(({ 0: stub, index }) => {
    const end = index + stub.length;
    return [address + index, address + end + code.readInt32LE(end - 4)];
  });
}

/** Visits all bytes that look like a direct call or jump, without decoding. Few false ones lead to a function's start. */
export function eachCall(code: Buffer, address: number, visit: (from: number, to: number) => void): void {
  for (let at = 0; at + 5 <= code.length; at++)
    if (code[at] === CALL || code[at] === JUMP)
      visit(address + at, address + at + 5 + code.readInt32LE(at + 1));
}
