import { types } from 'node:util';
import type { Program } from '../../../program/program.js';
import { holdsKind } from '../../../program/walk.js';

const DEEPEST = 3;
const MOST_ITEMS = 64;

/** The value and what lies in it, near the top. Runs no getter and no trap of a proxy. */
export function* contents(value: unknown, depth = DEEPEST): Generator<unknown> {
  yield value;
  if (typeof value !== 'object' || value === null || depth === 0 || types.isProxy(value)) return;
  const isList = Array.isArray(value) || types.isTypedArray(value);
  const keys = isList ? Array(MOST_ITEMS).keys() : Object.getOwnPropertyNames(value).slice(0, MOST_ITEMS);
  for (const key of keys) {
    const property = Object.getOwnPropertyDescriptor(value, key);
    if (property && 'value' in property) yield* contents(property.value, depth - 1);
  }
}

/** What the addon gives to a callback is not seen here. */
export function hasCallback(program: Program | undefined): boolean {
  return holdsKind(program?.steps ?? [], 'callback', 'done');
}
