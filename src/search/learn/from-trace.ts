// Each question that the addon asks Node-API says what it expects.
import { frontierOf, questionsAsked, type TraceEvent } from '../../protocol/trace.js';
import type { Path } from '../../program/places.js';
import type { Shape, Slot } from '../../program/shape.js';
import { addShape, openSlot } from './slots.js';

const BY_FUNCTION: [RegExp, Shape][] = [
  [/_value_int32$/, { type: 'number', format: 'int32' }],
  [/_value_uint32$/, { type: 'number', format: 'uint32' }],
  [/_value_int64$/, { type: 'number', format: 'int64' }],
  [/_value_double$|_to_number$/, { type: 'number' }],
  [/_bool$/, { type: 'boolean' }],
  [/_bigint_/, { type: 'bigint' }],
  [/_string/, { type: 'string' }],
  [/_arraybuffer/, { type: 'bytes', view: 'ArrayBuffer' }],
  [/_dataview/, { type: 'bytes', view: 'DataView' }],
  [/_buffer/, { type: 'bytes', view: 'Buffer' }],
  [/_typedarray/, { type: 'bytes' }],
  [/_array(_length)?$/, { type: 'array', element: { shapes: [] } }],
  [/_date/, { type: 'date' }],
  [/_external$|wrap$|_type_tag$|_instanceof$/, { type: 'handle' }],
  [/_call_function$|_make_callback$|_threadsafe_function$|_new_instance$/, { type: 'function' }],
  [/_property_names$|_to_object$/, { type: 'object', fields: [] }],
];

const shapes = new Map<string, Shape | undefined>();

export function shapeAskedBy(call: string): Shape | undefined {
  if (!shapes.has(call)) shapes.set(call, BY_FUNCTION.find(([pattern]) => pattern.test(call))?.[1]);
  return shapes.get(call);
}

/** Adds what the trace shows to `params`. Gives the number of arguments fetched, and the last place asked about. */
export function learnFromTrace(params: Slot[], events: TraceEvent[]): { fetched?: number; frontier?: Path } {
  let fetched: number | undefined;
  for (const { call, answer } of events)
    if (call === 'napi_get_cb_info') fetched = Math.max(fetched ?? 0, answer);
  for (const { call, place, key } of questionsAsked(events)) {
    const shape = shapeAskedBy(call);
    // A binding may fetch, and ask the type of, more arguments than it takes.
    if (shape) addShape(openSlot(params, place), shape);
    else if (key !== '') openSlot(params, [...place, key]);
    // A slot keeps one view for a shape without one, which would hide that it takes typed arrays too.
    const others =
      call === 'napi_is_typedarray' &&
      events.some((other) => other.call === 'napi_is_dataview' && String(other.place) === String(place));
    if (others)
      for (const view of ['DataView', 'Buffer'] as const)
        addShape(openSlot(params, place), { type: 'bytes', view });
  }
  return { fetched, frontier: frontierOf(events) };
}
