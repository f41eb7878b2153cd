import { types } from 'node:util';
import {
  numberValue,
  stringValue,
  UNDEFINED,
  VIEW_WIDTHS,
  type BytesValue,
  type Value,
  type View,
} from './value.js';

/** A value that plain data cannot stand for. */
export class IndescribableError extends Error {
  override readonly name = 'IndescribableError';
}

const DEEPEST = 64;

/**
 * The `Value` that rebuilds `value`. A function becomes a callback that returns undefined.
 * `place` names the value in errors; `objection` may give a reason to refuse any object in it.
 */
export function describeValue(
  value: unknown,
  place = 'the value',
  objection?: (part: object) => string | undefined,
): Value {
  const describe = (part: unknown, at: string, parents: object[]): Value => {
    if (part === null) return { kind: 'null' };
    if (typeof part !== 'object') return describePrimitive(part) ?? refuse(at, 'a symbol');
    const reason = objection?.(part);
    if (reason) throw new IndescribableError(`${at} ${reason}`);
    if (parents.includes(part)) refuse(at, 'circular');
    if (parents.length >= DEEPEST) refuse(place, `nested more than ${DEEPEST} deep`);
    if (ArrayBuffer.isView(part) || types.isAnyArrayBuffer(part)) return describeBytes(part, at);

    const inner = (item: unknown, step: string) => describe(item, at + step, [...parents, part]);
    if (Array.isArray(part))
      return { kind: 'array', items: Array.from(part, (item, i) => inner(item, `[${i}]`)) };
    const prototype = Object.getPrototypeOf(part) as object | null;
    if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
      refuse(at, `an instance of ${prototype.constructor.name}`);
    }
    if (types.isExternal(part)) refuse(at, 'a native handle');
    if (Object.getOwnPropertySymbols(part).length > 0) refuse(at, 'an object with symbol keys');
    const fields = Object.entries(Object.getOwnPropertyDescriptors(part)).map(([key, property]) => {
      if (!('value' in property)) refuse(`${at}.${key}`, 'an accessor');
      return { key, value: inner(property.value, `.${key}`) };
    });
    return { kind: 'object', fields };
  };
  return describe(value, place, []);
}

function describePrimitive(value: unknown): Value | undefined {
  if (value === undefined) return UNDEFINED;
  if (typeof value === 'boolean') return { kind: 'boolean', value };
  if (typeof value === 'number') return numberValue(value);
  if (typeof value === 'bigint') return { kind: 'bigint', value: String(value) };
  if (typeof value === 'string') return stringValue(value);
  return typeof value === 'function' ? { kind: 'callback' } : undefined;
}

function describeBytes(source: ArrayBufferView | ArrayBufferLike, place: string): BytesValue {
  const isView = ArrayBuffer.isView(source);
  const tag = Object.prototype.toString.call(source).slice('[object '.length, -1);
  const view = (Buffer.isBuffer(source) ? 'Buffer' : isView ? tag : 'ArrayBuffer') as View;
  if (!(view in VIEW_WIDTHS)) refuse(place, `a ${tag}`);
  const bytes = isView
    ? Buffer.from(source.buffer, source.byteOffset, source.byteLength)
    : Buffer.from(source);
  const uniform = bytes.every((byte) => byte === bytes[0]);
  return {
    kind: 'bytes',
    view,
    length: bytes.length / VIEW_WIDTHS[view],
    fill: uniform ? bytes.toString('hex', 0, bytes[0] ? 1 : 0) : bytes.toString('hex'),
    ...(types.isSharedArrayBuffer(isView ? source.buffer : source) && { backing: 'shared' }),
  };
}

function refuse(place: string, what: string): never {
  throw new IndescribableError(
    `${place} is ${what}, which cannot be stored as data. Make it in a factory, and pass factory('name').`,
  );
}
