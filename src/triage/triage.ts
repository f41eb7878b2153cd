// The way into triage. It calls nothing back: all that it learns is in what it returns.
import { sameFault } from '../crash/same-fault.js';
import type { Crash, FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { investigate } from './investigate.js';
import { duplicateOf, likelyEntry, type Verdict } from './verdict.js';
import type { Effort, TriageView } from './view.js';

export interface TriageResult {
  verdict: Verdict;
  /** Crashes at other sites, which it met as it changed the program. */
  others: Crash[];
}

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

export async function triage(
  crash: Crash,
  reproducer: Reproducer,
  view: TriageView,
  effort: Effort,
): Promise<TriageResult> {
  const others: Crash[] = [];
  const keepIfOther = (failing: FailingProgram) => {
    if (failing.outcome.exit.phase === 'call' && !sameFault('site', crash.outcome, failing.outcome))
      others.push({ ...failing, surface: crash.surface });
  };
  const verdict =
    duplicateOf(crash.outcome, likelyEntry(crash) ?? '', view) ??
    (await investigate(crash, observed(reproducer, keepIfOther), view, effort));
  return { verdict, others };
}
