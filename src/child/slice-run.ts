// Runs the programs of one slice, until its count, its calls or its time are used.
import { setFlagsFromString } from 'node:v8';
import { programsOf } from '../generate/programs.js';
import { BURST_PERIOD, BURSTS_FROM, isInBurst, scalarsOf } from '../generate/scalars.js';
import { hasAccepted, type Slice } from '../generate/slice.js';
import { Burst } from './burst.js';
import type { Instruments } from './instruments.js';
import type { Observer } from './observer.js';
import type { ProgramRunner } from './program-runner.js';
import type { Child } from './start.js';

/** Finalizers and timers wait for a turn of the event loop. */
const PROGRAMS_PER_TURN = { ordinary: 512, bursting: 4096 };
/** Once a slice has found something, the next can build on it, so this one goes on only a little longer. */
const PROGRAMS_AFTER_DISCOVERY = 300;
const MOST_PROGRAMS_PER_CLOCK = 512;

/** Optimising stops the one thread for a second in all, which only a child that has lived long will earn back. */
const PROGRAMS_BEFORE_OPTIMISING = 15_000;

/** Tracing costs several calls' time. It is dense at the start of a slice, where a short one ends. */
function isTraced({ series, fixed, headStart = 0 }: Slice, index: number): boolean {
  if (series) return (index & 63) === 1;
  if (index < fixed.length || index + headStart < 96) return true;
  return (index & (index < BURSTS_FROM ? 7 : index < 32_768 ? 255 : 2047)) === 0;
}

export class SliceRunner {
  private untilOptimising = PROGRAMS_BEFORE_OPTIMISING;

  constructor(
    private readonly child: Child,
    private readonly instruments: Instruments,
    private readonly programRunner: ProgramRunner,
  ) {}

  async run(slice: Slice, observer: Observer): Promise<void> {
    const { child, instruments, programRunner } = this;
    const { runner } = programRunner;
    const programAt = programsOf(slice);
    const traces = child.probe !== undefined && child.launch.techniques.includes('signatures');
    // Only a trace tells that a refused call got further than the last.
    const isStuck = !hasAccepted(slice);
    const deadline = performance.now() + (slice.milliseconds ?? Infinity);
    let burst: Burst | undefined;
    let end = slice.count;
    let nextTurn = slice.from + PROGRAMS_PER_TURN.ordinary;

    // The clock is read after each program while they are slow, and ever more rarely while they are fast.
    for (let index = slice.from, stride = 1, before = performance.now(); index < end;) {
      const first = index;
      for (const stop = Math.min(index + stride, end); index < stop && runner.caller.calls < slice.calls;) {
        if (index === BURSTS_FROM) burst = this.burstFor(slice);
        if (burst && isInBurst(index)) {
          const allowed = Math.min(BURST_PERIOD - (index % BURST_PERIOD), slice.calls - runner.caller.calls);
          runner.markFocus();
          index = burst.run(index, Math.min(stop, index + allowed));
          if (!burst.outcome) continue;
          await runner.drain();
          observer.look(index - 1, programAt(index - 1).program, burst.outcome, false, runner.before);
          continue;
        }
        const { program, focus, shared } = programAt(index);
        const traced = traces && ((isStuck && index < BURSTS_FROM) || isTraced(slice, index));
        runner.focus = focus;
        runner.caller.traced = traced ? focus : undefined;
        instruments.coverage?.recordComparisons(traced);
        const pending = programRunner.execute(index, program, traced, shared);
        if (pending) await pending;
        if (traced) instruments.coverage?.recordComparisons(false);
        observer.look(index++, program, runner.outcome, traced, runner.before);
        if (index < nextTurn) continue;
        nextTurn = index + (burst ? PROGRAMS_PER_TURN.bursting : PROGRAMS_PER_TURN.ordinary);
        await runner.breathe();
      }
      const now = performance.now();
      const milliseconds = now - before;
      if (this.untilOptimising > 0 && (this.untilOptimising -= index - first) <= 0)
        setFlagsFromString('--opt');
      if (index - first === 1 && milliseconds > slice.slowMs && first > slice.from)
        child.journal.send({ type: 'slow', index: first, milliseconds });
      if (now > deadline || runner.caller.calls >= slice.calls) break;
      if (observer.discoveries > 0 && slice.yields) end = Math.min(end, 2 * index + PROGRAMS_AFTER_DISCOVERY);
      const isQuick = slice.milliseconds !== undefined && milliseconds <= 0.3;
      stride = isQuick ? Math.min(2 * stride, burst ? MOST_PROGRAMS_PER_CLOCK : 128) : 1;
      before = now;
    }
  }

  /** Without one the same programs are run one by one: a device is checked, and a plain file written, at each call. */
  private burstFor(slice: Slice): Burst | undefined {
    const { child, programRunner, instruments } = this;
    const scalars = child.probe && !child.launch.cuda && !slice.series ? scalarsOf(slice) : undefined;
    try {
      return (
        scalars &&
        new Burst(scalars, slice.seed, programRunner.runner, child.journal.words, instruments.freshBlocks)
      );
    } catch {
      return undefined;
    }
  }
}
