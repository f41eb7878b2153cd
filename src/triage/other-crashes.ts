// A program that is changed to examine one crash may meet another, which must not be dropped.
import { sameFault } from '../detect/crash/same-fault.js';
import type { Crash, FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';

/** The same reproducer, which also shows `see` each program that fails in a forked child. */
function observed(reproducer: Reproducer, see: (failing: FailingProgram) => void): Reproducer {
  return {
    timeoutMs: reproducer.timeoutMs,
    async run(programs, how) {
      const outcome = await reproducer.run(programs, how);
      const program = programs[outcome.run.index];
      if (how === 'fork' && outcome.type === 'crash' && program) see({ program, outcome });
      return outcome;
    },
    rerun: (slice) => reproducer.rerun(slice),
    withStandIns: () => reproducer.withStandIns(),
    withTimeout: (milliseconds) => observed(reproducer.withTimeout(milliseconds), see),
  };
}

/** `others` gains the crashes that `watched` meets at other sites than the one under examination. */
export function keepingOthers(
  reproducer: Reproducer,
  { outcome, surface }: Pick<Crash, 'outcome' | 'surface'>,
): { watched: Reproducer; others: Crash[] } {
  const others: Crash[] = [];
  const watched = observed(reproducer, (failing) => {
    if (failing.outcome.exit.phase === 'call' && !sameFault('site', outcome, failing.outcome))
      others.push({ ...failing, surface });
  });
  return { watched, others };
}
