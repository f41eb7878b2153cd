// The jobs that make calls.
import { fstatSync } from 'node:fs';
import type { Slice } from '../mutate/slice.js';
import type { Job } from '../protocol/jobs.js';
import type { Instruments } from './instruments.js';
import type { Loaded } from './load.js';
import { Observer } from './observer.js';
import { ProgramRunner } from './program-runner.js';
import { ProductFinder } from './products.js';
import { StepRunner } from './step-runner.js';
import { SliceRunner } from './slice-run.js';
import type { Child } from './start.js';

/** The timer that keeps the child alive, its output, and some that a package may hold for good. */
const OWN_RESOURCES = 8;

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
  private readonly slices: SliceRunner;

  constructor(
    private readonly child: Child,
    private readonly loaded: Loaded,
    private readonly instruments: Instruments,
  ) {
    this.runner = new StepRunner(child, loaded, instruments);
    this.programRunner = new ProgramRunner(this.runner, child.journal.words, instruments.trials);
    this.slices = new SliceRunner(child, instruments, this.programRunner);
  }

  /** True if this process is fit for another. */
  async do(job: Job): Promise<boolean> {
    this.runner.caller.begin(job.names);
    if (job.standsIn) this.child.probe?.standInForRefusals();
    this.runner.caller.tracesCallers = job.type === 'programs';
    for (const watcher of this.instruments.watchers)
      watcher.beforeJob?.(job.type === 'slice' && !!job.slice.series);
    if (job.type === 'programs') await this.runPrograms(job);
    if (job.type === 'slice') await this.runSlice(job.slice);
    // Timers and handles that programs have left would be blamed on the next slice's entry.
    return job.type === 'slice' && process.getActiveResourcesInfo().length <= OWN_RESOURCES && hasOutput();
  }

  private async runPrograms({ programs }: Job & { type: 'programs' }): Promise<void> {
    for (const [index, program] of programs.entries()) {
      const last = program.steps.findLast((step) => step.op === 'call');
      this.runner.caller.traced = last;
      this.runner.caller.positional = this.child.launch.moduleSet.surface === 'native';
      await this.programRunner.execute(index, program, true);
      await this.runner.breathe();
    }
  }

  private async runSlice(slice: Slice): Promise<void> {
    const { child, runner, instruments } = this;
    const finder = new ProductFinder(this.loaded.modules, child.launch.classes, instruments.handleKind);
    const observer = new Observer(child, slice, instruments, finder);
    instruments.coverage?.sync();
    runner.onRead = observer.onRead;
    runner.caller.positional = slice.focus.entry.native;
    const takesCallback = slice.focus.params.some(({ shapes }) =>
      shapes.some(({ type }) => type === 'function'),
    );
    runner.focusGraceMs = slice.focus.callsBack ? undefined : takesCallback ? 2 : 0;
    runner.keepResults(slice.series !== undefined);
    await this.slices.run(slice, observer);
    runner.keepResults(false);
    observer.sendRefusals();
    this.sendComparisons();
    await (slice.collect ? runner.collect() : runner.breathe());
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
