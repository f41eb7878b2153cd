import { EventEmitter } from 'node:events';
import { deprecate } from 'node:util';
import { expect, test } from 'vitest';
import { follow } from '../../src/child/build.js';
import { scanBuiltins } from '../../src/child/builtins.js';
import { reflect } from '../../src/child/reflect.js';

function reflected(exports: unknown) {
  scanBuiltins();
  return reflect([exports], [''], Reflect.get);
}

const namesIn = (exports: unknown) =>
  reflected(exports)
    .entries.map(({ name }) => name)
    .sort();

function fail(): never {
  throw new Error('on purpose');
}

test('finds hidden, symbol-keyed and nested functions, each by a path that leads to it', () => {
  const exports = Object.defineProperty({ ns: { inner() {} }, [Symbol('tag')]() {} }, 'hidden', {
    value() {},
  });
  expect(namesIn(exports)).toEqual(['[tag]', 'hidden', 'ns.inner']);
  const { entries, callables } = reflected(exports);
  for (const { name, path, key } of entries)
    expect(callables.get(follow(exports, [...path!, key!]))).toBe(name);
});

test('lists each member under the class that has it, and none of Node’s own', () => {
  class Base extends EventEmitter {
    close() {}
  }
  class Db extends Base {
    static open() {}
    get size() {
      return fail();
    }
  }
  const { entries } = reflected({ Base, Db, Buffer, process });
  expect(entries.map(({ name, kind }) => `${kind} ${name}`).sort()).toEqual([
    'accessor Db#size',
    'class Base',
    'class Db',
    'function Db.open',
    'method Base#close',
  ]);
});

test('a module may itself be a function', () => {
  expect(namesIn(Object.assign(() => {}, { sync() {} }))).toEqual(['(module)', 'sync']);
});

test('a function may say that it is deprecated', () => {
  const exports = {
    wrapped: deprecate(() => {}, 'old'),
    marked: Object.assign(() => {}, { deprecated: true }),
    live() {},
  };
  expect(reflected(exports).entries.flatMap(({ name, deprecated }) => (deprecated ? name : []))).toEqual([
    'wrapped',
    'marked',
  ]);
});

test('a cycle gives each function once, by its shortest name, and meets no limit', () => {
  const exports: any = { ns: { deep() {} }, f() {} };
  Object.assign(exports.ns, { parent: exports, again: exports.f });
  exports.default = exports;
  expect(namesIn(exports)).toEqual(['f', 'ns.deep']);
  expect(reflected(exports).limits.size).toBe(0);
});

test('throwing getters and hostile proxies hide nothing beside them', () => {
  const ownPrototype: object = new Proxy({}, { getPrototypeOf: () => ownPrototype });
  const exports = {
    get broken() {
      return fail();
    },
    ownPrototype,
    throwing: new Proxy({}, new Proxy({}, { get: fail })),
    plain: new Proxy({ g() {} }, {}),
    f() {},
  };
  expect(namesIn(exports)).toEqual(['f', 'plain.g']);
});

const endless = (width: number): object =>
  new Proxy(
    {},
    {
      ownKeys: () => Array.from({ length: width }, (_, at) => `p${at}`),
      get: () => endless(width),
    },
  );

test.each([
  ['depth', 1],
  ['objects', 10],
])('an endless namespace ends at the limit on %s, and says so', (limit, width) => {
  const { entries, limits } = reflected({ endless: endless(width), f() {} });
  expect(entries.map(({ name }) => name)).toEqual(['f']);
  expect([...limits].join()).toContain(limit);
});

test('a revoked proxy, or a class that inherits from a throwing one, hides nothing beside it', () => {
  const { proxy: revoked, revoke } = Proxy.revocable({}, {});
  revoke();
  class Odd {}
  Object.setPrototypeOf(Odd.prototype, new Proxy({}, { ownKeys: fail }));
  expect(namesIn({ revoked, f() {} })).toEqual(['f']);
  expect(namesIn({ Odd, f() {} })).toEqual(['Odd', 'f']);
});
