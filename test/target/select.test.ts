import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import type { Entry } from '../../src/program/entry.js';
import { readJsDeprecations } from '../../src/target/js-deprecations.js';
import { checkPatterns, entrySelector, unmatchedPatterns } from '../../src/target/select.js';
import { declarationsOf, packageWith } from './packages.js';

const OPTIONS = { only: [], skip: [], entries: [], includeDeprecated: false, timeoutMs: 2000 };
const TAG = { place: 'somewhere' };

function entry(name: string, more: Partial<Entry> = {}): Entry {
  const kind = name.includes('#') ? 'method' : /^[A-Z]\w*$/.test(name) ? 'class' : 'function';
  return { name, kind, module: 0, native: true, ...more };
}

function selector(options = {}, sources = {}) {
  const none = { declared: [], jsDeprecations: [], headerDeprecations: new Map() };
  const select = entrySelector({ options: { ...OPTIONS, ...options }, ...none, ...sources });
  return (name: string, more = {}, surface: 'public' | 'native' = 'public') =>
    select(entry(name, more), surface);
}

describe('filters', () => {
  test('--skip wins over --only, which keeps helpers', () => {
    const select = selector({ only: ['read*'], skip: ['readAll'] });
    expect(['read', 'readAll', 'open'].map((name) => select(name))).toMatchObject([
      { role: 'fuzz', skipped: null },
      { role: 'never', skipped: '--skip' },
      { role: 'helper', skipped: '--only' },
    ]);
  });

  test.each([
    ['*', 'lib/fast.f', true],
    ['*', '..', true],
    ['Db#*', 'Db#[Symbol.iterator]', true],
    ['*[Symbol.iterator]', 'Db#[Symbol.iterator]', true],
    ['*[Symbol.iterator]', 'Db#get', false],
    ['(module)', 'module', false],
    ['$*', '$f', true],
    ['Db#{get,put}', 'Db#put', true],
    ['Db', 'Db#get', false],
    ['Db{,.*,#*}', 'Db', true],
    ['Db{,.*,#*}', 'Db#get', true],
    ['Db{,.*,#*}', 'Dbx', false],
    ['a.?', 'a.b', true],
    ['a.b', 'a_b', false],
  ])('%s on %s: %s', (pattern, name, matches) => {
    expect(selector({ skip: [pattern] })(name).skipped).toBe(matches ? '--skip' : null);
  });

  const names = ['add', 'Db', 'Db#get'];
  test.each([
    [{ only: ['ad'] }, /--only: 'ad' matches no entry. Did you mean 'add'/],
    [{ skip: ['Db#gte'] }, /--skip: .*'Db#get'/],
    [{ entries: [{ pattern: 'zzz' }], config: { file: 'c.js' } }, /c\.js: entries: 'zzz'.*list/],
    [{ skip: ['*'] }, /--skip leaves no entry/],
    [{ only: ['add'], skip: ['a*'] }, /--skip leaves none/],
  ])('%j is refused', (options, message) => {
    expect(() => checkPatterns({ ...OPTIONS, ...options } as any, names)).toThrow(message);
  });

  test('members of a class that a call may return are judged at the end', () => {
    const options = { ...OPTIONS, only: ['Statement#pages'] };
    expect(() => checkPatterns(options, names)).not.toThrow();
    expect(unmatchedPatterns(options, names)).toHaveLength(1);
    expect(unmatchedPatterns(options, [...names, 'Statement#pages'])).toEqual([]);
  });
});

test('settings: the exact name wins, and samples add up', () => {
  const sample = [{ kind: 'null' }];
  const entries = [
    { pattern: 'Db#get', timeoutMs: 5, samples: [sample] },
    { pattern: 'Db#*', timeoutMs: 9, unsafe: true, receiver: 'db', samples: [[]] },
  ];
  const select = selector({ entries });
  expect(select('Db#get').settings).toEqual({
    timeoutMs: 5,
    unsafe: true,
    receiver: 'db',
    samples: [sample, []],
  });
  expect(select('f').settings).toEqual({ timeoutMs: 2000, unsafe: false, samples: [] });
});

describe('declarations', () => {
  const TYPES = `
    export function hash(text: string): void;
    interface Closable { close(): void }
    export interface Statement extends Closable { pages(): void; run(): void }
    export class Db { run(): void }
    export default function main(): void;`;

  test.each([
    ['Statement#pages', 'Statement#pages'],
    ['Statement#close', 'Statement#close'],
    ['NativeStmt#pages', 'Statement#pages'],
    ['Object#close', 'Closable#close'],
    ['NativeStmt#run', undefined],
    ['Db#pages', undefined],
    ['(module)', 'default'],
    ['default.hash', 'hash'],
  ])('of %s are %s', async (name, expected) => {
    expect(selector({}, { declared: await declarationsOf(TYPES) })(name).declared?.name).toBe(expected);
  });

  test("describe a package's binary only where nothing lies between", async () => {
    const declared = await declarationsOf(TYPES);
    const behind = (native: boolean) =>
      selector({}, { declared, entries: { public: [entry('hash', { native })] } });
    expect(behind(true)('hash', {}, 'native').declared?.name).toBe('hash');
    expect(behind(false)('hash', {}, 'native').declared).toBeUndefined();
    expect(behind(true)('NativeStmt#pages', {}, 'native').declared).toBeUndefined();
  });

  test('of another entry point go by its subpath', async () => {
    const declared = (await declarationsOf(TYPES)).map((one) => ({ ...one, subpath: './lib/fast' }));
    const select = selector({}, { declared });
    expect([select('lib/fast.hash').declared?.name, select('hash').declared]).toEqual(['hash', undefined]);
  });
});

describe('deprecation', () => {
  test('of some overloads leaves the entry in; that of a namespace covers what it does not declare', async () => {
    const declared = await declarationsOf(`export function f(): void;
      /** @deprecated */ export function f(a: 1): void;
      /** @deprecated */ export namespace old { function a(): void }`);
    const select = selector({}, { declared });
    expect(select('f')).toMatchObject({ role: 'fuzz', deprecated: { place: 'index.d.ts:2' } });
    expect(select('old.hidden')).toMatchObject({ role: 'never', skipped: 'deprecated' });
    expect(selector({ includeDeprecated: true }, { declared })('old.a')).toMatchObject({
      role: 'fuzz',
      deprecated: {},
    });
  });

  test.each([
    ['the config file', { entries: [{ pattern: 'Old', deprecated: TAG, samples: [] }] }, {}, {}],
    ['a header', {}, { headerDeprecations: new Map([['Old', TAG]]) }, {}],
    ['JSDoc', {}, { jsDeprecations: [{ sourceHash: 'a', deprecation: TAG }] }, { sourceHash: 'a' }],
    ['a property', {}, {}, { deprecated: TAG }],
  ])('of a class by %s covers its members and statics', (_, options, sources, own) => {
    const select = selector(options, sources);
    const all = [select('Old', own), select('Old#m'), select('Old.s'), select('Older#m'), select('Db#Old')];
    expect(all.map(({ deprecated }) => deprecated)).toEqual([TAG, TAG, TAG, undefined, undefined]);
  });

  test('of a function does not cover its properties', () => {
    const select = selector();
    expect([select('f', { deprecated: TAG }).role, select('f.next').role]).toEqual(['never', 'fuzz']);
  });

  test.each(['\n', '\r\n'])('by JSDoc, with lines that end in %j', async (ending) => {
    const code = `const native = { abs: Math.abs, min: Math.min, max: Math.max };
      /** @deprecated Use live. */
      exports.assigned = async function () {
      };
      /** @deprecated */
      exports.abs = native.abs;
      /** @deprecated */
      const { min } = native;
      /** @deprecated */
      exports.twin = () => {};
      exports.liveTwin = () => {};
      exports.live = function live() {};
      /** @deprecated */
      exports.alias = exports.live;
      /** @deprecated */
      exports.ns = { f() { return 1; } };
      exports.least = min;
      exports.inner = require('./lib/inner.js').renamed;
      exports.open = () => 'outer';
      class C {
        /** @deprecated */
        static async s() {}
        /** @deprecated */
        m() {}
        n() {}
      }
      /** @deprecated */
      C.prototype.max = native.max;
      exports.C = C;`;
    const inner = `/** @deprecated */\nconst old = () => 2;\nmodule.exports = { renamed: old,\n/** @deprecated */\nopen: Math.sin };`;
    const target = packageWith({ 'index.js': code.replaceAll('\n', ending), 'lib/inner.js': inner });
    const select = selector({}, { jsDeprecations: await readJsDeprecations(target) });
    const { C, ns, ...flat } = createRequire(import.meta.url)(target.path);
    const members = ['m', 'n', 'max'].map((key) => [`C#${key}`, C.prototype[key]]);
    const found = [...Object.entries(flat), ['C', C], ['C.s', C.s], ['ns.f', ns.f], ...members].map(
      ([name, value]) => {
        const sourceHash = createHash('sha256').update(String(value)).digest('hex').slice(0, 16);
        return select(name, String(value).includes('[native code]') ? {} : { native: false, sourceHash });
      },
    );
    expect(found.filter(({ role }) => role === 'fuzz').map(({ entry }) => entry.name)).toEqual([
      'liveTwin',
      'live',
      'open',
      'C',
      'C#n',
    ]);
    expect(found[0].deprecated).toEqual({ message: 'Use live.', place: 'index.js:2' });
  });

  test('by JSDoc in an ES module', async () => {
    const code = `/** @deprecated */\nexport const a = native.a;\n/** @deprecated */\nexport { b as c } from './x.js';
      /** @deprecated */\nexport default function f() {}\nexport const live = native.live;`;
    const select = selector(
      {},
      { jsDeprecations: await readJsDeprecations(packageWith({ 'index.js': code })) },
    );
    expect(['a', 'b', 'c', 'default', 'live'].filter((name) => select(name).deprecated)).toEqual([
      'a',
      'c',
      'default',
    ]);
  });
});
