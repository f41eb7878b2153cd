// The half of a check that runs in the child.
import type { Probe } from './probe.js';
import type { Program, Side } from '../program/program.js';
import type { BytesValue } from '../program/value.js';
import type { Launch } from './jobs.js';
import type { JournalWriter } from './journal-writer.js';

/** One that finds a fault ends the process with the probe's `verdict`. */
export interface Watcher {
  /** Runs once in the process that will make the calls, after the target has loaded and while it is a spare. */
  prepare?(): void;
  /** Before each job. `isLoop`: it repeats calls that are known already, as fast as it can. */
  beforeJob?(isLoop: boolean): void;
  beforeProgram?(program: Program): void;
  /** The program that has just ended is about to be repeated, with no `afterCall` until its `afterProgram`. */
  beforeBurst?(): void;
  /** After each call, and again when its async work has ended. `result` is the error, if it threw or rejected. */
  afterCall?(threw: boolean, result: unknown, args?: unknown[], entry?: string): void;
  /** When all of the program's async work has ended. */
  afterProgram?(): void;
  /** Makes the bytes against a guard page. `position` is that of the argument that they are part of, or -1. */
  guard?: (value: BytesValue, side: Side, position: number) => unknown;
  /** Detaches a guarded buffer, which cannot be transferred. False, with nothing done, for any other. */
  detach?: (buffer: ArrayBuffer) => boolean;
  /** Whether what a slice's prologue sets up is in place. */
  isSetUp?: () => boolean;
  /** The kind of handle that a number or a text stands for. */
  handleKind?: (value: unknown) => string | undefined;
  /** Each takes over the programs whose `watch.check` is its key, and runs them as often as it needs. */
  trials?: Record<string, (trial: Trial) => Promise<void>>;
}

/** One call of a trial: its result or error, and the arguments as the call left them. */
export interface TrialCall {
  entry: string;
  threw: boolean;
  result: unknown;
  args: unknown[];
  /** The folder of the paths in its program, which is another in each run. */
  folder?: string;
}

/** What a check can do with the program that asks for it. */
export interface Trial {
  /**
   * Runs it to the end of its async work, with new arguments, and keeps nothing of it.
   * `mark` is called before each of its calls, and once more at the end, with the number of calls made.
   */
  run(mark?: (made: number) => void): Promise<TrialCall[]>;
  /** Collects garbage and lets the finalizers run. */
  collect(): Promise<void>;
  /** The `skip` of the program's watch. */
  skip?: number;
  /** How long its whole job is meant to take. */
  jobMs?: number;
}

export interface WatchedChild {
  launch: Launch;
  probe: Probe;
  journal: JournalWriter;
}

/** What a check's child.ts exports as `start`. It is called once, before the target loads. */
export type StartWatcher = (child: WatchedChild) => Watcher;
