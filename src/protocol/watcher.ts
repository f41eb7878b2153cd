import type { Program } from '../program/program.js';

/** A detector's part in the child. One that finds a fault ends the process with the probe's `verdict`. */
export interface Watcher {
  /** Runs once in the process that will make the calls, after the target has loaded and while it is a spare. */
  prepare?(): void;
  beforeProgram?(program: Program): void;
  /** After each call, and again when its async work has ended. `result` is the error, if it threw or rejected. */
  afterCall?(threw: boolean, result: unknown, args?: unknown[], entry?: string): void;
  /** When all of the program's async work has ended. */
  afterProgram?(): void;
}

/** What a check can do with the program that asks for it. */
export interface Trial {
  /**
   * Runs it to the end of its async work, with new arguments, and keeps nothing of it.
   * Gives each call's entry, result or error, and the arguments as the call left them.
   * `afterCall` hears of each call as it returns.
   */
  run(afterCall?: () => void): Promise<{ entry: string; threw: boolean; result: unknown; args: unknown[] }[]>;
  /** Collects garbage and lets the finalizers run. */
  collect(): Promise<void>;
}
