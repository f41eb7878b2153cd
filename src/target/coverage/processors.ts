// What coverage needs to know of each processor's machine code.
import * as arm64 from './arm64/decode.js';
import type { Instruction, SwitchTables } from './code/instructions.js';
import { decode } from './x64/decode.js';
import * as jumps from './x64/jumps.js';

interface Processor {
  decode: (code: Uint8Array, address: number) => Instruction[] | undefined;
  /** Addresses that the function's computed jumps may lead to. */
  switchCases: (instructions: Instruction[], binary: SwitchTables) => number[];
  stubSlots: (code: Buffer, address: number) => [stub: number, slot: number][];
  eachCall: (code: Buffer, address: number, visit: (from: number, to: number) => void) => void;
}

export type ProcessorName = 'x64' | 'arm64';

export const PROCESSORS: Record<ProcessorName, Processor> = { x64: { decode, ...jumps }, arm64 };

export const isKnownProcessor = (name: string): name is ProcessorName => Object.hasOwn(PROCESSORS, name);
