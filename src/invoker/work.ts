// The jobs that make calls.
import { fstatSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { programsOf } from '../generate/programs.js';
import type { Slice } from '../generate/slice.js';
import type { Job } from '../journal/jobs.js';
import { WORD } from '../journal/layout.js';
import type { Program } from '../program/program.js';
import type { Instruments } from './instruments.js';
import type { Loaded } from './load.js';
import { Observer } from './observer.js';
import { ProductFinder } from './products.js';
import { Runner } from './runner.js';
import type { Child } from './start.js';

/** Finalizers and timers wait for a turn of the event loop. */
const PROGRAMS_PER_TURN = 512;
/** Once a slice has found something, the next can build on it, so this one goes on only a little longer. */
const PROGRAMS_AFTER_DISCOVERY = 300;

/** The timer that keeps the child alive, its output, and some that a package may hold for good. */
const OWN_RESOURCES = 8;

/** Optimising stops the one thread for a second in all, which only a child that has lived long will earn back. */
const PROGRAMS_BEFORE_OPTIMISING = 15_000;

/** Tracing costs several calls' time. It is dense at the start of a slice, where a short one ends. */
const isTraced = (index: number) => index < 96 || (index & (index < 2048 ? 7 : 255)) === 0;

/** Random descriptors get these closed, and last words would then be lost. */
function hasOutput(): boolean {
  try {
    return [1, 2].every((descriptor) => fstatSync(descriptor).isFIFO());
  } catch {
    return false;
  }
}

export class Worker {
  private readonly runner: Runner;
  private untilOptimising = PROGRAMS_BEFORE_OPTIMISING;

  constructor(
    private readonly child: Child,
    private readonly loaded: Loaded,
    private readonly instruments: Instruments,
  ) {
    this.runner = new Runner(child, loaded, instruments);
  }

  /** True if this process is fit for another. */
  async do(job: Job): Promise<boolean> {
    this.runner.caller.begin(job.names);
    if (job.type === 'programs') await this.runPrograms(job);
    if (job.type === 'slice') await this.runSlice(job.slice);
    // Timers and handles that programs have left would be blamed on the next slice's entry.
    return job.type === 'slice' && process.getActiveResourcesInfo().length <= OWN_RESOURCES && hasOutput();
  }

  private async runPrograms({ programs }: Job & { type: 'programs' }): Promise<void> {
    for (const [index, program] of programs.entries()) {
      const last = program.steps.findLast((step) => step.op === 'call');
      this.begin(index, true);
      this.runner.caller.traced = last;
      this.runner.caller.positional = this.child.launch.realm.surface === 'native';
      await this.run(program);
      await this.runner.breathe();
    }
  }

  private async runSlice(slice: Slice): Promise<void> {
    const { child, runner, instruments } = this;
    const finder = new ProductFinder(this.loaded.modules, child.launch.classes, instruments.handleKind);
    const observer = new Observer(child, slice, instruments, finder);
    const programAt = programsOf(slice);
    const traces = child.probe !== undefined && child.launch.techniques.includes('signatures');
    const deadline = performance.now() + (slice.milliseconds ?? Infinity);
    instruments.coverage?.sync();
    runner.onRead = observer.onRead;
    runner.caller.positional = slice.focus.entry.native;
    const takesCallback = slice.focus.params.some(({ shapes }) =>
      shapes.some(({ type }) => type === 'function'),
    );
    runner.focusGraceMs = slice.focus.callsBack ? undefined : takesCallback ? 2 : 0;

    let end = slice.count;
    // The clock is read after each program while they are slow, and ever more rarely while they are fast.
    for (let index = slice.from, stride = 1, before = performance.now(); index < end;) {
      const first = index;
      for (
        const stop = Math.min(index + stride, end);
        index < stop && runner.caller.calls < slice.calls;
        index++
      ) {
        const { program, focus } = programAt(index);
        const traced = traces && isTraced(index);
        this.begin(index, traced);
        runner.focus = focus;
        runner.caller.traced = traced ? focus : undefined;
        instruments.coverage?.recordComparisons(traced);
        const pending = this.run(program);
        if (pending) await pending;
        observer.look(index, program, runner.outcome, traced, runner.blocksBefore);
        if (index % PROGRAMS_PER_TURN === PROGRAMS_PER_TURN - 1) await runner.breathe();
      }
      const now = performance.now();
      const milliseconds = now - before;
      if (this.untilOptimising > 0 && (this.untilOptimising -= index - first) <= 0)
        setFlagsFromString('--opt');
      if (index - first === 1 && milliseconds > slice.slowMs && first > slice.from)
        child.journal.send({ type: 'slow', index: first, milliseconds });
      if (now > deadline || runner.caller.calls >= slice.calls) break;
      if (observer.discoveries > 0 && slice.yields) end = Math.min(end, 2 * index + PROGRAMS_AFTER_DISCOVERY);
      stride = slice.milliseconds === undefined || milliseconds > 0.3 ? 1 : Math.min(2 * stride, 128);
      before = now;
    }
    observer.sendRefusals();
    this.sendComparisons();
    await (slice.collect ? runner.collect() : runner.breathe());
  }

  private begin(index: number, traced: boolean): void {
    const { words } = this.child.journal;
    words[WORD.index] = index;
    if (!traced) return;
    words[WORD.traced] = index + 1;
    words[WORD.traceLength] = 0;
  }

  private run(program: Program): Promise<void> | undefined {
    const { runner } = this;
    const check = program.watch?.check && this.instruments.checks[program.watch.check];
    if (!check) return runner.run(program);
    return check({
      async run() {
        const outcomes = (runner.outcomes = []) as NonNullable<Runner['outcomes']>;
        await runner.run(program);
        runner.outcomes = runner.outcome = undefined;
        return outcomes.map(({ call, threw, result, answer, args }) => ({
          entry: call.entry,
          threw,
          result: answer ?? result,
          args,
        }));
      },
      collect: () => runner.collect(),
    });
  }

  private sendComparisons(): void {
    const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');
    const pairs = this.instruments.coverage?.takeComparisons() ?? [];
    if (pairs.length > 0)
      this.child.journal.send({
        type: 'comparisons',
        pairs: pairs.map(([one, other]) => [hex(one), hex(other)]),
      });
  }
}
