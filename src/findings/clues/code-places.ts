// Names the code that a stack points to. A stack starts with wrappers that many mistakes pass through, such as one
// around `malloc` or `abort`, and a stripped binary does not name them. So their machine code tells them.
import { readCode, type Code } from '../../coverage/binary.js';
import type { Instruction } from '../../coverage/code/instructions.js';
import { PROCESSORS } from '../../coverage/processors.js';
import { decoderFailure } from '../../coverage/x64/decode.js';
import { followResult } from '../../coverage/x64/result-flow.js';
import { frameName, PAST_HELPERS } from '../../crash/crash-log.js';
import type { RawFrame } from '../../protocol/exit-info.js';
import { isLibraryFrame } from '../../report/frames.js';
import type { Frame } from '../../report/report.js';
import type { Symbolizer } from '../../symbolize/symbolizer.js';
import { bindingStyleOf } from '../../target/binding-style.js';

/** So many uses of a pointer tell whether it leaves an inlined function. */
const MOST_USES = 24;

function nameOf(frame: Frame): string {
  if (frame.file && frame.line) return `${frame.file}:${frame.line}`;
  // The instances of a template are one piece of source.
  return frame.function?.endsWith('>') ? frame.function.replace(/(?<=\w)<[^<>]*>$/, '') : frameName(frame);
}

/** Without names, the functions of a runtime or a binding layer look like the addon's own. */
const mayBeLibrary = (frame: Frame | undefined, binary: string) =>
  !frame?.function && bindingStyleOf(binary) !== 'c';

export class CodePlaces {
  private readonly codes = new Map<string, Code | string>();

  constructor(
    private readonly symbolizer: Symbolizer,
    private readonly isTarget: (module: string) => boolean,
  ) {}

  /** The line or instruction at which a fault struck. In a library's inline code, also the line that uses that. */
  async struck(stack: RawFrame[]): Promise<string | undefined> {
    const frames = await this.symbolizer.frames(this.own(stack));
    const own = frames.find((frame) => !isLibraryFrame(frame));
    return frames[0] && [...new Set([frames[0], own ?? frames.at(-1)!])].map(nameOf).join(' ');
  }

  /** The code that made a call, past a binding layer's functions. */
  async caller(stack: RawFrame[]): Promise<string | undefined> {
    const frames = await this.symbolizer.frames(this.own(stack));
    const own = frames.find((frame) => !isLibraryFrame(frame)) ?? frames.at(-1);
    return own && nameOf(own);
  }

  /** The innermost of the addon's own places on a stack that is on none of the `others`. */
  async parting(stack: RawFrame[], others: RawFrame[][]): Promise<string | undefined> {
    const [own = [], ...rest] = await Promise.all(
      [stack, ...others].map((one) => this.symbolizer.frames(one)),
    );
    const passed = new Set(rest.flat().map(nameOf));
    const frame = own.find((one) => !isLibraryFrame(one) && !passed.has(nameOf(one)));
    return frame && !mayBeLibrary(frame, stack[0]!.module) ? nameOf(frame) : undefined;
  }

  /** The code that decided to end the process. A function that never returns only does as it is told. */
  async ender(stack: RawFrame[]): Promise<string | undefined> {
    const frames = this.own(stack);
    const returning = frames.findIndex((frame) => this.mayReturn(frame));
    const first = frames[returning];
    if (!first) return this.whole(frames);
    const [named] = await this.symbolizer.frames([first]);
    if (mayBeLibrary(named, first.module)) return this.whole(frames, returning + PAST_HELPERS);
    return `${await this.caller(frames)} ${await this.caller(frames.slice(returning))}`;
  }

  /** The code that answers for a new block or descriptor: the first that does not just hand it to its caller. */
  async owner(stack: RawFrame[]): Promise<string | undefined> {
    const frames = this.own(stack);
    for (const [at, frame] of frames.entries()) {
      const isX64 = this.codeOf(frame.module)?.processor === 'x64';
      const instructions = isX64 ? this.instructionsAround(frame) : undefined;
      const flow = instructions && followResult(instructions, frame.offset + 1);
      const user = flow?.isReturned ? undefined : await this.userAt(frame, flow?.uses ?? []);
      if (!user) continue;
      // It may have put the block into an object that is its caller's to free.
      const keeper = (flow?.isStored ?? true) ? await this.caller(frames.slice(at + 1)) : undefined;
      return [nameOf(user), keeper].join(' ');
    }
    return this.whole(frames);
  }

  /** Its innermost frames, as they are. */
  whole(stack: RawFrame[], depth = PAST_HELPERS): string | undefined {
    return this.own(stack).slice(0, depth).map(frameName).join(' ') || undefined;
  }

  /** Of the calls that are inlined at a frame, the innermost of the addon's own that holds all of `uses`. */
  private async userAt(frame: RawFrame, uses: number[]): Promise<Frame | undefined> {
    const chainAt = async (offset: number) =>
      (await this.symbolizer.frames([{ ...frame, offset }])).reverse();
    const chain = await chainAt(frame.offset);
    const others = chain.length > 1 ? await Promise.all(uses.slice(0, MOST_USES).map(chainAt)) : [];
    const left = chain.findIndex((one, depth) =>
      others.some((other) => other[depth]?.function !== one.function),
    );
    return chain.slice(0, left < 1 ? undefined : left).findLast((one) => !isLibraryFrame(one));
  }

  private mayReturn(frame: RawFrame): boolean {
    const instructions = this.instructionsAround(frame);
    if (!instructions) return true;
    const [start, end] = [instructions[0]!.address, instructions.at(-1)!.end];
    return instructions.some(
      ({ name, flow, target = start }) =>
        name === 'Ret' || flow === 'computed' || (flow !== 'call' && (target < start || target >= end)),
    );
  }

  private instructionsAround({ module, offset }: RawFrame): Instruction[] | undefined {
    const binary = this.codeOf(module);
    const range = binary?.functions.around(offset);
    return binary && range && PROCESSORS[binary.processor].decode(binary.code(range), range.start);
  }

  private codeOf(module: string): Code | undefined {
    const code = this.codes.get(module) ?? decoderFailure() ?? readCode(module);
    this.codes.set(module, code);
    return typeof code === 'string' ? undefined : code;
  }

  private own(stack: RawFrame[]): RawFrame[] {
    return stack.filter(({ module }) => module !== '' && this.isTarget(module));
  }
}
