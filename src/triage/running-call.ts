import { sameFault } from '../detect/crash/same-fault.js';
import { callsOf } from '../program/program.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { attempt } from './attempt.js';

/** The steps as far as the call that was running. Only the last call is traced, so that one must become the last. */
export async function upToRunning(start: FailingProgram, reproducer: Reproducer): Promise<FailingProgram> {
  const { steps, repeat } = start.program;
  const { exit, run } = start.outcome;
  const calls = callsOf(start.program);
  const ofEntry = calls.filter(({ entry }) => entry === run.entry);
  const made = run.counts.find(({ name }) => name === run.entry)?.calls ?? 0;
  // Over many rounds, the count does not tell which of the entry's calls it was.
  const running = (repeat ? undefined : ofEntry[made - 1]) ?? ofEntry.at(-1);
  if (exit.phase !== 'call' || !running || running === calls.at(-1)) return start;
  const program = { ...start.program, steps: steps.slice(0, steps.indexOf(running) + 1) };
  const outcome = await attempt(reproducer, program);
  return sameFault('kind', start.outcome, outcome) && outcome.run.entry === run.entry
    ? { program, outcome }
    : start;
}
