import { MEMORY_KINDS } from '../detect/crash/memory-kinds.js';
import { sameFault } from '../detect/crash/same-fault.js';
import type { Misuse, Program } from '../program/program.js';
import { shrink } from '../program/shrink.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { attempt, inFork } from './attempt.js';
import { misuseIn } from './misuse.js';
import { blamedEntry } from './verdict.js';
import type { TriageView } from './view.js';

/**
 * Another entry that shares the faulty code has failed by itself, which tells nothing of the first.
 * A damaged heap is the exception, since any call may be the one that notices it.
 */
const isOfSibling = (first: FailingProgram, other: FailingProgram): boolean =>
  [first, other].every(({ outcome }) => outcome.exit.phase === 'call') &&
  blamedEntry(first.program, first.outcome) !== blamedEntry(other.program, other.outcome) &&
  first.outcome.diagnosis.kind !== 'heap-corruption' &&
  sameFault('site', first.outcome, other.outcome);

/** The smallest program that fails at the same site, or of the same misuse. */
export async function minimise(
  start: FailingProgram & { misuse?: Misuse },
  reproducer: Reproducer,
  view: TriageView,
  hasTime: () => boolean,
  mostRuns = Infinity,
): Promise<FailingProgram> {
  let runs = 0;
  const mayContinue = () => runs < mostRuns && hasTime();
  const misuse = misuseIn(start, view);
  const isSame = (program: Program, other: CrashOutcome | undefined): other is CrashOutcome =>
    sameFault(start.misuse ? 'export' : 'shrinking', start.outcome, other) &&
    !isOfSibling(start, { program, outcome: other }) &&
    misuseIn({ program, outcome: other }, view) === misuse;

  /** An earlier candidate of a batch may have done the damage. With `isCareful`, each that fails is run again alone. */
  async function shrunk(isCareful: boolean): Promise<FailingProgram & { hasFailedAlone: boolean }> {
    let { outcome } = start;
    let hasFailedAlone = true;
    async function firstFailing(candidates: Program[]): Promise<Program | undefined> {
      for (
        let rest = candidates.filter((program) => view.mayRun(program));
        rest.length > 0 && mayContinue();
      ) {
        runs++;
        const scripted = rest.findIndex(({ ending }) => ending);
        const batch = rest.slice(0, scripted < 0 ? undefined : Math.max(scripted, 1));
        const found = await (batch.length === 1 ? attempt(reproducer, batch[0]!) : inFork(reproducer, batch));
        const at = found
          ? Math.min(batch.length === 1 ? 0 : found.run.index, batch.length - 1)
          : batch.length - 1;
        const runsAgain = isCareful && at > 0 && isSame(batch[at]!, found);
        const again = runsAgain ? await attempt(reproducer, batch[at]!) : found;
        if (isSame(batch[at]!, again)) {
          outcome = again;
          hasFailedAlone = runsAgain || at === 0;
          return batch[at];
        }
        rest = rest.slice(at + 1);
      }
      return undefined;
    }
    const program = await shrink(start.program, firstFailing, mayContinue);
    return { program, outcome, hasFailedAlone };
  }

  // Damage to memory often outlasts its program. Other faults seldom do, so for them one check at the end is enough.
  const { hasFailedAlone, ...small } = await shrunk(MEMORY_KINDS.includes(start.outcome.diagnosis.kind));
  if (hasFailedAlone) return small;
  const alone = await attempt(reproducer, small.program);
  if (isSame(small.program, alone)) return { program: small.program, outcome: alone };
  runs = 0;
  const { program, outcome } = await shrunk(true);
  return { program, outcome };
}
