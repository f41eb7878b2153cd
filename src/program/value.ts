// Values and steps, which hold each other: a callback has steps, and a call has values.

/** A property key. A symbol is named by its description: registered, well known, or found on its owner. */
export type Key = string | { symbol: string };

/** The views that a stored program may hold, whichever Node made it. */
export const VIEW_WIDTHS = {
  Buffer: 1,
  Uint8Array: 1,
  Int8Array: 1,
  Uint8ClampedArray: 1,
  Uint16Array: 2,
  Int16Array: 2,
  Uint32Array: 4,
  Int32Array: 4,
  Float32Array: 4,
  Float64Array: 8,
  BigInt64Array: 8,
  BigUint64Array: 8,
  DataView: 1,
  ArrayBuffer: 1,
  Float16Array: 2,
} as const;

export type View = keyof typeof VIEW_WIDTHS;

type ViewClass = new (buffer: ArrayBufferLike, offset: number, length: number) => ArrayBufferView;

/** Undefined where this Node is too old to have it. */
export const classOfView = (view: View) => Reflect.get(globalThis, view) as ViewClass | undefined;

/** The views that this Node can make. */
export const VIEWS = (Object.keys(VIEW_WIDTHS) as View[]).filter(classOfView);

export interface BytesValue {
  kind: 'bytes';
  view: View;
  /** In elements of the view. */
  length: number;
  /** Hex bytes, repeated to fill the view. Zeros when empty. */
  fill: string;
  /** Elements before the view in its ArrayBuffer. */
  offset?: number;
  backing?: 'shared' | 'detached' | 'resizable';
}

/** What a callback, getter or `valueOf` does when the target runs it. */
export interface Reaction {
  /** Run on the first invocation only, so that re-entry ends. */
  steps?: Step[];
  /** Absent: returns undefined. */
  result?: Value | 'throw';
}

export const MOST_ARITY = 16;

export interface Field {
  key: string;
  value: Value;
  /** Makes the field a getter that runs these steps once and then gives `value`, or that throws. */
  getter?: Step[] | 'throw';
}

/** A value that is too large to write out, and that a script builds in one line. */
export type GrownValue = { kind: 'grown'; count: number } &
  /** Five parts in a row, of which the second and the fourth come `count` times. */
  (
    | { form: 'string' | 'Buffer'; parts: [string, string, string, string, string] }
    | { form: 'array'; item: Value }
    /** The value within itself, `count` times: as the only element of an array, or under `key` of an object. */
    | { form: 'nested'; item: Value; key?: string }
  );

/** A JavaScript value as plain data that survives JSON. */
export type Value =
  | { kind: 'undefined' }
  | { kind: 'null' }
  | { kind: 'boolean'; value: boolean }
  | { kind: 'number'; value: number | 'NaN' | 'Infinity' | '-Infinity' | '-0' }
  | { kind: 'bigint'; value: string }
  | { kind: 'string'; value: string; repeat?: number }
  /** A name in the scratch folder; with `content` (hex), a file that exists. */
  | { kind: 'path'; name: string; content?: string }
  | BytesValue
  | GrownValue
  | { kind: 'array'; items: Value[] }
  | { kind: 'object'; fields: Field[] }
  | { kind: 'proxy'; target: Value }
  /** One of the awkward values in `oddities.ts`. */
  | { kind: 'oddity'; name: string }
  /**
   * `arity` is its `length`. A `generator` reacts when it is iterated, and yields its result.
   * With `configured`, it is the function at that path in the config file's `entries`.
   */
  | ({ kind: 'callback'; arity?: number; generator?: true; configured?: string[] } & Reaction)
  /** The callback that a step with `wait: 'callback'` waits for. */
  | { kind: 'done' }
  /** An object that inherits from `prototype` but that no constructor made. */
  | { kind: 'forged'; prototype: Value }
  /** Something that the target exports: `module` indexes the module set's modules. */
  | { kind: 'export'; module: number; path: Key[] }
  /** The result of an earlier step, or a part of it. */
  | { kind: 'ref'; id: number; path?: string[] };

export const UNDEFINED: Value = { kind: 'undefined' };

export type Access = 'call' | 'new' | 'get' | 'set';

/** `holder[key](...args)`, or the `new`, read or write of it. */
export interface Call {
  op: 'call';
  id: number;
  /** The entry's name, for counting and blame. */
  entry: string;
  access: Access;
  holder: Value;
  /** Absent when the holder is itself the function. */
  key?: Key;
  /** A `this` other than the holder. */
  self?: Value;
  args: Value[];
  /** The step's result becomes the promise's value, or the list of the `done` callback's arguments. */
  wait?: 'promise' | 'callback';
  /** An error does not end the program. */
  caught?: boolean;
}

export type Step =
  | Call
  | { op: 'let'; id: number; value: Value }
  /** Awaits a factory of the config file. */
  | { op: 'factory'; id: number; name: string }
  | { op: 'detach'; target: number }
  | { op: 'resize'; target: number; bytes: number }
  /** Forgets a result, so that it can be collected. */
  | { op: 'drop'; target: number }
  /** Collects garbage and lets finalizers run. */
  | { op: 'gc' }
  /** Keeps Node's thread pool busy until the next collection, so that async work stays pending. */
  | { op: 'stall' };

export function numberValue(value: number): Value {
  if (Object.is(value, -0)) return { kind: 'number', value: '-0' };
  if (Number.isFinite(value)) return { kind: 'number', value };
  return { kind: 'number', value: Number.isNaN(value) ? 'NaN' : value > 0 ? 'Infinity' : '-Infinity' };
}

export function stringValue(value: string): Value {
  return { kind: 'string', value };
}

/** What an object's own `valueOf` or `toString` gives, if it has one that gives anything. */
export function coercedValue({ fields }: { fields: Field[] }): Value | undefined {
  const method = fields.find(({ key }) => key === 'valueOf' || key === 'toString')?.value;
  return method?.kind === 'callback' && method.result !== 'throw' ? method.result : undefined;
}

export function byteLength(value: BytesValue): number {
  return value.length * VIEW_WIDTHS[value.view];
}
