// The jobs that make calls.
import { fstatSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import type { Brief } from '../mutate/slice.js';
import type { Job } from '../protocol/jobs.js';
import type { Instruments } from './instruments.js';
import type { Loaded } from './load.js';
import { LoopRunner } from './loop-run.js';
import { Observer } from './observer.js';
import { ProgramRunner } from './program-runner.js';
import { ProductFinder } from './products.js';
import { StepRunner } from './step-runner.js';
import { runSlice } from './slice-run.js';
import type { Child } from './start.js';

/** The timer that keeps the child alive, its output, and some that a package may hold for good. */
const OWN_RESOURCES = 8;
/** Optimising stops the one thread for a second in all, which only a child that has lived long will earn back. */
const CALLS_BEFORE_OPTIMISING = 200_000;

/** Random descriptors get these closed, and last words would then be lost. */
function hasOutput(): boolean {
  try {
    return [1, 2].every((descriptor) => fstatSync(descriptor).isFIFO());
  } catch {
    return false;
  }
}

export class Worker {
  private readonly runner: StepRunner;
  private readonly programRunner: ProgramRunner;
  private readonly finder: ProductFinder;
  private calls = 0;

  constructor(
    private readonly child: Child,
    loaded: Loaded,
    private readonly instruments: Instruments,
  ) {
    this.runner = new StepRunner(child, loaded, instruments);
    this.finder = new ProductFinder(loaded.modules, child.launch.classes, instruments.handleKind);
    const traces = child.probe !== undefined && child.launch.techniques.includes('signatures');
    this.programRunner = new ProgramRunner(this.runner, child.journal.words, instruments, traces);
  }

  /** True if this process is fit for another. */
  async do(job: Job): Promise<boolean> {
    this.runner.caller.begin(job.names);
    if (job.standsIn) this.child.probe?.standInForRefusals();
    this.runner.caller.tracesCallers = job.type === 'programs';
    for (const watcher of this.instruments.watchers) watcher.beforeJob?.(job.type === 'loop');
    if (job.type === 'programs') await this.runPrograms(job);
    if (job.type !== 'slice' && job.type !== 'loop') return false;
    await this.search(job);
    // Timers and handles that programs have left would be blamed on the next job's entry.
    return process.getActiveResourcesInfo().length <= OWN_RESOURCES && hasOutput();
  }

  private async runPrograms(job: Job & { type: 'programs' }): Promise<void> {
    const { programs, milliseconds, blocks, covers } = job;
    const deadline = performance.now() + (milliseconds ?? Infinity);
    this.programRunner.jobMs = milliseconds;
    const { coverage } = this.instruments;
    if (covers) coverage?.sync();
    if (blocks) coverage?.rearm(blocks);
    for (const [index, program] of programs.entries()) {
      if (index > 0 && performance.now() > deadline) return;
      const last = program.steps.findLast((step) => step.op === 'call');
      this.runner.caller.traced = last;
      this.runner.caller.positional = this.child.launch.moduleSet.surface === 'native';
      await this.programRunner.execute(index, program, true);
      await this.runner.breathe();
      if (blocks && coverage?.rearm(blocks) === blocks.length)
        return void this.child.journal.send({ type: 'owner', index });
    }
  }

  private async search(job: Job & { type: 'slice' | 'loop' }): Promise<void> {
    const { child, runner, instruments, programRunner, finder } = this;
    finder.restart();
    const observerOf = (brief: Brief, lane?: number) => new Observer(child, brief, instruments, finder, lane);
    instruments.coverage?.sync();
    if (this.calls >= CALLS_BEFORE_OPTIMISING) setFlagsFromString('--opt');
    if (job.type === 'slice') await runSlice(child, programRunner, job.slice, observerOf(job.slice));
    else await new LoopRunner(child, instruments, programRunner, job.loop, observerOf).run();
    await (job.type === 'slice' && job.slice.collect ? runner.collect() : runner.breathe());
    this.calls += runner.caller.calls;
  }
}
