// A leaf is a number, string or buffer among a program's arguments: what a burst can change without making new values.
import type { Spot } from '../program/places.js';
import type { Call } from '../program/program.js';
import { byteLength, type BytesValue, type Value } from '../program/value.js';

export const LONGEST_LEAF = 4096;
const MOST_ITEMS = 8;

export type LeafValue = BytesValue | { kind: 'string'; value: string } | { kind: 'number'; value: number };

export interface Leaf {
  /** Its call, by its place in the list of calls. */
  call: number;
  spot: Spot;
  value: LeafValue;
}

function isLeaf(value: Value): value is LeafValue {
  if (value.kind === 'number') return typeof value.value === 'number';
  if (value.kind === 'string') return value.repeat === undefined && value.value.length <= LONGEST_LEAF;
  return value.kind === 'bytes' && value.length > 0 && byteLength(value) <= LONGEST_LEAF;
}

export function leavesOf(calls: Call[]): Leaf[] {
  const leaves: Leaf[] = [];
  function visit(value: Value, call: number, spot: Spot): void {
    if (isLeaf(value)) leaves.push({ call, spot, value });
    else if (value.kind === 'array')
      value.items.slice(0, MOST_ITEMS).forEach((item, at) => visit(item, call, [...spot, at]));
    else if (value.kind === 'object')
      for (const field of value.fields) visit(field.value, call, [...spot, field.key]);
  }
  calls.forEach(({ args }, call) => args.forEach((arg, position) => visit(arg, call, [position])));
  return leaves;
}
