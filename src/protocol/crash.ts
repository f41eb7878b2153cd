import type { Recipe, Slice } from '../mutate/slice.js';
import type { Program, Surface } from '../program/program.js';
import type { CrashOutcome } from './outcome.js';

/** A program, and the way in which it failed. */
export interface FailingProgram {
  program: Program;
  outcome: CrashOutcome;
}

/** What the search hands to triage. Whether it is a fault of the addon is not known yet. */
export interface Crash extends FailingProgram {
  surface: Surface;
  /** The entry that the program was made for. */
  focus?: string;
  /** The slice that it ended, whose earlier programs may be the cause. */
  slice?: Slice;
  /** For a step of a loop: programs that end with it, and hold more and more of what came before. */
  history?: () => Program[];
  /** These stand for what the same child had run in earlier jobs. */
  before?: Program[];
  /** Ways to get the numbers and texts that calls return, and that may be ids. The likeliest come first. */
  makers?: Recipe[];
}
