// A pointer that was never set, or is of another type, faults at a different place each time.
// Such a fault is known by the misuse behind it, so that it is one finding and the same one under every seed.
import { decodeTrace, type TraceEvent } from '../protocol/trace.js';
import { shapeAskedBy } from '../learn/from-trace.js';
import { withArgument } from '../program/places.js';
import { callsOf, type Misuse, type Program } from '../program/program.js';
import { onItsReceiver } from '../program/shrink.js';
import type { Shape } from '../program/shape.js';
import { numberValue, stringValue, type Value } from '../program/value.js';
import type { Bench } from '../executor/reproducer.js';
import { isSameKind, MEMORY_KINDS, type Failure, type Grounds } from '../crash/outcome-of.js';
import type { Isolated } from './isolate.js';
import { functionOf, strayCause } from '../crash/wild-access.js';
import { underGuards } from './under-guards.js';
import type { Fault } from './verdict.js';

const MOST_REPAIRS = 8;

/** The first question about an argument that failed, and that was not followed by another try that succeeded. */
export function failedQuestion(events: TraceEvent[]): TraceEvent | undefined {
  return events.find(({ status, subject }, at) => {
    const isRetry = (later: TraceEvent) =>
      later.status === 0 &&
      String(later.subject) === String(subject) &&
      /_get_(value|\w+_info)/.test(later.call);
    return status !== 0 && subject !== undefined && !events.slice(at).some(isRetry);
  });
}

/** What the program and the trace suggest. Only `settle` shows that a failed status is the cause. */
export function misuseIn(
  { program, failure }: Isolated,
  { takesForeignHandle }: Grounds,
): Misuse | undefined {
  const { diagnosis, death, run } = failure;
  if (!MEMORY_KINDS.includes(diagnosis.kind) || diagnosis.excuse) return undefined;
  const hasOtherReceiver = callsOf(program).some(
    ({ self, entry }) => self?.kind === 'ref' && entry.includes('#'),
  );
  if (hasOtherReceiver || takesForeignHandle?.(program)) return 'foreign object';
  return ['call', 'async', 'gc'].includes(death.phase) && failedQuestion(decodeTrace(run.trace ?? ''))
    ? 'unchecked status'
    : undefined;
}

/** An earlier call took a handle of the wrong type. That call is the one to blame, and is tried by itself. */
export function isAftermath({ steps }: Program, { takesForeignHandle }: Grounds): boolean {
  const last = steps.findLastIndex(({ op }) => op === 'call');
  return takesForeignHandle?.({ steps: steps.slice(0, last) }) ?? false;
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

/** The program with a value of the right type where the addon's question failed. */
function repaired({ program, failure }: Isolated): Program | undefined {
  const failed = failedQuestion(decodeTrace(failure.run.trace ?? ''));
  if (!Array.isArray(failed?.subject)) return undefined;
  const shape = shapeAskedBy(failed.call) ?? {
    type: failed.call === 'napi_create_reference' ? 'function' : 'object',
  };
  const bytes: Value = {
    kind: 'bytes',
    view: ('view' in shape && shape.view) || 'Uint8Array',
    length: 64,
    fill: '',
  };
  const value = shape.type === 'bytes' ? bytes : PLAINEST[shape.type];
  return value && withArgument(program, failed.subject, value);
}

/** Only the last call is traced, so one that dies before it must become the last. */
async function upToFault(start: Isolated, bench: Bench): Promise<Isolated> {
  const { program, failure } = start;
  const { entry } = failure.run;
  if (failure.death.phase !== 'call' || callsOf(program).at(-1)?.entry === entry) return start;
  const end = program.steps.findLastIndex((step) => step.op === 'call' && step.entry === entry) + 1;
  if (end === 0) return start;
  const shorter = { ...program, steps: program.steps.slice(0, end) };
  const again = await bench.attempt(shorter);
  const isSame =
    again?.run.entry === entry &&
    again !== undefined &&
    isSameKind(again.diagnosis.kind, failure.diagnosis.kind);
  return isSame ? { program: shorter, failure: again } : start;
}

/** Finds the form in which a memory fault is best known, and the misuse, if one causes it. */
export async function settle(found: Isolated, bench: Bench): Promise<Isolated & { misuse?: Misuse }> {
  const { grounds } = bench;
  const start = await upToFault(found, bench);
  let current = start;
  // The receiver may be of the right class after all.
  if (callsOf(start.program).some(({ self }) => self?.kind === 'ref')) {
    const steps = start.program.steps.map((step) =>
      step.op === 'call' && step.self?.kind === 'ref' ? onItsReceiver(step) : step,
    );
    const failure = await bench.attempt({ ...start.program, steps });
    if (failure?.diagnosis.site === start.failure.diagnosis.site)
      current = { program: { ...start.program, steps }, failure };
  }
  for (
    let repairs = 0;
    misuseIn(current, grounds) === 'unchecked status' && repairs < MOST_REPAIRS;
    repairs++
  ) {
    const program = repaired(current);
    const failure = program && (await bench.attempt(program));
    if (!program || failure?.diagnosis.site !== current.failure.diagnosis.site)
      return { ...current, misuse: 'unchecked status' };
    current = { program, failure };
  }
  if (misuseIn(current, grounds) === 'foreign object') return { ...current, misuse: 'foreign object' };
  return underGuards(current, bench);
}

/** The failure, with the misuse in place of where it happened to strike. */
export function knownBy(misuse: Misuse | undefined, failure: Failure, { isTarget }: Grounds): Failure {
  if (!misuse) return failure;
  // The length check that is missing for an empty buffer is the one that is missing for a short one.
  const place = misuse === 'empty buffer' ? functionOf(failure.death, isTarget) : undefined;
  const cause = place ? strayCause(place) : misuse;
  return { ...failure, diagnosis: { ...failure.diagnosis, site: misuse, cause } };
}

/** The program keeps the misuse, since a replay has not learned the types that tell it. */
export function ofMisuse(fault: Fault, misuse: Misuse | undefined, { grounds }: Bench): Fault {
  if (!misuse || !MEMORY_KINDS.includes(fault.failure.diagnosis.kind)) return fault;
  return {
    ...fault,
    program: { ...fault.program, misuse },
    failure: knownBy(misuse, fault.failure, grounds),
  };
}
