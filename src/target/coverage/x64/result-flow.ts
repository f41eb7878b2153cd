// Follows the result of one call through the function that made it.
import type { Instruction, Operand } from '../code/instructions.js';

export interface ResultFlow {
  /** The function may return it, or store it outside its own frame. */
  isReturned: boolean;
  isStored: boolean;
  /** The instructions that do more with it than to move or test it. */
  uses: number[];
}

// As iced numbers them.
const [RAX, RCX, RDX, RSP, RBP, RSI, RDI, R8] = [53, 54, 55, 57, 58, 59, 60, 61];
const ARGUMENTS = [RDI, RSI, RDX, RCX, R8, R8 + 1].map(String);
const CLOBBERED = [...ARGUMENTS, ...[RAX, R8 + 2, R8 + 3].map(String)];
const MOVES = /^(V?[Mm]ov|Cmov)/;
const ONLY_READS = /^(Test|Cmp|Push|Nop)/;
const MOST_STEPS = 20_000;

const isRegister = (operand: Operand | undefined, number: number) =>
  operand?.kind === 'register' && operand.register === number;

function frameTest(instructions: Instruction[]) {
  const hasFramePointer = instructions.some(
    ({ name, operands: [to, from] }) => name === 'Mov' && isRegister(to, RBP) && isRegister(from, RSP),
  );
  return (operand: Operand | undefined): operand is Operand & { kind: 'memory' } =>
    operand?.kind === 'memory' && (operand.base === RSP || (hasFramePointer && operand.base === RBP));
}

/** Whether the function takes the address of one of its own variables. */
export function lendsOwnFrame(instructions: Instruction[]): boolean {
  const isInFrame = frameTest(instructions);
  return instructions.some(({ name, operands: [to, from] }) =>
    name === 'Lea'
      ? isInFrame(from) && !isRegister(to, RSP)
      : name === 'Mov' && isRegister(from, RSP) && !isRegister(to, RBP),
  );
}

/** The C library's functions that return their first argument. */
const GIVES_BACK = /^_*(mem(cpy|move|set)|strn?(cpy|cat)|realloc)/;

/** `after` is the address of the instruction that follows the call. `importAt` names a callee in another binary. */
export function followResult(
  instructions: Instruction[],
  after: number,
  importAt: (target: number | undefined) => string | undefined,
): ResultFlow {
  const flow: ResultFlow = { isReturned: false, isStored: false, uses: [] };
  const byAddress = new Map(instructions.map((one) => [one.address, one]));
  const isInFrame = frameTest(instructions);
  /** A register, or a slot of the function's own frame. */
  const holderOf = (operand: Operand | undefined) => {
    if (operand?.kind === 'register') return String(operand.register);
    return isInFrame(operand) ? `${operand.base} ${operand.offset}` : undefined;
  };

  function step({ address, name, flow: how, operands, target }: Instruction, held: Set<string>): void {
    const holds = (operand: Operand | undefined) => held.has(holderOf(operand) ?? '');
    const [to, ...from] = operands;
    const isBase = operands.some((operand) => operand.kind === 'memory' && held.has(String(operand.base)));
    const leaves = how === 'computed' || (how === 'jump' && !byAddress.has(target!));
    if (how === 'call' || leaves) {
      const callee = importAt(target);
      const isGivenBack = held.has(String(RDI)) && (callee === undefined || GIVES_BACK.test(callee));
      if (ARGUMENTS.some((register) => held.has(register))) flow.uses.push(address);
      flow.isReturned ||= leaves && isGivenBack;
      for (const register of how === 'call' ? CLOBBERED : []) held.delete(register);
      if (isGivenBack) held.add(String(RAX));
      return;
    }
    flow.isReturned ||= name === 'Ret' && held.has(String(RAX));
    if (isBase && name !== 'Lea') flow.uses.push(address);
    if (!to || how !== 'next' || ONLY_READS.test(name)) return;
    const isZeroed = name === 'Xor' && holderOf(to) === holderOf(from[0]);
    const overwrites = isZeroed || name === 'Lea' || name === 'Pop' || (MOVES.test(name) && name[0] !== 'C');
    const carries = !isZeroed && (name === 'Lea' ? isBase : from.some(holds));
    const holder = holderOf(to);
    if (carries && holder === undefined) {
      flow.isStored = true;
      flow.uses.push(address);
    } else if (carries) held.add(holder!);
    else if (overwrites && holder !== undefined) held.delete(holder);
  }

  const seen = new Map<number, Set<string>>();
  const waiting: [number, Set<string>][] = [[after, new Set([String(RAX)])]];
  for (let steps = 0, next; steps < MOST_STEPS && (next = waiting.pop()); steps++) {
    const [address, incoming] = next;
    const [instruction, before = new Set<string>()] = [byAddress.get(address), seen.get(address)];
    const held = new Set([...before, ...incoming]);
    if (!instruction || held.size === before.size) continue;
    seen.set(address, new Set(held));
    step(instruction, held);
    const { flow: how, target, end } = instruction;
    if (how === 'branch' || how === 'jump') waiting.push([target!, held]);
    if (how === 'next' || how === 'call' || how === 'branch') waiting.push([end, held]);
  }
  return { ...flow, uses: [...new Set(flow.uses)] };
}
