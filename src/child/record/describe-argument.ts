// Turns whatever a script passes into a value of a program. It runs none of the script's code, and never refuses.
import { types } from 'node:util';
import { describeValue } from '../../program/describe.js';
import {
  MOST_ARITY,
  stringValue,
  UNDEFINED,
  VIEW_WIDTHS,
  type BytesValue,
  type Value,
  type View,
} from '../../program/value.js';
import { ownValue } from '../functions.js';
import type { Handles } from './handles.js';
import { MOST_RECORDED_BYTES, type Paths } from './paths.js';

const MOST = { depth: 8, items: 64, parts: 400 };

function describeBytes(source: ArrayBufferView | ArrayBufferLike): Value {
  if (source.byteLength <= MOST_RECORDED_BYTES) return describeValue(source);
  const bytes = ArrayBuffer.isView(source)
    ? Buffer.from(source.buffer, source.byteOffset, MOST_RECORDED_BYTES)
    : Buffer.from(source, 0, MOST_RECORDED_BYTES);
  const view = Buffer.isBuffer(source) ? 'Buffer' : (Reflect.get(source, Symbol.toStringTag) as View);
  if (!Object.hasOwn(VIEW_WIDTHS, view)) return UNDEFINED;
  // Its start is repeated to its length, since other arguments may have to agree with that.
  const { fill } = describeValue(bytes) as BytesValue;
  return { kind: 'bytes', view, length: source.byteLength / VIEW_WIDTHS[view], fill };
}

function describeText(text: string): Value {
  if (text.length <= MOST_RECORDED_BYTES) return stringValue(text);
  const period = (text + text).indexOf(text, 1);
  return period <= MOST_RECORDED_BYTES
    ? { kind: 'string', value: text.slice(0, period), repeat: text.length / period }
    : stringValue(text.slice(0, MOST_RECORDED_BYTES));
}

function describeCallback(callback: object): Value {
  const length = ownValue(callback, 'length');
  const isUsual =
    typeof length === 'number' && Number.isInteger(length) && length > 0 && length <= MOST_ARITY;
  return {
    kind: 'callback',
    ...(isUsual && { arity: length }),
    ...(types.isGeneratorFunction(callback) && { generator: true }),
  };
}

export function describeArgument(argument: unknown, handles: Handles, paths: Paths): Value {
  let parts = 0;

  function describeObject(object: object, depth: number): Value {
    if (ArrayBuffer.isView(object) || types.isAnyArrayBuffer(object)) return describeBytes(object);
    if (types.isDate(object)) return { kind: 'oddity', name: 'date' };
    if (depth === MOST.depth || parts > MOST.parts || types.isProxy(object))
      return { kind: 'object', fields: [] };
    const inner = (key: string) => describe(ownValue(object, key), depth + 1);
    if (Array.isArray(object))
      return {
        kind: 'array',
        items: Array.from({ length: Math.min(object.length, MOST.items) }, (_, at) => inner(String(at))),
      };
    const keys = Object.keys(object).slice(0, MOST.items);
    return { kind: 'object', fields: keys.map((key) => ({ key, value: inner(key) })) };
  }

  function describe(part: unknown, depth: number): Value {
    parts++;
    const known = handles.get(part);
    if (known) return known.value;
    handles.noteOwn(part);
    if (typeof part === 'string') return paths.describe(part) ?? describeText(part);
    if (typeof part === 'function') handles.given.add(part);
    if (typeof part === 'function' && !types.isProxy(part)) return describeCallback(part);
    if (typeof part === 'symbol') return { kind: 'oddity', name: 'symbol' };
    return typeof part === 'object' && part !== null ? describeObject(part, depth) : describeValue(part);
  }

  try {
    return describe(argument, 0);
  } catch {
    // A buffer is detached, or of a class that programs do not have.
    return UNDEFINED;
  }
}
