import { isThroughUnsetPointer } from '../crash/recognisers/signals.js';
import type { Misuse, Program } from '../program/program.js';
import { shrink } from '../program/shrink.js';
import type { Bench } from '../executor/reproducer.js';
import type { Failure } from '../crash/outcome-of.js';
import type { Isolated } from './isolate.js';
import { misuseIn } from './misuse.js';

/** The smallest program that fails at the same site, or of the same misuse. */
export async function minimise(
  start: Isolated & { misuse?: Misuse },
  bench: Bench,
  mayContinue: () => boolean,
): Promise<Isolated> {
  let { failure } = start;
  const misuse = misuseIn(start, bench.grounds);
  const runningIn = ({ death }: Failure) => death.record?.facts?.native;
  const isUnset = ({ death }: Failure) => !start.misuse && isThroughUnsetPointer(death.record);
  const isSame = (program: Program, other: Failure | undefined): other is Failure =>
    other !== undefined &&
    misuseIn({ program, failure: other }, bench.grounds) === misuse &&
    isUnset(other) === isUnset(start.failure) &&
    (start.misuse
      ? runningIn(other) === runningIn(start.failure)
      : other.diagnosis.site === start.failure.diagnosis.site);

  async function firstFailing(candidates: Program[]): Promise<Program | undefined> {
    for (
      let rest = candidates.filter((program) => bench.grounds.mayRun?.(program) ?? true);
      rest.length > 0 && mayContinue();
    ) {
      const scripted = rest.findIndex(({ ending }) => ending);
      const batch = rest.slice(0, scripted < 0 ? undefined : Math.max(scripted, 1));
      const found = await (batch.length === 1 ? bench.attempt(batch[0]!) : bench.batch(batch));
      const at = found
        ? Math.min(batch.length === 1 ? 0 : found.run.index, batch.length - 1)
        : batch.length - 1;
      // An earlier candidate may have done the damage.
      const alone = at > 0 && isSame(batch[at]!, found) ? await bench.attempt(batch[at]!) : found;
      if (isSame(batch[at]!, alone)) {
        failure = alone;
        return batch[at];
      }
      rest = rest.slice(at + 1);
    }
    return undefined;
  }

  const program = await shrink(start.program, firstFailing, mayContinue);
  return { program, failure };
}
