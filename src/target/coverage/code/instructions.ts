// An instruction of any processor, as far as coverage needs to know it.
import type { Functions } from '../functions.js';

export type Operand =
  /** `register` is the same for all parts of one register. */
  | { kind: 'register'; register: number; size: number }
  | { kind: 'immediate'; value: bigint }
  | { kind: 'memory'; base: number; offset: number; size: number }
  /** Memory at a fixed place in the binary. */
  | { kind: 'static'; address: number; size: number };

export interface Instruction {
  address: number;
  end: number;
  /** The x64 instruction that does the same, in iced's spelling: `Cmp`, `Movzx`. */
  name: string;
  flow: 'next' | 'call' | 'branch' | 'jump' | 'computed' | 'stop';
  /** Of a direct call, branch or jump. */
  target?: number;
  operands: Operand[];
}

/** What it takes to follow a computed jump through a table. */
export interface SwitchTables {
  functions: Functions;
  /** The read-only data from this address on; empty if there is none. */
  constantAt(address: number): Buffer;
}
