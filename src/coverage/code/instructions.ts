// An instruction of any processor, as far as coverage needs to know it.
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
