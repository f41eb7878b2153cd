import type { Slice } from '../mutate/slice.js';
import type { Program } from '../program/program.js';
import type { ScriptMode } from './jobs.js';
import type { Outcome } from './outcome.js';

/**
 * - `fork`: one after the other in one forked child, until one fails. This is the quickest way.
 * - `fresh`: the same in a new Node, under the checks that each program names.
 * - `script`: the printed script of one program in a new Node, with no checks.
 * - `muted-script`: the same as a control run, in which the addon's functions do nothing.
 * - `plain-script`: the script with no hook or signal handler of ours, so with no crash record.
 */
export type RunMode = 'fork' | 'fresh' | ScriptMode;

/** Runs programs again. It is all that triage knows of processes. */
export interface Reproducer {
  /** The time limit of a call. */
  readonly timeoutMs: number;
  run(programs: Program[], how: RunMode): Promise<Outcome>;
  /** Runs a slice in a child that has run nothing else. */
  rerun(slice: Slice): Promise<Outcome>;
  withTimeout(milliseconds: number): Reproducer;
  /** In its children, what the sandbox refuses the addon seems to succeed. */
  withStandIns(): Reproducer;
}
