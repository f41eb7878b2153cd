// Runs programs for triage, and says how they fail.
import type { Slice } from '../generate/slice.js';
import type { Program, Watch } from '../program/program.js';
import { needsConfig, printScript } from '../program/script.js';
import { allCalls, contentsOf } from '../program/walk.js';
import type { Lane } from './executor.js';
import { interpret, type Run } from './run.js';
import type { Venue } from './executor-config.js';
import { START_MS } from './watchdog.js';
import { failureOf, type Failure, type Grounds } from '../crash/outcome-of.js';

const namesIn = (programs: Program[]): string[] => [
  ...new Set(programs.flatMap(({ steps }) => allCalls(steps).map(({ entry }) => entry))),
];

const setupTimes = new WeakMap<Venue, Map<string, number>>();

export class Bench {
  constructor(
    private readonly lane: Lane,
    readonly grounds: Grounds,
    /** The time limit of a call. */
    readonly callMs: number,
    /** Hears of every failure, since a program that is being shrunk may meet another fault. */
    private readonly onFailure: (program: Program, failure: Failure) => void = () => undefined,
  ) {}

  withLimit(callMs: number): Bench {
    return new Bench(this.lane, this.grounds, callMs, this.onFailure);
  }

  /** In one forked child, until one fails. */
  async batch(programs: Program[]): Promise<Failure | undefined> {
    const tool = programs.find(({ watch }) => watch?.device)?.watch?.device;
    if (tool) return this.sanitized(programs, tool);
    const run = await this.lane.run(
      this.grounds.venue,
      { type: 'programs', programs, names: namesIn(programs) },
      this.callMs,
    );
    const failure = failureOf(run, this.grounds);
    const program = programs[run.index];
    if (failure && program) this.onFailure(program, failure);
    return failure;
  }

  /** By the quickest way. An ending needs a real process to end. */
  attempt(program: Program): Promise<Failure | undefined> {
    return program.ending ? this.script(program) : this.batch([program]);
  }

  async history(slice: Slice, names: string[]): Promise<Failure | undefined> {
    return failureOf(
      await this.lane.run(this.grounds.venue, { type: 'slice', slice, names }, this.callMs),
      this.grounds,
    );
  }

  async script(program: Program, muted = false): Promise<Failure | undefined> {
    const failure = failureOf(await this.scriptRun(program, muted), this.grounds);
    return failure && program.ending ? { ...failure, death: { ...failure.death, phase: 'exit' } } : failure;
  }

  async scriptRun(program: Program, muted = false): Promise<Run> {
    const { venue } = this.grounds;
    // The limit is for all of a script, and its rounds, collections and worker take time of their own.
    const allowanceMs = program.repeat || program.steps.length > 1 || program.ending ? 2000 : 300;
    const setupMs = needsConfig(program, venue.realm) ? await this.setupAllowance(program) : 0;
    return this.lane.runScript(
      venue,
      printScript(program, venue.realm),
      this.callMs + allowanceMs + setupMs,
      muted,
    );
  }

  /** A script runs the config's code too, whose time is not the call's. So that code is timed alone, once. */
  private async setupAllowance(program: Program): Promise<number> {
    const { venue } = this.grounds;
    const factories = contentsOf(program.steps).steps.filter(({ op }) => op === 'factory');
    const script = printScript({ steps: factories }, venue.realm);
    const known = setupTimes.get(venue) ?? new Map<string, number>();
    setupTimes.set(venue, known);
    const milliseconds =
      known.get(script) ?? (await this.lane.runScript(venue, script, START_MS)).milliseconds;
    known.set(script, milliseconds);
    return Math.min(START_MS, 3 * milliseconds);
  }

  async sanitized(programs: Program[], tool: NonNullable<Watch['device']>): Promise<Failure | undefined> {
    const job = { type: 'programs' as const, programs, names: namesIn(programs) };
    const remains = await this.lane.performSanitized(this.grounds.venue, job, this.callMs, tool);
    return remains && failureOf(interpret(remains, job.names), this.grounds);
  }

  /** In a fresh Node, under the detectors that the program names. */
  async watched(program: Program): Promise<Failure | undefined> {
    if (program.watch?.device) return this.sanitized([program], program.watch.device);
    const job = { type: 'programs' as const, programs: [program], names: namesIn([program]) };
    return failureOf(await this.lane.runFresh(this.grounds.venue, job, this.callMs), this.grounds);
  }
}
