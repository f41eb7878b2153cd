// Gives triage an executor's children to run programs in.
import type { CrashContext } from '../detect/crash/crash-context.js';
import { outcomeOf } from '../detect/crash/outcome-of.js';
import { entryNamesOf, type Slice } from '../mutate/slice.js';
import type { GivenScript, Program } from '../program/program.js';
import { needsConfig, printScript } from '../program/script.js';
import { allCalls, contentsOf } from '../program/walk.js';
import { refusalsIn, type BlocksWatch, type Job, type ScriptMode } from '../protocol/jobs.js';
import { crashOf, type Outcome } from '../protocol/outcome.js';
import type { Reproducer, RunMode } from '../protocol/reproducer.js';
import { UsageError } from '../support/usage-error.js';
import type { LaunchSpec } from './executor-config.js';
import type { Executor } from './executor.js';
import { interpret } from './run.js';
import { START_MS } from './watchdog.js';

/** A module set, with how to run it and how to read its crashes. */
export interface Runnable {
  spec: LaunchSpec;
  context: CrashContext;
}

const jobOf = (programs: Program[]): Job & { type: 'programs' } => ({
  type: 'programs',
  programs,
  names: [...new Set(programs.flatMap(({ steps }) => allCalls(steps).map(({ entry }) => entry)))],
});

const NO_SANITIZER: Outcome = {
  type: 'error',
  during: 'work',
  message: 'compute-sanitizer is not installed',
  run: { samples: [], index: 0, counts: [], messages: [], ending: { output: '' }, milliseconds: 0 },
};

/** A user's script may run for so many times the limit of a call. */
export const SCRIPT_TIMEOUTS = 5;

/** As Node prints an uncaught error of its own about a module or a file. */
const LACKS_FILE =
  /^\[?Error(?: \[\w+\])?: (Cannot find (?:module|package) .*|(?:ENOENT|EACCES): .*, \w+ '.*')/m;

/** A user's script that lacks a module or a file says nothing about the addon, least of all that it is fixed. */
export class ScriptCannotRun extends UsageError {
  constructor(
    file: string,
    readonly reason: string,
  ) {
    super(`The script ${file} cannot run here: ${reason}`);
  }
}

const refusedAtLoad = new WeakMap<LaunchSpec, boolean>();
const setupTimes = new WeakMap<LaunchSpec, Map<string, number>>();

export class ExecutorReproducer implements Reproducer {
  constructor(
    private readonly executor: Executor,
    private readonly runnable: Runnable,
    readonly timeoutMs: number,
    private readonly standsIn?: true,
  ) {}

  withTimeout(milliseconds: number): Reproducer {
    return new ExecutorReproducer(this.executor, this.runnable, milliseconds, this.standsIn);
  }

  withStandIns(): Reproducer {
    return new ExecutorReproducer(this.executor, this.runnable, this.timeoutMs, true);
  }

  async run(programs: Program[], how: RunMode): Promise<Outcome> {
    const mode = how === 'fork' || how === 'fresh' ? undefined : how;
    if (programs[0]?.script) return this.runGiven(programs[0].script, mode ?? 'script');
    if (mode) return this.runScript(programs[0]!, mode);
    const { executor, timeoutMs } = this;
    const { spec, context } = this.runnable;
    const job = { ...jobOf(programs), standsIn: this.standsIn };
    const tool = programs.find(({ watch }) => watch?.device)?.watch?.device;
    if (tool) {
      const raw = await executor.performSanitized(spec, job, timeoutMs, tool);
      return raw ? outcomeOf(interpret(raw, job.names), context) : NO_SANITIZER;
    }
    const mayFork = how === 'fork' && !(this.standsIn && (await this.isRefusedAtLoad()));
    const run = mayFork ? executor.run(spec, job, timeoutMs) : executor.runFresh(spec, job, timeoutMs);
    return outcomeOf(await run, context);
  }

  /** In a fork, which begins no further program after `milliseconds`. */
  async runFor(programs: Program[], milliseconds: number | undefined, watch?: BlocksWatch): Promise<Outcome> {
    const { spec, context } = this.runnable;
    return outcomeOf(
      await this.executor.run(spec, { ...jobOf(programs), milliseconds, ...watch }, this.timeoutMs),
      context,
    );
  }

  async rerun(slice: Slice): Promise<Outcome> {
    const { spec, context } = this.runnable;
    const job: Job = { type: 'slice', slice, names: entryNamesOf(slice) };
    return outcomeOf(await this.executor.run(spec, job, this.timeoutMs), context);
  }

  /** A fork comes after the load, too late to stand in for what that was refused. */
  private async isRefusedAtLoad(): Promise<boolean> {
    const { spec } = this.runnable;
    if (!refusedAtLoad.has(spec)) {
      const job = { ...jobOf([]), standsIn: true };
      const { ending } = await this.executor.runFresh(spec, job, START_MS);
      refusedAtLoad.set(spec, refusalsIn(ending.output).length > 0);
    }
    return refusedAtLoad.get(spec)!;
  }

  private async runGiven(script: GivenScript, mode: ScriptMode): Promise<Outcome> {
    const { spec, context } = this.runnable;
    const lastsMs = SCRIPT_TIMEOUTS * this.timeoutMs;
    const text = printScript({ steps: [], script }, spec.moduleSet);
    const run = await this.executor.runScript(spec, text, lastsMs + this.timeoutMs, {
      mode,
      lastsMs,
      standsIn: this.standsIn,
    });
    const lack = !run.exit && run.ending.status === 1 && LACKS_FILE.exec(run.ending.output)?.[1];
    if (lack) throw new ScriptCannotRun(script.file, lack);
    return outcomeOf(run, context);
  }

  private async runScript(program: Program, mode: ScriptMode): Promise<Outcome> {
    const { spec, context } = this.runnable;
    // The limit is for all of a script, and its rounds, collections and worker take time of their own.
    const allowanceMs = program.repeat || program.steps.length > 1 || program.ending ? 2000 : 300;
    const setupMs = needsConfig(program, spec.moduleSet) ? await this.setupAllowance(program) : 0;
    const script = printScript(program, spec.moduleSet);
    const run = await this.executor.runScript(spec, script, this.timeoutMs + allowanceMs + setupMs, {
      mode,
      standsIn: this.standsIn,
    });
    const outcome = outcomeOf(run, context);
    const crashed = crashOf(outcome);
    if (!crashed || !program.ending) return outcome;
    const isInCall = program.workers && crashed.exit.record?.facts?.native !== undefined;
    return { ...crashed, exit: { ...crashed.exit, phase: isInCall ? 'call' : 'exit' } };
  }

  /** A script runs the config's code too, whose time is not the call's. So that code is timed alone, once. */
  private async setupAllowance(program: Program): Promise<number> {
    const { spec } = this.runnable;
    const factories = contentsOf(program.steps).steps.filter(({ op }) => op === 'factory');
    const script = printScript({ steps: factories }, spec.moduleSet);
    const known = setupTimes.get(spec) ?? new Map<string, number>();
    setupTimes.set(spec, known);
    const milliseconds =
      known.get(script) ?? (await this.executor.runScript(spec, script, START_MS)).milliseconds;
    known.set(script, milliseconds);
    return Math.min(START_MS, 3 * milliseconds);
  }
}
