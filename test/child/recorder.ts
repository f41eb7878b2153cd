// A module that has every function, and writes down all that it can see of each call.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { types } from 'node:util';

const SYMBOLS = [Symbol.iterator, Symbol("it's (é)"), Symbol()];
const DEEPEST = 6;

const digest = (data: string | Uint8Array) => createHash('md5').update(data).digest('hex');

function attempt(work: () => unknown): unknown {
  try {
    return work();
  } catch (error) {
    return { threw: (error as Error).name };
  }
}

export function createRecorder(scratch: string) {
  const records: unknown[] = [];
  const names = new WeakMap<object, string>();
  let count = 0;

  function text(value: string): unknown {
    if (!value.startsWith(scratch)) return value.length > 100 ? digest(value) : JSON.stringify(value);
    return { file: basename(value), content: existsSync(value) && digest(readFileSync(value)) };
  }

  function bytes(value: ArrayBufferView | ArrayBufferLike): unknown {
    const store = (ArrayBuffer.isView(value) ? value.buffer : value) as ArrayBuffer;
    return [
      value.constructor.name,
      attempt(() => [(value as ArrayBufferView).byteOffset, value.byteLength]),
      store.constructor.name,
      store.resizable,
      store.maxByteLength,
      // Throws when it is detached.
      attempt(() => digest(new Uint8Array(store))),
    ];
  }

  /** Runs getters and callbacks twice, and numbers objects, so that sharing and repetition show too. */
  function describe(value: any, depth = 0): unknown {
    if (typeof value === 'string') return text(value);
    if (Object(value) !== value) return `${typeof value} ${Object.is(value, -0) ? '-0' : String(value)}`;
    const isBytes = ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);
    if (names.has(value) || depth > DEEPEST)
      return isBytes ? [names.get(value), bytes(value)] : names.get(value);
    names.set(value, `object ${count++}`);
    if (isBytes) return bytes(value);
    const twice = (work: () => unknown) => [0, 1].map(() => attempt(() => describe(work(), depth + 1)));
    if (typeof value === 'function') return { gives: twice(() => value(null, thing(`answer ${count++}`))) };
    return attempt(() => ({
      proxy: types.isProxy(value),
      tag: Object.prototype.toString.call(value),
      prototype: names.get(Object.getPrototypeOf(value)) ?? Object.getPrototypeOf(value)?.constructor.name,
      // A stack names the file that made the error.
      fields: Reflect.ownKeys(value)
        .slice(0, 50)
        .filter((key) => key !== 'stack')
        .map((key) => {
          const { get, enumerable, writable } = Object.getOwnPropertyDescriptor(value, key)!;
          return [
            String(key),
            enumerable,
            writable,
            get ? twice(() => value[key]) : describe(value[key], depth + 1),
          ];
        }),
    }));
  }

  function record(access: string, callee: string, self: unknown, args: unknown[]): any {
    records.push({ access, callee });
    const seen = [self, ...args];
    // The second look shows what callbacks and getters did to the arguments before them.
    records.push({
      callee,
      before: seen.map((arg) => describe(arg)),
      after: seen.map((arg) => describe(arg)),
    });
    const isRefused = callee.endsWith('refuse') || args[0] === null;
    if (isRefused && !callee.endsWith('Async')) throw new TypeError('refused');
    const result = thing(`result ${count++}`);
    if (!callee.endsWith('Async')) return result;
    const promise = isRefused ? Promise.reject(new TypeError('refused')) : Promise.resolve(result);
    promise.catch(() => undefined);
    return promise;
  }

  /** Callable and constructible, as is each of its properties. `size` is an accessor. */
  function thing(name: string): any {
    const parts = new Map<PropertyKey, unknown>();
    const made: object = new Proxy(
      Object.assign(function () {}, Object.fromEntries(SYMBOLS.map((key) => [key, 0]))),
      {
        apply: (_, self, args) => record('call', name, self, args),
        construct: (_, args) => record('new', name, undefined, args),
        set: (_, key, value, self) => (record('set', `${name}.${String(key)}`, self, [value]), true),
        get(_, key, self) {
          if (key === 'then' || key === Symbol.toStringTag) return undefined;
          if (key === 'call') return Function.prototype.call;
          if (key === 'size') return record('get', `${name}.size`, self, []);
          // A symbol that only looks like ours finds nothing.
          if (typeof key === 'symbol' && !SYMBOLS.includes(key)) return undefined;
          if (!parts.has(key)) parts.set(key, thing(`${name}.${String(key)}`));
          return parts.get(key);
        },
      },
    );
    names.set(made, name);
    return made;
  }

  const addon = thing('addon');
  return {
    records,
    addon,
    factories: { image: (given: unknown) => record('call', 'factory', undefined, [given]) },
  };
}
