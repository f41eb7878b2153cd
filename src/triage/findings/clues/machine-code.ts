// What the machine code of a frame's function says of its part in a fault.
import { readCode, type Code } from '../../../target/coverage/binary.js';
import type { Instruction } from '../../../target/coverage/code/instructions.js';
import { readLinks, type Links } from '../../../target/coverage/links.js';
import { PROCESSORS } from '../../../target/coverage/processors.js';
import { decoderFailure } from '../../../target/coverage/x64/decode.js';
import { followResult, lendsOwnFrame, type ResultFlow } from '../../../target/coverage/x64/result-flow.js';
import { frameName } from '../../../detect/crash/crash-log.js';
import type { RawFrame } from '../../../protocol/exit-info.js';

export class MachineCode {
  private readonly codes = new Map<string, Code | string>();
  private readonly links = new Map<string, Links>();
  private readonly decoded = new Map<string, Instruction[] | undefined>();

  functionOf({ module, offset }: RawFrame): string {
    return frameName({ module, offset: this.codeOf(module)?.functions.around(offset)?.start ?? offset });
  }

  /** The addresses of the calls that lie ahead of it in its function. */
  callsBefore(frame: RawFrame, isEnding: boolean): number[] | undefined {
    const all = this.around(frame);
    const at = all?.findIndex(({ end }) => end > frame.offset) ?? -1;
    if (!all || at < 0) return undefined;
    const before = all.slice(0, at);
    // On the way out of a check that has failed, they only print its message.
    const branch = isEnding ? before.findLastIndex(({ flow }) => flow !== 'next' && flow !== 'call') : -1;
    return before
      .slice(0, branch < 0 ? at : branch)
      .flatMap(({ flow, address }) => (flow === 'call' ? address : []));
  }

  mayReturn(frame: RawFrame): boolean {
    const instructions = this.around(frame);
    if (!instructions) return true;
    const [start, end] = [instructions[0]!.address, instructions.at(-1)!.end];
    return instructions.some(
      ({ name, flow, target = start }) =>
        name === 'Ret' || flow === 'computed' || (flow !== 'call' && (target < start || target >= end)),
    );
  }

  /** What becomes of the result of the call that it is making. */
  resultOf(frame: RawFrame): ResultFlow | undefined {
    const instructions = this.onX64(frame);
    if (!instructions) return undefined;
    const links = this.links.get(frame.module) ?? readLinks(frame.module, 'x64');
    this.links.set(frame.module, links);
    return followResult(instructions, frame.offset + 1, (target = -1) => {
      const name = links.stubs.get(target);
      return name !== undefined && links.exports.has(name) ? undefined : name;
    });
  }

  /** It may have an object of its own, and need not be working on its caller's. */
  mayHoldObject(frame: RawFrame): boolean {
    const instructions = this.onX64(frame);
    return !instructions || lendsOwnFrame(instructions);
  }

  /** Those of its whole function, if they can be decoded. */
  private around({ module, offset }: RawFrame): Instruction[] | undefined {
    const binary = this.codeOf(module);
    const range = binary?.functions.around(offset);
    if (!binary || !range) return undefined;
    const key = `${range.start} ${module}`;
    if (!this.decoded.has(key))
      this.decoded.set(key, PROCESSORS[binary.processor].decode(binary.code(range), range.start));
    return this.decoded.get(key);
  }

  private onX64(frame: RawFrame): Instruction[] | undefined {
    return this.codeOf(frame.module)?.processor === 'x64' ? this.around(frame) : undefined;
  }

  private codeOf(module: string): Code | undefined {
    const code = this.codes.get(module) ?? decoderFailure() ?? readCode(module);
    this.codes.set(module, code);
    return typeof code === 'string' ? undefined : code;
  }
}
