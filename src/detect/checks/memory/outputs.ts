import { types } from 'node:util';
import type { TrialCall } from '../../../protocol/watcher.js';

/** A piece of data that a call handed to JavaScript. Bytes are a copy. */
export type Leaf = Uint8Array | string | number | bigint | boolean | null | undefined | typeof OPAQUE;

/** Stands for what may be a handle: a function, an external, an instance of a class. */
export const OPAQUE = Symbol('opaque');

const MOST_LEAVES = 2000;
const DEEPEST = 5;
const MOST_BYTES = 1 << 20;

function bytesOf(value: ArrayBufferLike | ArrayBufferView): Uint8Array {
  try {
    const length = Math.min(value.byteLength, MOST_BYTES);
    const view = ArrayBuffer.isView(value)
      ? new Uint8Array(value.buffer, value.byteOffset, length)
      : new Uint8Array(value, 0, length);
    return view.slice();
  } catch {
    // It is detached.
    return new Uint8Array();
  }
}

function isData(value: object): boolean {
  if (Array.isArray(value) || types.isNativeError(value)) return true;
  // An empty object says nothing, unless it wraps something.
  return Object.getPrototypeOf(value) === Object.prototype && Object.keys(value).length > 0;
}

/** The data in a value, by path. Runs no getter and no trap, since those may be the addon's or the program's. */
export function leavesOf(root: unknown, name: string, leaves = new Map<string, Leaf>()): Map<string, Leaf> {
  function visit(value: unknown, path: string, depth: number): void {
    if (typeof value === 'symbol') return;
    if (typeof value === 'function' || types.isProxy(value)) leaves.set(path, OPAQUE);
    else if (typeof value !== 'object' || value === null) leaves.set(path, value as Leaf);
    else if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) leaves.set(path, bytesOf(value));
    else visitFields(value, path, depth);
  }

  function visitFields(value: object, path: string, depth: number): void {
    if (!isData(value) || depth === DEEPEST) leaves.set(path, OPAQUE);
    if (depth === DEEPEST) return;
    const isList = Array.isArray(value);
    const keys = isList
      ? Array.from({ length: Math.min(value.length, MOST_LEAVES) }, (_, index) => String(index))
      : Object.keys(value);
    if (types.isNativeError(value)) keys.push('message');
    for (const key of keys) {
      if (--allowance < 0) return;
      const field = Object.getOwnPropertyDescriptor(value, key);
      if (field && 'value' in field)
        visit(field.value, isList ? `${path}[${key}]` : `${path}.${key}`, depth + 1);
    }
  }

  let allowance = MOST_LEAVES;
  visit(root, name, 0);
  return leaves;
}

/** All that a call gave back: its result or error, and what it left in its arguments. */
export function outputsOf({ threw, result, args }: TrialCall): Map<string, Leaf> {
  const leaves = leavesOf(result, threw ? 'error' : 'result');
  args.forEach((argument, index) => {
    // A primitive is only an input, though a path differs in each run.
    if (Object(argument) === argument) leavesOf(argument, `argument ${index}`, leaves);
  });
  return leaves;
}

export function isSame(left: Leaf, right: Leaf): boolean {
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.compare(left, right) === 0;
  return Object.is(left, right);
}
