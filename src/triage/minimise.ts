import { isThroughUnsetPointer } from '../crash/recognisers/signals.js';
import type { Misuse, Program } from '../program/program.js';
import { shrink } from '../program/shrink.js';
import type { Reproducer } from '../executor/reproducer.js';
import type { CrashOutcome } from '../crash/outcome-of.js';
import type { Isolated } from './isolate.js';
import { misuseIn } from './misuse.js';

/** The smallest program that fails at the same site, or of the same misuse. */
export async function minimise(
  start: Isolated & { misuse?: Misuse },
  reproducer: Reproducer,
  mayContinue: () => boolean,
): Promise<Isolated> {
  let { outcome } = start;
  const misuse = misuseIn(start, reproducer.context);
  const runningIn = ({ exit }: CrashOutcome) => exit.record?.facts?.native;
  const isUnset = ({ exit }: CrashOutcome) => !start.misuse && isThroughUnsetPointer(exit.record);
  const isSame = (program: Program, other: CrashOutcome | undefined): other is CrashOutcome =>
    other !== undefined &&
    misuseIn({ program, outcome: other }, reproducer.context) === misuse &&
    isUnset(other) === isUnset(start.outcome) &&
    (start.misuse
      ? runningIn(other) === runningIn(start.outcome)
      : other.diagnosis.site === start.outcome.diagnosis.site);

  async function firstFailing(candidates: Program[]): Promise<Program | undefined> {
    for (
      let rest = candidates.filter((program) => reproducer.context.mayRun?.(program) ?? true);
      rest.length > 0 && mayContinue();
    ) {
      const scripted = rest.findIndex(({ ending }) => ending);
      const batch = rest.slice(0, scripted < 0 ? undefined : Math.max(scripted, 1));
      const found = await (batch.length === 1 ? reproducer.attempt(batch[0]!) : reproducer.batch(batch));
      const at = found
        ? Math.min(batch.length === 1 ? 0 : found.run.index, batch.length - 1)
        : batch.length - 1;
      // An earlier candidate may have done the damage.
      const alone = at > 0 && isSame(batch[at]!, found) ? await reproducer.attempt(batch[at]!) : found;
      if (isSame(batch[at]!, alone)) {
        outcome = alone;
        return batch[at];
      }
      rest = rest.slice(at + 1);
    }
    return undefined;
  }

  const program = await shrink(start.program, firstFailing, mayContinue);
  return { program, outcome };
}
