import { omit } from '../support/omit.js';
import { shorterTexts } from './shorter-texts.js';
import { bytesIn, textIn, withContent, type Content } from './text.js';
import {
  coercedValue,
  numberValue,
  stringValue,
  UNDEFINED,
  type BytesValue,
  type Field,
  type Value,
} from './value.js';

/** Round numbers in the order that a person would try them. Large ones stay large, so that a wild access stays wild. */
const PLAIN_NUMBERS = [
  0,
  1,
  -1,
  2,
  3,
  4,
  8,
  10,
  16,
  64,
  100,
  256,
  1000,
  4096,
  65536,
  2 ** 30,
  2 ** 31,
  2 ** 32,
];
const PLAIN_SIZES = [0, 1, 2, 3, 4, 8, 16, 32, 64, 256, 1024, 4096, 65536];
const EMPTY: Value = { kind: 'object', fields: [] };

const without = <Item>(items: Item[], index: number) => items.filter((_, at) => at !== index);

function simplerNumbers(number: number): number[] {
  const rank = PLAIN_NUMBERS.findIndex((plain) => Object.is(plain, number));
  if (rank >= 0) return PLAIN_NUMBERS.slice(0, rank);
  const plain = PLAIN_NUMBERS.filter((other) => !(Math.abs(other) > Math.abs(number)));
  return Number.isFinite(number) && !Number.isInteger(number) ? [...plain, Math.trunc(number) + 0] : plain;
}

function* simplerTexts(text: string, unit: number): Generator<string> {
  const length = text.length / unit;
  const half = Math.floor(length / 2) * unit;
  if (length > 1) yield* [text.slice(0, half), text.slice(half), text.slice(0, -unit), text.slice(unit)];
}

function* withShorterText(value: Content): Generator<Value> {
  const bytes = bytesIn(value);
  const text = value.kind === 'string' ? value.value : bytes && textIn(bytes);
  for (const shorter of bytes && text ? shorterTexts(text) : []) yield withContent(value, shorter);
}

function* simplerBytes(value: BytesValue): Generator<Value> {
  const { backing, offset, ...plain } = value;
  if (backing) yield { ...plain, ...(offset && { offset }) };
  if (offset) yield { ...plain, ...(backing && { backing }) };
  if (value.view !== 'Buffer') yield { ...value, view: 'Buffer' };
  if (value.fill !== '') yield { ...value, fill: '' };
  yield* withShorterText(value);
  for (const length of PLAIN_SIZES) if (length < value.length) yield { ...value, length };
  if (value.length > 4 && value.fill.length <= 2)
    yield { ...value, length: value.length - 4 * Math.ceil(value.length / 8) };
  if (value.length > 4 && value.length < 64) yield { ...value, length: value.length - 1 };
  if (value.fill.length > 2) yield { ...value, fill: 'ff' };
  for (const fill of simplerTexts(value.fill, 2)) yield { ...value, fill };
}

function* simplerFields(field: Field): Generator<Field> {
  if (field.getter) yield { key: field.key, value: field.value };
  if (Array.isArray(field.getter) && field.getter.length > 1)
    for (const index of field.getter.keys()) yield { ...field, getter: without(field.getter, index) };
  for (const value of simplerValues(field.value)) yield { ...field, value };
}

/** Each of these is simpler than `value`, the simplest first, and no chain of them is endless. */
export function* simplerValues(value: Value): Generator<Value> {
  switch (value.kind) {
    case 'undefined':
    case 'done':
    case 'null':
      return;
    case 'boolean':
      if (value.value) yield { kind: 'boolean', value: false };
      return;
    case 'number':
      yield* simplerNumbers(Number(value.value)).map(numberValue);
      return;
    case 'bigint':
      for (const plain of ['0', '1', '-1', '18446744073709551616']) {
        if (plain === value.value || plain.length > value.value.length + 1) return;
        yield { kind: 'bigint', value: plain };
      }
      return;
    case 'string':
      if (value.value !== '') yield stringValue('');
      if (value.repeat !== undefined) yield stringValue(value.value);
      for (const repeat of PLAIN_SIZES.slice(2)) if (repeat < (value.repeat ?? 0)) yield { ...value, repeat };
      if (value.value !== '' && value.value !== 'a') yield { ...value, value: 'a' };
      yield* withShorterText(value);
      for (const text of simplerTexts(value.value, 1)) yield { ...value, value: text };
      return;
    case 'path':
      yield stringValue('');
      if (value.content !== undefined) yield { kind: 'path', name: value.name };
      yield* withShorterText(value);
      for (const content of simplerTexts(value.content ?? '', 2)) yield { ...value, content };
      return;
    case 'bytes':
      yield* simplerBytes(value);
      return;
    case 'array':
      if (value.items.length > 1) yield { kind: 'array', items: [] };
      if (value.items.length > 3)
        yield { kind: 'array', items: value.items.slice(0, value.items.length >> 1) };
      for (const index of value.items.keys()) yield { kind: 'array', items: without(value.items, index) };
      for (const [index, item] of value.items.entries())
        for (const simpler of simplerValues(item))
          yield { kind: 'array', items: value.items.with(index, simpler) };
      return;
    case 'object': {
      const coerced = coercedValue(value);
      if (coerced) yield coerced;
      if (value.fields.length > 1) yield EMPTY;
      for (const index of value.fields.keys()) yield { kind: 'object', fields: without(value.fields, index) };
      for (const [index, field] of value.fields.entries())
        for (const simpler of simplerFields(field))
          yield { kind: 'object', fields: value.fields.with(index, simpler) };
      return;
    }
    case 'callback':
      if (value.steps || value.result || value.arity || value.generator || value.configured)
        yield { kind: 'callback' };
      if (value.result && (value.steps || value.arity || value.generator)) yield omit(value, 'result');
      if (value.arity && (value.steps || value.result || value.generator)) yield omit(value, 'arity');
      for (const index of value.steps?.keys() ?? []) yield { ...value, steps: without(value.steps!, index) };
      return;
    case 'grown':
      // In large steps, so that the script keeps a margin over the least size that fails.
      if (value.count > 1) for (const count of [1, Math.ceil(value.count / 16)]) yield { ...value, count };
      if ('parts' in value)
        for (const at of [0, 2, 4])
          if (value.parts[at]) yield { ...value, parts: value.parts.with(at, '') as typeof value.parts };
      return;
    case 'proxy':
      yield value.target;
      for (const target of simplerValues(value.target))
        if (target.kind === value.target.kind) yield { kind: 'proxy', target };
      return;
    default:
      yield* [UNDEFINED, EMPTY, numberValue(0), stringValue('')];
  }
}
