// The file that a child maps and the supervisor reads. native/process/journal.h mirrors its start.
import { TURN_WORDS } from '../mutate/loop.js';
import type { Phase } from './exit-info.js';

/** A child's inherited descriptors. */
export const CONTROL_FD = 3;
export const JOURNAL_FD = 4;
export const COVERAGE_FD = 5;

/** The 32-bit words of the head. */
export const WORD = {
  crashLength: 0,
  traceLength: 1,
  /** The job has ended, so whatever ends the process now is no fault. */
  finished: 2,
  /** Changes with each call. The watchdog looks for it to stand still. */
  beat: 3,
  /** The program that is running. While inspecting, the property that is being read. */
  index: 4,
  phase: 5,
  /** The running call's entry, by its place in the job's `names`. */
  entry: 6,
  /** One more than the index of the program that the trace belongs to. */
  traced: 7,
  logLength: 8,
  jobLength: 9,
  /** Set once a fresh Node has got as far as our code. */
  started: 10,
  /** Milliseconds that the running call may take beyond its limit, since CUDA has to start or to compile. */
  allowance: 11,
  /** How many turns a loop has begun, and its clock in microseconds as the last one ended. */
  turns: 12,
  clock: 13,
  /** From here on, calls and accepted calls for each of the job's `names`. */
  counters: 16,
} as const;

export const HEAD_WORDS = 1024;
export const MOST_NAMES = (HEAD_WORDS - WORD.counters) / 2;

export const PHASES: Phase[] = ['load', 'setup', 'call', 'async', 'gc', 'exit'];
export const PHASE = { load: 0, setup: 1, call: 2, async: 3, gc: 4, exit: 5 } as const;

const KIB = 1024;

export interface Region {
  start: number;
  bytes: number;
}

export const CRASH: Region = { start: 4 * KIB, bytes: 60 * KIB };
export const TRACE: Region = { start: 64 * KIB, bytes: 64 * KIB };
/** The child's messages, a line of JSON each. */
export const LOG: Region = { start: 128 * KIB, bytes: 8 * KIB * KIB };
export const MOST_TURNS = 2 ** 15;
export const TURNS: Region = { start: LOG.start + LOG.bytes, bytes: 4 * TURN_WORDS * MOST_TURNS };
/** The supervisor's order, as JSON. Only the part in use takes memory. */
export const JOB: Region = { start: TURNS.start + TURNS.bytes, bytes: 128 * KIB * KIB };

export const JOURNAL_BYTES = JOB.start + JOB.bytes;
