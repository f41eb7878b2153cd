// Names the code that a stack points to. A stack starts with wrappers that many mistakes pass through, such as one
// around `malloc` or `abort`, and a stripped binary does not name them. So their machine code tells them.
import { frameName, PAST_HELPERS } from '../../../detect/crash/crash-log.js';
import type { RawFrame } from '../../../protocol/exit-info.js';
import { isLibraryFrame } from '../../../report/frames.js';
import type { Frame } from '../../../report/report.js';
import type { Sources } from '../../../report/sources.js';
import type { Symbolizer } from '../../../report/symbolize/symbolizer.js';
import { bindingStyleOf } from '../../../target/binding-style.js';
import { MachineCode } from './machine-code.js';
import { macrosBehind } from './macros.js';

/** So many uses of a pointer tell whether it leaves an inlined function. */
const MOST_USES = 24;
/** Of a function with more, it is not asked which of them belong to the code that was inlined into it. */
const MOST_CALLS = 60;

function nameOf(frame: Frame): string {
  if (frame.file && frame.line) return `${frame.file}:${frame.line}`;
  // The instances of a template are one piece of source.
  return frame.function?.endsWith('>') ? frame.function.replace(/(?<=\w)<[^<>]*>$/, '') : frameName(frame);
}

/** Without names, the functions of a runtime or a binding layer look like the addon's own. */
const mayBeLibrary = (frame: Frame | undefined, binary: string) =>
  !frame?.function && bindingStyleOf(binary) !== 'c';

/** Whether a place lies in the call that `chain` has at that depth. One function may be inlined at several lines. */
const isWithin = (place: Frame[], chain: Frame[], depth: number) =>
  chain
    .slice(0, depth + 1)
    .every(
      (one, at) => place[at]?.function === one.function && (at === depth || place[at]?.line === one.line),
    );

export class CodePlaces {
  private readonly code = new MachineCode();

  constructor(
    private readonly symbolizer: Symbolizer,
    private readonly isTarget: (module: string) => boolean,
    private readonly sources: Sources,
  ) {}

  /** The line or instruction at which a fault struck. In a library's inline code, also the line that uses that. */
  async struck(stack: RawFrame[]): Promise<string | undefined> {
    const frames = await this.symbolizer.frames(this.own(stack));
    const own = frames.find((frame) => !isLibraryFrame(frame));
    return frames[0] && [...new Set([frames[0], own ?? frames.at(-1)!])].map(nameOf).join(' ');
  }

  /**
   * A function that fails before it has called anything fails on what it was handed, which may be its caller's
   * mistake. Gives the line of the first caller that had called something, or nothing if there is no such function.
   */
  async hander(stack: RawFrame[], isEnding: boolean): Promise<string> {
    let isPast = false;
    for (const frame of this.own(stack).slice(0, PAST_HELPERS)) {
      const chain = await this.chainAt(frame);
      for (const [depth, inlined] of [...chain.entries()].reverse()) {
        if (isLibraryFrame(inlined)) continue;
        const hasCalled =
          this.code.mayReturn(frame) &&
          (await this.hasCalled(frame, chain.slice(0, depth + 1), isEnding && !isPast));
        if (hasCalled) return isPast ? nameOf(inlined) : '';
        isPast = true;
      }
    }
    return isPast ? (this.whole(stack) ?? '') : '';
  }

  /** Of the calls that led to a throw, the one whose function was still running at the fault, and so had gone on. */
  wentOn(thrower: RawFrame[], stack: RawFrame[]): string | undefined {
    const running = new Set(this.own(stack).map((frame) => this.code.functionOf(frame)));
    const frame = thrower.find((one) => running.has(this.code.functionOf(one))) ?? thrower.at(-1);
    return frame && frameName(frame);
  }

  /** The line that decided on a throw, if it lies in a helper that had returned by the time of the fault. */
  async gaveUp(thrower: RawFrame[], stack: RawFrame[]): Promise<string | undefined> {
    const line = (await this.hander(thrower, true)) || (await this.caller(thrower));
    const helper = (await this.placesOn(thrower)).find(({ frame }) => nameOf(frame) === line);
    if (!helper || mayBeLibrary(helper.frame, thrower[0]!.module)) return undefined;
    const running = await this.placesOn(this.own(stack));
    return running.some(({ body }) => body === helper.body) ? undefined : line;
  }

  /** The code that made a call, past a binding layer's functions. */
  async caller(stack: RawFrame[]): Promise<string | undefined> {
    const frames = await this.symbolizer.frames(this.own(stack));
    const own = frames.find((frame) => !isLibraryFrame(frame)) ?? frames.at(-1);
    return own && nameOf(own);
  }

  /** The macro out of which a call of Node-API comes. */
  async macro(call: string, stack: RawFrame[]): Promise<string | undefined> {
    const [frame] = await this.symbolizer.frames(this.own(stack));
    return frame && macrosBehind(call, frame, this.sources);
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
    const returning = frames.findIndex((frame) => this.code.mayReturn(frame));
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
      const flow = this.code.resultOf(frame);
      if (flow?.isReturned && !flow.isStored) continue;
      const user = await this.userAt(frame, flow?.uses ?? [frame.offset]);
      if (!user) continue;
      // Nothing shows which of the functions on its way had the block last.
      if (flow?.uses.length === 0 && !flow.isStored)
        return (await this.placesOn(frames.slice(0, at + 1))).map((place) => nameOf(place.frame)).join(' ');
      // It may have put the block into an object that one of its callers must free.
      const holder = frames.findIndex((one, depth) => depth > at && this.code.mayHoldObject(one));
      const keeper =
        (flow?.isStored ?? true) ? await this.caller(frames.slice(holder < 0 ? -1 : holder)) : undefined;
      return [nameOf(user), keeper].join(' ');
    }
    return this.whole(frames);
  }

  /** A block's owner, or its allocation itself if the fault struck before the function that made it had returned. */
  async blockIn(allocated: RawFrame[], stack: RawFrame[]): Promise<string | undefined> {
    const [[made, madeFrom], [struck, struckFrom]] = [this.own(allocated), this.own(stack)];
    const isInMaker =
      made &&
      struck &&
      this.code.functionOf(made) === this.code.functionOf(struck) &&
      madeFrom?.offset === struckFrom?.offset;
    if (!isInMaker) return this.owner(allocated);
    const maker = await this.userAt(made, [struck.offset]);
    return maker ? nameOf(maker) : this.caller(allocated);
  }

  /** Its innermost frames, as they are. */
  whole(stack: RawFrame[], depth = PAST_HELPERS): string | undefined {
    return this.own(stack).slice(0, depth).map(frameName).join(' ') || undefined;
  }

  /** Of the calls that are inlined at a frame, the innermost of the addon's own that holds all of `uses`. */
  private async userAt(frame: RawFrame, uses: number[]): Promise<Frame | undefined> {
    const chain = await this.chainAt(frame);
    const others = await Promise.all(
      uses.slice(0, chain.length > 1 ? MOST_USES : 0).map((offset) => this.chainAt({ ...frame, offset })),
    );
    const left = chain.findIndex((_, depth) => !others.every((other) => isWithin(other, chain, depth)));
    return chain.slice(0, left < 1 ? undefined : left).findLast((one) => !isLibraryFrame(one));
  }

  /** Whether the function that is the last of `chain` makes a call ahead of this place. */
  private async hasCalled(frame: RawFrame, chain: Frame[], isEnding: boolean): Promise<boolean> {
    const calls = this.code.callsBefore(frame, isEnding);
    if (!calls || chain.length === 1 || calls.length > MOST_CALLS) return calls?.length !== 0;
    const chains = await Promise.all(calls.map((offset) => this.chainAt({ ...frame, offset })));
    return chains.some((other) => isWithin(other, chain, chain.length - 1));
  }

  /** The addon's own places on a stack, innermost first, each with the function or inlined call that holds it. */
  private async placesOn(stack: RawFrame[]): Promise<{ frame: Frame; body: string }[]> {
    const chains = await Promise.all(stack.map((raw) => this.symbolizer.frames([raw])));
    return chains.flatMap((chain, at) =>
      chain.flatMap((frame) =>
        isLibraryFrame(frame) ? [] : { frame, body: frame.function ?? this.code.functionOf(stack[at]!) },
      ),
    );
  }

  /** The function, and then the calls that are inlined into it at that place. */
  private async chainAt(frame: RawFrame): Promise<Frame[]> {
    return (await this.symbolizer.frames([frame])).reverse();
  }

  private own(stack: RawFrame[]): RawFrame[] {
    return stack.filter(({ module }) => module !== '' && this.isTarget(module));
  }
}
