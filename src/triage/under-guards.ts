// A guard page catches an overrun where it is made. Without one it shows later, or as a null pointer.
import { isThroughUnsetPointer, isWildAccess, NULL_PAGES } from '../crash/recognisers/signals.js';
import type { Program } from '../program/program.js';
import type { Value } from '../program/value.js';
import { rewriteSteps } from '../program/walk.js';
import { omit } from '../support/omit.js';
import type { Bench } from '../executor/reproducer.js';
import type { Isolated } from './isolate.js';
import { functionOf } from '../crash/wild-access.js';

/** Every buffer becomes one that can be guarded, and has at least a byte. */
function guarded(program: Program): Program {
  const value = (old: Value): Value =>
    old.kind === 'bytes' && (old.length === 0 || old.backing === 'detached' || old.backing === 'shared')
      ? { ...omit(old, 'backing'), length: Math.max(1, old.length) }
      : old;
  return {
    ...program,
    steps: rewriteSteps(program.steps, { value }),
    watch: { bytes: 'after', heap: 'after' },
  };
}

/** A pointer that was never set is null in one run and wild in the next. In a guarded block it is always the same. */
async function withFreshBlocks(start: Isolated, bench: Bench): Promise<Isolated> {
  const { diagnosis, death } = start.failure;
  const { watch, ending } = start.program;
  if (diagnosis.kind !== 'segfault' || !death.record || watch?.heap || watch?.check || ending) return start;
  const program: Program = { ...start.program, watch: { ...watch, heap: 'after' } };
  const failure = await bench.attempt(program);
  if (
    !failure ||
    failure.run.entry !== start.failure.run.entry ||
    !isThroughUnsetPointer(failure.death.record)
  )
    return start;
  // A null that got past the unset pointer, and struck elsewhere, is a fault of its own.
  const { isTarget } = bench.grounds;
  const place = !isWildAccess(death.record) && functionOf(death, isTarget);
  return place && place !== functionOf(failure.death, isTarget) ? start : { program, failure };
}

async function atGuardPage(start: Isolated, bench: Bench): Promise<Isolated> {
  const { isTarget } = bench.grounds;
  const { diagnosis, death } = start.failure;
  const place = functionOf(death, isTarget);
  const program = guarded(start.program);
  const isSegfault = diagnosis.kind === 'segfault';
  const meetsEmptyBuffer =
    isSegfault &&
    (death.record?.address ?? NULL_PAGES) < NULL_PAGES &&
    JSON.stringify(program.steps) !== JSON.stringify(start.program.steps);
  const showsLate = diagnosis.kind === 'heap-corruption' || (isSegfault && death.record && !place);
  if (start.program.ending || !(meetsEmptyBuffer || showsLate)) return start;
  const failure = await bench.attempt(program);
  const isSameFault =
    failure?.death.record?.facts?.detector && (showsLate || functionOf(failure.death, isTarget) === place);
  return failure && isSameFault ? { program, failure } : start;
}

/** The same fault as a guard catches it, or else as it was. */
export const underGuards = async (start: Isolated, bench: Bench): Promise<Isolated> =>
  withFreshBlocks(await atGuardPage(start, bench), bench);
