// What the trace of the last call says of its arguments.
import { shapeAskedBy } from '../../search/learn/from-trace.js';
import { familyOfShape } from '../../program/family.js';
import type { Path } from '../../program/places.js';
import { focusOf } from '../../program/program.js';
import type { Shape, Slot } from '../../program/shape.js';
import type { FailingProgram } from '../../protocol/crash.js';
import { decodeTrace, questionsAsked, type TraceEvent } from '../../protocol/trace.js';

export const isThrow = ({ call }: TraceEvent): boolean => call.startsWith('napi_throw');

export const isUnwrap = ({ call, status }: TraceEvent): boolean =>
  status === 0 && /_unwrap$|_external$/.test(call);

export const traceOf = ({ outcome }: FailingProgram): TraceEvent[] => decodeTrace(outcome.run.trace ?? '');

/** What the last call asked of Node-API since it last cleared an exception. Empty if another call failed. */
export function eventsOf(failing: FailingProgram): TraceEvent[] {
  const { program, outcome } = failing;
  const events = focusOf(program) === outcome.run.entry ? traceOf(failing) : [];
  const cleared = events.findLastIndex(({ call }) => call === 'napi_get_and_clear_last_exception');
  // node-addon-api clears an exception only to throw it again, and dies of the second throw.
  return outcome.diagnosis.kind === 'fatal-error' ? events : events.slice(cleared + 1);
}

/** The first question about an argument that failed, and that was not followed by another try that succeeded. */
export function failedQuestion(events: TraceEvent[]): TraceEvent | undefined {
  return events.find(({ status, place }, at) => {
    const isRetry = (later: TraceEvent) =>
      later.status === 0 && String(later.place) === String(place) && /_get_(value|\w+_info)/.test(later.call);
    return status !== 0 && place !== undefined && !events.slice(at).some(isRetry);
  });
}

export const shapeWantedBy = (call: string): Shape =>
  shapeAskedBy(call) ??
  (call === 'napi_create_reference' ? { type: 'function' } : { type: 'object', fields: [] });

/** The traced call read the value at that place as one of the slot's types, or read a part of it. */
export const isReadAs = ({ shapes }: Slot, path: Path, trace = ''): boolean =>
  questionsAsked(decodeTrace(trace)).some(({ call, place, status, answer, key }) => {
    const asked = key === '' ? shapeAskedBy(call)?.type : 'object';
    // Any value can be coerced.
    const isRead = status === 0 && (call.startsWith('napi_is_') ? answer === 1 : !call.includes('_coerce_'));
    return isRead && String(place) === String(path) && shapes.some((shape) => familyOfShape(shape) === asked);
  });

/** The last call got a pointer out of the value, and never asked for its type. */
export function isUnwrapped(failing: FailingProgram, where: 'this' | number): boolean {
  const asked = traceOf(failing).filter(({ place }) => String(place) === String(where));
  return asked.some(isUnwrap) && !asked.some(({ call }) => /_instanceof$|_type_tag$/.test(call));
}

/** The positions of the arguments that a call asked about, in order. */
export const positionsAsked = (events: TraceEvent[]): number[] =>
  events.flatMap(({ place }) => (Array.isArray(place) ? place[0] : []));
