// Tells the language's and Node's own objects from the target's, so that reflection stops at them.
import { builtinModules, createRequire } from 'node:module';

const require = createRequire(import.meta.url);

const GLOBALS =
  `Object Function Array Promise Error TypeError RangeError SyntaxError Map Set WeakMap WeakSet WeakRef Date
  RegExp Symbol Number String Boolean BigInt ArrayBuffer SharedArrayBuffer DataView Uint8Array Int8Array Uint16Array
  Int16Array Uint32Array Int32Array Float32Array Float64Array BigInt64Array BigUint64Array Uint8ClampedArray Buffer
  EventTarget Event URL Math JSON Reflect Atomics console process globalThis setTimeout setImmediate`.split(
    /\s+/,
  );

const known = new WeakSet<object>();
const scanned = new Set<string>();

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

function add(value: unknown, depth: number): void {
  if (!isObject(value) || known.has(value)) return;
  known.add(value);
  add(Object.getPrototypeOf(value), 1);
  if (depth === 0) return;
  for (const key of Reflect.ownKeys(value)) {
    const held: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
    if (typeof held === 'function' || key === 'prototype') add(held, depth - 1);
  }
}

/** Takes in the modules of Node that have been loaded since the last time. */
export function scanBuiltins(): void {
  if (scanned.size === 0) {
    known.add(globalThis);
    for (const name of GLOBALS) add(Reflect.get(globalThis, name), 2);
    const generators = [function* () {}, async function* () {}].map((make): unknown =>
      Object.getPrototypeOf(make.prototype),
    );
    for (const sample of [
      ...generators,
      Object.getPrototypeOf([].values()),
      Object.getPrototypeOf(async () => {}),
    ])
      add(sample, 1);
  }
  for (const line of (process as unknown as { moduleLoadList: string[] }).moduleLoadList) {
    const name = line.slice('NativeModule '.length);
    if (scanned.has(line)) continue;
    scanned.add(line);
    if (line.startsWith('NativeModule ') && builtinModules.includes(name)) add(require(name), 3);
  }
}

export const isBuiltin = (value: object): boolean => known.has(value);
