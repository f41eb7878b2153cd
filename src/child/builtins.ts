// Tells the language's and Node's own objects from the target's, so that reflection stops at them.
import { builtinModules, createRequire } from 'node:module';
import { isProxy } from 'node:util/types';

const require = createRequire(import.meta.url);

const GLOBALS =
  `Object Function Array Promise Error TypeError RangeError SyntaxError Map Set WeakMap WeakSet WeakRef Date
  RegExp Symbol Number String Boolean BigInt ArrayBuffer SharedArrayBuffer DataView Uint8Array Int8Array Uint16Array
  Int16Array Uint32Array Int32Array Float32Array Float64Array BigInt64Array BigUint64Array Uint8ClampedArray Buffer
  EventTarget Event URL Math JSON Reflect Atomics console process globalThis setTimeout setImmediate`.split(
    /\s+/,
  );

/** Taken before the target can add its own. */
const FIRST_GLOBALS = Object.entries(Object.getOwnPropertyDescriptors(globalThis)).flatMap(
  ([, { value }]): unknown[] => [value],
);
/** A shorter function may be written alike by anyone. */
const SHORTEST_SOURCE = 80;
const NATIVE_MODULE = 'NativeModule ';

interface Internals {
  moduleLoadList: string[];
  binding(name: 'natives'): Record<string, string | undefined>;
}

const judged = new WeakSet<object>();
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

const loadedModules = () =>
  (process as unknown as Internals).moduleLoadList.flatMap((line) =>
    line.startsWith(NATIVE_MODULE) ? line.slice(NATIVE_MODULE.length) : [],
  );

/** Takes in the modules of Node that have been loaded since the last time. */
export function scanBuiltins(): void {
  if (scanned.size === 0) {
    known.add(globalThis);
    for (const name of GLOBALS) add(Reflect.get(globalThis, name), 2);
    for (const value of FIRST_GLOBALS) if (value !== globalThis) add(value, 3);
    const generators = [function* () {}, async function* () {}].map((make): unknown =>
      Object.getPrototypeOf(make.prototype),
    );
    for (const sample of [
      ...generators,
      ...[[].values(), new Map().values(), new Set().values(), ''.matchAll(/a/g), ''[Symbol.iterator]()].map(
        (iterator): unknown => Object.getPrototypeOf(iterator),
      ),
      Object.getPrototypeOf(async () => {}),
    ])
      add(sample, 1);
  }
  for (const line of (process as unknown as Internals).moduleLoadList) {
    const name = line.slice(NATIVE_MODULE.length);
    if (scanned.has(line)) continue;
    scanned.add(line);
    if (line.startsWith(NATIVE_MODULE) && builtinModules.includes(name)) add(require(name), 3);
  }
}

/** Node loads many of its classes only on demand, and exports others nowhere. Its sources tell them all. */
function isClassOfNode(constructor: object): boolean {
  const source = Function.prototype.toString.call(constructor);
  if (source.length < SHORTEST_SOURCE) return false;
  const sources = (process as unknown as Internals).binding('natives');
  return loadedModules().some((name) => sources[name]?.includes(source));
}

export function isBuiltin(value: object): boolean {
  if (known.has(value)) return true;
  if (judged.has(value) || isProxy(value)) return false;
  const held = (holder: object, key: string): unknown => Object.getOwnPropertyDescriptor(holder, key)?.value;
  const constructor = typeof value === 'function' ? value : held(value, 'constructor');
  const prototype =
    typeof constructor === 'function' && !isProxy(constructor) && held(constructor, 'prototype');
  if (!prototype || (value !== constructor && value !== prototype)) return false;
  judged.add(value);
  // A wrapper such as `util.deprecate` makes has Node's source too, but an empty prototype or that of the target's function.
  if (held(prototype, 'constructor') !== constructor || Reflect.ownKeys(prototype).length === 1) return false;
  if (isClassOfNode(constructor)) add(constructor, 2);
  return known.has(value);
}
