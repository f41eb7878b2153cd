// A pointer that was never set, or is of another type, faults at a different place each time.
// Such a fault is known by the misuse behind it, so that it is one finding and the same one under every seed.
import { isSameKind, MEMORY_KINDS } from '../crash/memory-kinds.js';
import { functionOf, wildAccessCause } from '../crash/wild-access.js';
import { shapeAskedBy } from '../learn/from-trace.js';
import { withArgument } from '../program/places.js';
import { callsOf, GUARDED, type Misuse, type Program } from '../program/program.js';
import type { Shape } from '../program/shape.js';
import { onItsReceiver } from '../program/shrink.js';
import { numberValue, stringValue, type Value } from '../program/value.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { decodeTrace, type TraceEvent } from '../protocol/trace.js';
import { attempt } from './attempt.js';
import { underGuards } from './under-guards.js';
import type { Fault } from './verdict.js';
import type { TriageView } from './view.js';

const MOST_REPAIRS = 8;

/** The first question about an argument that failed, and that was not followed by another try that succeeded. */
export function failedQuestion(events: TraceEvent[]): TraceEvent | undefined {
  return events.find(({ status, place }, at) => {
    const isRetry = (later: TraceEvent) =>
      later.status === 0 && String(later.place) === String(place) && /_get_(value|\w+_info)/.test(later.call);
    return status !== 0 && place !== undefined && !events.slice(at).some(isRetry);
  });
}

/** What the program and the trace suggest. Only `findMisuse` shows that a failed status is the cause. */
export function misuseIn(
  { program, outcome }: FailingProgram,
  view: Pick<TriageView, 'foreignCallsIn'>,
): Misuse | undefined {
  const { diagnosis, exit, run } = outcome;
  if (!MEMORY_KINDS.includes(diagnosis.kind) || diagnosis.excuse) return undefined;
  if (exit.record?.facts?.cudaUnchecked) return 'raw address';
  const hasOtherReceiver = callsOf(program).some(
    ({ self, entry }) => self?.kind === 'ref' && entry.includes('#'),
  );
  const last = callsOf(program).at(-1);
  if (hasOtherReceiver || view.foreignCallsIn(program).some((call) => call === last)) return 'foreign object';
  return ['call', 'async', 'gc'].includes(exit.phase) && failedQuestion(decodeTrace(run.trace ?? ''))
    ? 'unchecked status'
    : undefined;
}

const PLAINEST: Partial<Record<Shape['type'], Value>> = {
  number: numberValue(1),
  string: stringValue('a'),
  boolean: { kind: 'boolean', value: false },
  bigint: { kind: 'bigint', value: '1' },
  function: { kind: 'callback' },
  array: { kind: 'array', items: [] },
  object: { kind: 'object', fields: [] },
};

export const shapeWantedBy = (call: string): Shape =>
  shapeAskedBy(call) ??
  (call === 'napi_create_reference' ? { type: 'function' } : { type: 'object', fields: [] });

/** The program with a value of the right type where the addon's question failed. */
function repaired({ program, outcome }: FailingProgram): Program | undefined {
  const failed = failedQuestion(decodeTrace(outcome.run.trace ?? ''));
  if (!Array.isArray(failed?.place)) return undefined;
  const shape = shapeWantedBy(failed.call);
  const bytes: Value = {
    kind: 'bytes',
    view: ('view' in shape && shape.view) || 'Uint8Array',
    length: 64,
    fill: '',
  };
  const value = shape.type === 'bytes' ? bytes : PLAINEST[shape.type];
  return value && withArgument(program, failed.place, value);
}

/** Only the last call is traced, so one that dies before it must become the last. */
async function upToFault(start: FailingProgram, reproducer: Reproducer): Promise<FailingProgram> {
  const { program, outcome } = start;
  const { entry } = outcome.run;
  if (outcome.exit.phase !== 'call' || callsOf(program).at(-1)?.entry === entry) return start;
  const end = program.steps.findLastIndex((step) => step.op === 'call' && step.entry === entry) + 1;
  if (end === 0) return start;
  const shorter = { ...program, steps: program.steps.slice(0, end) };
  const again = await attempt(reproducer, shorter);
  const isSame =
    again?.run.entry === entry &&
    again !== undefined &&
    isSameKind(again.diagnosis.kind, outcome.diagnosis.kind);
  return isSame ? { program: shorter, outcome: again } : start;
}

/**
 * An earlier call that took a handle of the wrong type may have done the damage. It is blamed only if it fails
 * without the calls after it, since the type may have been guessed wrongly.
 */
async function toForeignCall(
  start: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram> {
  const { program } = start;
  const last = callsOf(program).at(-1);
  const foreign = view.foreignCallsIn(program).findLast((call) => call !== last);
  if (!foreign) return start;
  const steps = program.steps.slice(0, program.steps.indexOf(foreign) + 1);
  // Damage that it survives may still show at a guard page, or in a finalizer.
  const guarded: Program = { steps: [...steps, { op: 'gc' }], watch: GUARDED };
  for (const shorter of [{ ...program, steps }, guarded]) {
    const outcome = await attempt(reproducer, shorter);
    if (outcome?.type === 'crash')
      return toForeignCall(await upToFault({ program: shorter, outcome }, reproducer), reproducer, view);
  }
  return start;
}

/** Finds the form in which a memory fault is best known, and the misuse, if one causes it. */
export async function findMisuse(
  found: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram & { misuse?: Misuse }> {
  if (misuseIn(found, view) === 'raw address') return { ...found, misuse: 'raw address' };
  const start = await toForeignCall(await upToFault(found, reproducer), reproducer, view);
  let current = start;
  // The receiver may be of the right class after all.
  if (callsOf(start.program).some(({ self }) => self?.kind === 'ref')) {
    const steps = start.program.steps.map((step) =>
      step.op === 'call' && step.self?.kind === 'ref' ? onItsReceiver(step) : step,
    );
    const outcome = await attempt(reproducer, { ...start.program, steps });
    if (outcome?.diagnosis.site === start.outcome.diagnosis.site)
      current = { program: { ...start.program, steps }, outcome };
  }
  for (let repairs = 0; misuseIn(current, view) === 'unchecked status' && repairs < MOST_REPAIRS; repairs++) {
    const program = repaired(current);
    const outcome = program && (await attempt(reproducer, program));
    if (!program || outcome?.diagnosis.site !== current.outcome.diagnosis.site)
      return { ...current, misuse: 'unchecked status' };
    current = { program, outcome };
  }
  if (misuseIn(current, view) === 'foreign object') return { ...current, misuse: 'foreign object' };
  return underGuards(current, reproducer, view);
}

/** The outcome, with the misuse in place of where it happened to strike. */
export function knownBy(
  misuse: Misuse | undefined,
  outcome: CrashOutcome,
  { isTarget }: TriageView,
): CrashOutcome {
  if (!misuse) return outcome;
  // The length check that is missing for an empty buffer is the one that is missing for a short one.
  const place = misuse === 'empty buffer' ? functionOf(outcome.exit, isTarget) : undefined;
  const cause = place ? wildAccessCause(place) : misuse;
  return { ...outcome, diagnosis: { ...outcome.diagnosis, site: misuse, cause } };
}

/** The program keeps the misuse, since a replay has not learned the types that tell it. */
export function ofMisuse(fault: Fault, misuse: Misuse | undefined, view: TriageView): Fault {
  if (!misuse || !MEMORY_KINDS.includes(fault.outcome.diagnosis.kind)) return fault;
  return {
    ...fault,
    program: { ...fault.program, misuse },
    outcome: knownBy(misuse, fault.outcome, view),
  };
}
