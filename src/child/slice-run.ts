// Runs the programs of one slice, until its count, its calls or its time are used.
import { setFlagsFromString } from 'node:v8';
import type { Burst } from '../mutate/burst.js';
import { programsOf } from '../mutate/programs.js';
import { hasAccepted, strideOf, type Slice } from '../mutate/slice.js';
import type { Step } from '../program/program.js';
import { BurstRunner } from './burst.js';
import type { Instruments } from './instruments.js';
import type { Observer } from './observer.js';
import type { ProgramRunner } from './program-runner.js';
import type { Child } from './start.js';

/** Finalizers and timers wait for a turn of the event loop. */
const PROGRAMS_PER_TURN = 512;
/** Once a slice has found something, the next can build on it, so this one goes on only a little longer. */
const PROGRAMS_AFTER_DISCOVERY = 300;
/** The clock is read after each program while they are slow, and ever more rarely while they are fast. */
const CLOCK = { quickMs: 0.3, mostPrograms: 128, mostMutants: 128 };
/** A slice that has had so many programs has seen what traces can show. */
const LONG = 2048;
/** V8 cannot see what native objects weigh, so a series may make them much faster than it collects them. */
const GROWTH = { mostBytes: 96 << 20, everyMs: 8 };

/** Optimising stops the one thread for a second in all, which only a child that has lived long will earn back. */
const PROGRAMS_BEFORE_OPTIMISING = 15_000;

/** Tracing costs several calls' time. It is dense at the start of a slice, where a short one ends. */
function isTraced({ series, fixed, headStart = 0 }: Slice, number: number): boolean {
  if (series) return (number & (series.burst > 0 ? 15 : 63)) === 1;
  if (number < fixed.length || number + headStart < 96) return true;
  return (number & (number < LONG ? 7 : number < 32_768 ? 255 : 2047)) === 0;
}

export class SliceRunner {
  private untilOptimising = PROGRAMS_BEFORE_OPTIMISING;
  /** The prologue that this process last ran, and whether that left it set up. */
  private prologue = { text: '', hasWorked: false };

  constructor(
    private readonly child: Child,
    private readonly instruments: Instruments,
    private readonly programRunner: ProgramRunner,
  ) {}

  async run(slice: Slice, observer: Observer): Promise<void> {
    const { child, instruments, programRunner } = this;
    const { runner } = programRunner;
    const programAt = programsOf(slice);
    const prologueText = slice.prologue ? JSON.stringify(slice.prologue) : '';
    const stride = strideOf(slice);
    const traces = child.probe !== undefined && child.launch.techniques.includes('signatures');
    // Only a trace tells that a refused call got further than the last.
    const isStuck = !hasAccepted(slice);
    const deadline = performance.now() + (slice.milliseconds ?? Infinity);
    const hasGrown = stride > 1 && slice.milliseconds !== undefined ? watchGrowth() : undefined;
    let end = Math.ceil(slice.count / stride);
    const from = Math.floor(slice.from / stride);
    let nextTurn = slice.from + PROGRAMS_PER_TURN;

    for (let number = from, batch = 1, before = performance.now(); number < end;) {
      const first = number;
      for (
        const stop = Math.min(number + batch, end);
        number < stop && runner.caller.calls < slice.calls;
        number++
      ) {
        const index = number * stride;
        const { program, focus, shared, burst } = programAt(index);
        const isDue =
          slice.prologue &&
          (prologueText !== this.prologue.text || (this.prologue.hasWorked && !instruments.isSetUp?.()));
        if (isDue) await this.setUp(index, slice.prologue!, prologueText);
        const traced = traces && ((isStuck && number < LONG) || isTraced(slice, number));
        runner.focus = focus;
        runner.caller.traced = traced ? focus : undefined;
        instruments.coverage?.recordComparisons(traced);
        const pending = programRunner.execute(index, program, traced, isDue ? 0 : shared);
        if (pending) await pending;
        if (traced) instruments.coverage?.recordComparisons(false);
        const { outcome } = runner;
        observer.look(index, program, outcome, traced, runner.before);
        // A document is worth changing even if it was refused.
        if (burst && !pending && outcome && (!outcome.threw || slice.series?.ofDocuments))
          await this.runBurst(
            burst,
            index + 1,
            Math.min(index + Math.min(stride, 1 + burst.variety), slice.count),
            slice,
            observer,
            deadline,
          );
        if (index + stride < nextTurn) continue;
        nextTurn = index + stride + PROGRAMS_PER_TURN;
        await runner.breathe();
      }
      const now = performance.now();
      const milliseconds = now - before;
      if (this.untilOptimising > 0 && (this.untilOptimising -= (number - first) * Math.sqrt(stride)) <= 0)
        setFlagsFromString('--opt');
      if (number - first === 1 && stride === 1 && milliseconds > slice.slowMs && first > from)
        child.journal.send({ type: 'slow', index: first, milliseconds });
      if (now > deadline || runner.caller.calls >= slice.calls || hasGrown?.(now)) break;
      if (observer.discoveries > 0 && slice.yields)
        end = Math.min(end, 2 * number + PROGRAMS_AFTER_DISCOVERY);
      const isQuick = slice.milliseconds !== undefined && milliseconds <= CLOCK.quickMs;
      batch = isQuick ? Math.min(2 * batch, CLOCK.mostPrograms) : 1;
      before = now;
    }
  }

  private async setUp(index: number, steps: Step[], text: string): Promise<void> {
    await this.programRunner.execute(index, { steps }, false);
    this.prologue = { text, hasWorked: this.instruments.isSetUp?.() ?? false };
  }

  private async runBurst(
    burst: Burst,
    from: number,
    end: number,
    slice: Slice,
    observer: Observer,
    deadline: number,
  ): Promise<void> {
    const { runner } = this.programRunner;
    const loop = this.open(burst);
    for (let index = from, batch = 4; loop && index < end && !loop.isOver;) {
      const allowed = Math.floor((slice.calls - runner.caller.calls) / burst.calls.length);
      if (allowed <= 0 || performance.now() > deadline) break;
      runner.markFocus();
      index = loop.run(index, Math.min(end, index + Math.min(allowed, batch)));
      batch = Math.min(4 * batch, CLOCK.mostMutants);
      if (!loop.discovery) continue;
      const { program, focus } = burst.programAt(index - 1);
      observer.look(index - 1, program, { ...loop.discovery, call: focus! }, false, runner.before);
    }
    await runner.drain();
  }

  private open(burst: Burst): BurstRunner | undefined {
    const { runner } = this.programRunner;
    const scope = runner.reopen();
    try {
      return (
        scope && new BurstRunner(burst, runner, scope, this.child.journal.words, this.instruments.freshBlocks)
      );
    } catch {
      return undefined;
    }
  }
}

/** Reading it takes a descriptor, and the addon may have used them all. */
function residentBytes(): number {
  try {
    return process.memoryUsage.rss();
  } catch {
    return Infinity;
  }
}

/** Gives a function that tells whether the process has grown by much since now. */
function watchGrowth(): (now: number) => boolean {
  const most = residentBytes() + GROWTH.mostBytes;
  let next = 0;
  return (now) => {
    if (now < next) return false;
    next = now + GROWTH.everyMs;
    return residentBytes() >= most;
  };
}
