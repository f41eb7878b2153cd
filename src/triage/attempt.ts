// Short ways to run programs, for those who ask only whether and how they fail.
import type { Program } from '../program/program.js';
import { crashOf, type CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';

type Attempt = Promise<CrashOutcome | undefined>;

export const inFork = async (reproducer: Reproducer, programs: Program[]): Attempt =>
  crashOf(await reproducer.run(programs, 'fork'));

export const inFreshNode = async (reproducer: Reproducer, program: Program): Attempt =>
  crashOf(await reproducer.run([program], 'fresh'));

export const asScript = async (reproducer: Reproducer, program: Program): Attempt =>
  crashOf(await reproducer.run([program], 'script'));

/** By the quickest way. An ending needs a real process to end. */
export const attempt = (reproducer: Reproducer, program: Program): Attempt =>
  program.ending ? asScript(reproducer, program) : inFork(reproducer, [program]);
