// A leaf is a number, string or buffer among a program's arguments: what a burst can change without making new values.
import type { Call } from '../program/program.js';
import { byteLength, type BytesValue, type Value } from '../program/value.js';

export const LONGEST_LEAF = 4096;
const MOST_ITEMS = 8;

export type LeafValue = BytesValue | { kind: 'string'; value: string } | { kind: 'number'; value: number };

export interface Leaf {
  /** Its call, by its place in the list of calls. */
  call: number;
  /** The argument's position, and then the indices and keys down to the leaf. */
  keys: (number | string)[];
  value: LeafValue;
}

function isLeaf(value: Value): value is LeafValue {
  if (value.kind === 'number') return typeof value.value === 'number';
  if (value.kind === 'string') return value.repeat === undefined && value.value.length <= LONGEST_LEAF;
  return value.kind === 'bytes' && value.length > 0 && byteLength(value) <= LONGEST_LEAF;
}

export function leavesOf(calls: Call[]): Leaf[] {
  const leaves: Leaf[] = [];
  function visit(value: Value, call: number, keys: Leaf['keys']): void {
    if (isLeaf(value)) leaves.push({ call, keys, value });
    else if (value.kind === 'array')
      value.items.slice(0, MOST_ITEMS).forEach((item, at) => visit(item, call, [...keys, at]));
    else if (value.kind === 'object')
      for (const field of value.fields) visit(field.value, call, [...keys, field.key]);
  }
  calls.forEach(({ args }, call) => args.forEach((arg, position) => visit(arg, call, [position])));
  return leaves;
}

function withPart(old: Value, [key, ...rest]: Leaf['keys'], value: Value): Value {
  if (old.kind === 'array' && typeof key === 'number')
    return { ...old, items: old.items.with(key, withPart(old.items[key]!, rest, value)) };
  if (old.kind !== 'object') return value;
  const fields = old.fields.map((field) =>
    field.key === key ? { ...field, value: withPart(field.value, rest, value) } : field,
  );
  return { ...old, fields };
}

export function withLeaf(call: Call, { keys: [position, ...rest] }: Leaf, value: Value): Call {
  const at = Number(position);
  return { ...call, args: call.args.with(at, withPart(call.args[at]!, rest, value)) };
}
