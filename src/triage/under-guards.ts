// A guard page catches an overrun where it is made. Without one it shows later, or as a null pointer.
import { isThroughUnsetPointer, isWildAccess, NULL_PAGES } from '../detect/crash/recognisers/signals.js';
import { functionOf } from '../detect/crash/wild-access.js';
import { textBytes } from '../mutate/data.js';
import { GUARDED, type Program, type Step } from '../program/program.js';
import type { Value } from '../program/value.js';
import { rewriteSteps } from '../program/walk.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { omit } from '../support/omit.js';
import { attempt } from './attempt.js';
import type { TriageView } from './view.js';

const SMALL = { from: 0x8000, length: 64 };

/** Every buffer becomes one that can be guarded, and has at least a byte. */
function guarded(program: Program): Program {
  const value = (old: Value): Value =>
    old.kind === 'bytes' && (old.length === 0 || old.backing === 'detached' || old.backing === 'shared')
      ? { ...omit(old, 'backing'), length: Math.max(1, old.length) }
      : old;
  return {
    ...program,
    steps: rewriteSteps(program.steps, { value }),
    watch: GUARDED,
  };
}

/** A pointer that was never set is null in one run and wild in the next. In a guarded block it is always the same. */
async function withFreshBlocks(
  start: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram> {
  const { diagnosis, exit } = start.outcome;
  const { watch, ending } = start.program;
  if (diagnosis.kind !== 'segfault' || !exit.record || watch?.heap || watch?.check || ending) return start;
  const program: Program = { ...start.program, watch: { ...watch, heap: 'after' } };
  const outcome = await attempt(reproducer, program);
  if (
    !outcome ||
    outcome.run.entry !== start.outcome.run.entry ||
    !isThroughUnsetPointer(outcome.exit.record)
  )
    return start;
  // A null that got past the unset pointer, and struck elsewhere, is a fault of its own.
  const { isTarget } = view;
  const place = !isWildAccess(exit.record) && functionOf(exit, isTarget);
  return place && place !== functionOf(outcome.exit, isTarget) ? start : { program, outcome };
}

async function atGuardPage(
  start: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram> {
  const { isTarget } = view;
  const { diagnosis, exit } = start.outcome;
  const place = functionOf(exit, isTarget);
  const program = guarded(start.program);
  const isSegfault = diagnosis.kind === 'segfault';
  const meetsEmptyBuffer =
    isSegfault &&
    (exit.record?.address ?? NULL_PAGES) < NULL_PAGES &&
    JSON.stringify(program.steps) !== JSON.stringify(start.program.steps);
  const showsLate = diagnosis.kind === 'heap-corruption' || (isSegfault && exit.record && !place);
  if (start.program.ending || !(meetsEmptyBuffer || showsLate)) return start;
  const outcome = await attempt(reproducer, program);
  const isSameFault =
    outcome?.exit.record?.facts?.detector && (showsLate || functionOf(outcome.exit, isTarget) === place);
  return outcome && isSameFault ? { program, outcome } : start;
}

/** A large or resizable buffer has no guards, and faults only by luck. A plain one may show the same fault surely. */
async function withPlainBuffers(
  start: FailingProgram,
  reproducer: Reproducer,
  { isTarget }: TriageView,
): Promise<FailingProgram> {
  const { diagnosis, exit } = start.outcome;
  // A plain buffer cannot shrink, but loses its memory when it is detached.
  const step = (old: Step): Step => (old.op === 'resize' ? { op: 'detach', target: old.target } : old);
  const value = (old: Value): Value => {
    if (old.kind === 'bytes' && old.backing === 'resizable') return omit(old, 'backing');
    if (old.kind === 'bytes') return old.length > SMALL.from ? { ...old, length: SMALL.length } : old;
    return old.kind === 'grown' && old.form === 'Buffer' ? textBytes(old.parts.join('')) : old;
  };
  const steps = rewriteSteps(start.program.steps, { value, step });
  const isWild = diagnosis.kind === 'segfault' && exit.record && isWildAccess(exit.record);
  if (!isWild || JSON.stringify(steps) === JSON.stringify(start.program.steps)) return start;
  for (const bytes of ['after', 'before'] as const) {
    const program: Program = { steps, watch: { bytes } };
    const outcome = await attempt(reproducer, program);
    if (
      outcome?.exit.record?.facts?.detector &&
      functionOf(outcome.exit, isTarget) === functionOf(exit, isTarget)
    )
      return { program, outcome };
  }
  return start;
}

/** The same fault as a guard catches it, or else as it was. */
export const underGuards = async (
  start: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram> =>
  withFreshBlocks(
    await atGuardPage(await withPlainBuffers(start, reproducer, view), reproducer, view),
    reproducer,
    view,
  );
