// Runs programs for triage, and says how they fail.
import type { Slice } from '../generate/slice.js';
import type { Program, Watch } from '../program/program.js';
import { needsConfig, printScript } from '../program/script.js';
import { allCalls, contentsOf } from '../program/walk.js';
import type { Executor } from './executor.js';
import { interpret, type Run } from './run.js';
import type { LaunchSpec } from './executor-config.js';
import { START_MS } from './watchdog.js';
import { outcomeOf, type CrashOutcome, type CrashContext } from '../crash/outcome-of.js';

const namesIn = (programs: Program[]): string[] => [
  ...new Set(programs.flatMap(({ steps }) => allCalls(steps).map(({ entry }) => entry))),
];

const setupTimes = new WeakMap<LaunchSpec, Map<string, number>>();

export class Reproducer {
  constructor(
    private readonly executor: Executor,
    readonly context: CrashContext,
    /** The time limit of a call. */
    readonly callMs: number,
    /** Hears of every failure, since a program that is being shrunk may meet another fault. */
    private readonly onCrash: (program: Program, outcome: CrashOutcome) => void = () => undefined,
  ) {}

  withLimit(callMs: number): Reproducer {
    return new Reproducer(this.executor, this.context, callMs, this.onCrash);
  }

  /** In one forked child, until one fails. */
  async batch(programs: Program[]): Promise<CrashOutcome | undefined> {
    const tool = programs.find(({ watch }) => watch?.device)?.watch?.device;
    if (tool) return this.sanitized(programs, tool);
    const run = await this.executor.run(
      this.context.spec,
      { type: 'programs', programs, names: namesIn(programs) },
      this.callMs,
    );
    const outcome = outcomeOf(run, this.context);
    const program = programs[run.index];
    if (outcome && program) this.onCrash(program, outcome);
    return outcome;
  }

  /** By the quickest way. An ending needs a real process to end. */
  attempt(program: Program): Promise<CrashOutcome | undefined> {
    return program.ending ? this.script(program) : this.batch([program]);
  }

  async history(slice: Slice, names: string[]): Promise<CrashOutcome | undefined> {
    return outcomeOf(
      await this.executor.run(this.context.spec, { type: 'slice', slice, names }, this.callMs),
      this.context,
    );
  }

  async script(program: Program, muted = false): Promise<CrashOutcome | undefined> {
    const outcome = outcomeOf(await this.scriptRun(program, muted), this.context);
    return outcome && program.ending ? { ...outcome, exit: { ...outcome.exit, phase: 'exit' } } : outcome;
  }

  async scriptRun(program: Program, muted = false): Promise<Run> {
    const { spec } = this.context;
    // The limit is for all of a script, and its rounds, collections and worker take time of their own.
    const allowanceMs = program.repeat || program.steps.length > 1 || program.ending ? 2000 : 300;
    const setupMs = needsConfig(program, spec.moduleSet) ? await this.setupAllowance(program) : 0;
    return this.executor.runScript(
      spec,
      printScript(program, spec.moduleSet),
      this.callMs + allowanceMs + setupMs,
      muted,
    );
  }

  /** A script runs the config's code too, whose time is not the call's. So that code is timed alone, once. */
  private async setupAllowance(program: Program): Promise<number> {
    const { spec } = this.context;
    const factories = contentsOf(program.steps).steps.filter(({ op }) => op === 'factory');
    const script = printScript({ steps: factories }, spec.moduleSet);
    const known = setupTimes.get(spec) ?? new Map<string, number>();
    setupTimes.set(spec, known);
    const milliseconds =
      known.get(script) ?? (await this.executor.runScript(spec, script, START_MS)).milliseconds;
    known.set(script, milliseconds);
    return Math.min(START_MS, 3 * milliseconds);
  }

  async sanitized(
    programs: Program[],
    tool: NonNullable<Watch['device']>,
  ): Promise<CrashOutcome | undefined> {
    const job = { type: 'programs' as const, programs, names: namesIn(programs) };
    const raw = await this.executor.performSanitized(this.context.spec, job, this.callMs, tool);
    return raw && outcomeOf(interpret(raw, job.names), this.context);
  }

  /** In a fresh Node, under the detectors that the program names. */
  async watched(program: Program): Promise<CrashOutcome | undefined> {
    if (program.watch?.device) return this.sanitized([program], program.watch.device);
    const job = { type: 'programs' as const, programs: [program], names: namesIn([program]) };
    return outcomeOf(await this.executor.runFresh(this.context.spec, job, this.callMs), this.context);
  }
}
