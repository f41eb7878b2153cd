import { createRequire } from 'node:module';
import type * as Iced from 'iced-x86';
import type { Instruction, Operand } from '../code/instructions.js';

const FLOWS: Record<string, Instruction['flow']> = {
  Next: 'next',
  Call: 'call',
  IndirectCall: 'call',
  ConditionalBranch: 'branch',
  UnconditionalBranch: 'jump',
  IndirectBranch: 'computed',
};

declare const WebAssembly: { Memory: new (limits: { initial: number }) => unknown };

let iced: typeof Iced | undefined;
const registers = new Map<number, Operand & { kind: 'register' }>();

const loadDecoder = (): typeof Iced => (iced ??= createRequire(import.meta.url)('iced-x86') as typeof Iced);

/** Why nothing can be decoded here. The decoder is WebAssembly, for whose memory V8 reserves 10 GB of addresses. */
export function decoderFailure(): string | undefined {
  if (process.arch !== 'x64') return undefined;
  try {
    new WebAssembly.Memory({ initial: 1 });
    return undefined;
  } catch {
    return 'its decoder needs WebAssembly, which has too little address space (see ulimit -v)';
  }
}

/** Decodes from the first byte to the last. Undefined unless all of them are valid instructions. */
export function decode(code: Uint8Array, address: number): Instruction[] | undefined {
  const x86 = loadDecoder();
  const decoder = new x86.Decoder(64, code, x86.DecoderOptions.None);
  const decoded = new x86.Instruction();
  const instructions: Instruction[] = [];
  try {
    decoder.ip = BigInt(address);
    for (let at = address; at < address + code.length;) {
      decoder.decodeOut(decoded);
      if (decoded.isInvalid) return undefined;
      const instruction = describe(x86, decoded, at);
      instructions.push(instruction);
      at = instruction.end;
    }
    return instructions;
  } finally {
    decoded.free();
    decoder.free();
  }
}

function describe(x86: typeof Iced, decoded: Iced.Instruction, address: number): Instruction {
  const { OpKind } = x86;
  const operands: Operand[] = [];
  let target: number | undefined;
  for (let index = 0, count = decoded.opCount; index < count; index++) {
    const kind = decoded.opKind(index);
    if (kind === OpKind.Register) operands.push(register(x86, decoded.opRegister(index)));
    else if (kind === OpKind.Memory) operands.push(memory(x86, decoded));
    else if (kind === OpKind.NearBranch64) target = Number(decoded.nearBranchTarget);
    else if (kind >= OpKind.Immediate8 && kind <= OpKind.Immediate32to64)
      operands.push({ kind: 'immediate', value: decoded.immediate(index) });
  }
  const name = x86.Mnemonic[decoded.mnemonic];
  const flow = name === 'Hlt' ? 'stop' : (FLOWS[x86.FlowControl[decoded.flowControl]] ?? 'stop');
  return { address, end: address + decoded.length, name, flow, target, operands };
}

function register({ RegisterExt }: typeof Iced, part: Iced.Register): Operand & { kind: 'register' } {
  let known = registers.get(part);
  if (!known) {
    known = { kind: 'register', register: RegisterExt.fullRegister(part), size: RegisterExt.size(part) };
    registers.set(part, known);
  }
  return known;
}

function memory(x86: typeof Iced, decoded: Iced.Instruction): Operand {
  const size = x86.MemorySizeExt.size(decoded.memorySize);
  if (decoded.isIpRelMemoryOperand)
    return { kind: 'static', address: Number(decoded.ipRelMemoryAddress), size };
  const offset = Number(BigInt.asIntN(32, decoded.memoryDisplacement));
  return { kind: 'memory', base: register(x86, decoded.memoryBase).register, offset, size };
}
