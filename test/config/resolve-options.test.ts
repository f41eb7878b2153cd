import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { usableCores } from '../../src/config/cores.js';
import { resolveOptions } from '../../src/config/resolve-options.js';
import { loadConfigCode } from '../../src/child/config-code.js';
import { describeConfig } from '../../src/child/config-describe.js';
import { UsageError } from '../../src/support/usage-error.js';
import { ENCODINGS, tempTree } from '../support/temp-tree.js';

const JSON_FILE = 'binding-fuzz.config.json';
const CJS_FILE = 'binding-fuzz.config.cjs';
const MJS_FILE = 'binding-fuzz.config.mjs';

const evaluate = async (file, seed) => JSON.parse(JSON.stringify(await describeConfig(file, seed)));

function optionsFor(input, files = {}) {
  const cwd = tempTree(files);
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  return resolveOptions({ target: 'addon', ...input }, evaluate, cwd);
}

async function refusal(input, files = {}): Promise<string> {
  const error = await optionsFor(input, files).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
}

describe('flags', () => {
  test('have defaults', async () => {
    expect(await resolveOptions({ target: './a.node' }, evaluate, '/nowhere')).toEqual({
      target: '/nowhere/a.node',
      timeMs: 30_000,
      examples: [],

      seed: expect.any(Number),
      jobs: usableCores(),
      out: '/nowhere/binding-fuzz-report',
      only: [],
      skip: [],
      surface: 'both',
      types: [],
      includeDeprecated: false,
      timeoutMs: 2000,
      memoryBytes: 2 ** 31,
      env: [],
      sandbox: true,
      probe: true,
      verbose: false,
      without: [],
      samples: [],
      failOn: [],
      quiet: false,
      deprecatedFrom: [],
      gpuMemoryBytes: 2 ** 30,
      requireGpu: false,
      allow: { read: [], write: [] },
      entries: [],
    });
  });

  test.each([
    [{ time: '1h30m' }, { timeMs: 5_400_000 }],
    [{ time: '1.5 S' }, { timeMs: 1500 }],
    [
      { shard: '2/8', gpu: '0' },
      { shard: { index: 2, count: 8 }, gpu: 0 },
    ],
    [{ gpuMemory: '16m' }, { gpuMemoryBytes: 2 ** 24 }],
    [{ redis: 'rediss://:pw@localhost:6380/1' }, { redis: 'rediss://:pw@localhost:6380/1' }],
    [{ failOn: ['public', 'hang', 'leak'] }, { failOn: ['public', 'hang', 'leak'] }],
    [{ timeout: 5000 }, { timeoutMs: 5000 }],
    [{ memory: '512MiB' }, { memoryBytes: 2 ** 29 }],
    [
      { calls: '1e6', seed: '0', only: 'f' },
      { calls: 1e6, seed: 0, only: ['f'] },
    ],
  ])('%j', async (input, expected) => {
    expect(await optionsFor(input)).toMatchObject(expected);
  });

  test.each([
    [{ time: '90' }, /^--time: expected a duration with its unit.*got '90'/],
    [{ time: 3600 }, /with its unit/],
    [{ time: '0s' }, /--time/],
    [{ time: '-5s' }, /--time/],
    [{ time: '99d' }, /at most/],
    [{ timeout: 5 }, /with its unit/],
    [{ memory: '2k' }, /at least 64m/],
    [{ jobs: '1.5' }, /--jobs: expected a whole number/],
    [{ seed: '' }, /--seed/],
    [{ surface: 'all' }, /one of public, native, both/],
    [{ env: ['=1'] }, /NAME=VALUE/],
    [{ shard: '0/8' }, /--shard: .*counting from 1/],
    [{ shard: '9/8' }, /--shard/],
    [{ without: ['leak'] }, /--without: expected one of .*leaks/],
    [{ samples: ['gone'] }, /--samples: expected a folder that exists/],
    [{ redis: 'localhost:6379' }, /--redis: expected a URL/],
    [{ redis: 'http://me:secret@localhost' }, /got 'http:..…@localhost'/],
    [{ failOn: ['hang', 'pubilc'] }, /--fail-on: .*Did you mean 'public'/],
    [{ failOn: 'segfaults' }, /Did you mean 'segfault'/],
    [{ failOn: 'Stack_Overflow' }, /Did you mean 'stack-overflow'/],
    [{ failOn: 'hang,abort' }, /one kind/],
    [{ failOn: 'crashes' }, /one kind/],
    [{ failOn: 'all' }, /leave the option out/],
    [{ cudaSanitizer: 'synccheck' }, /one of memcheck/],
    [{ sede: 1 }, /Did you mean 'seed'/],
    [{ probe: false }, /--no-probe needs --no-sandbox/],
    [{ config: 'gone.js' }, /no file .*gone\.js/],
    [{ target: undefined }, /Name what to fuzz/],
  ])('%j is refused', async (input, message) => {
    expect(await refusal(input)).toMatch(message);
  });
});

describe('a config file', () => {
  test('yields to flags, except that skip, env and without add up', async () => {
    const config = { calls: 5, jobs: 3, seed: 1, only: ['a'], skip: ['b'], env: 'A', without: 'leaks' };
    const options = await optionsFor(
      { time: '1s', seed: 2, only: ['c'], skip: ['d'], without: ['coverage'] },
      { [JSON_FILE]: config },
    );
    expect(options).toMatchObject({
      timeMs: 1000,
      jobs: 3,
      seed: 2,
      only: ['c'],
      skip: ['b', 'd'],
      env: ['A'],
      without: ['leaks', 'coverage'],
    });
    expect(options.calls).toBeUndefined();
  });

  test('has paths relative to itself', async () => {
    const config = { target: 'a.node', out: 'o', allow: { read: 'data' } };
    const cwd = tempTree({ 'ci/fuzz.json': config, 'ci/a.node': '' });
    expect(await resolveOptions({ config: 'ci/fuzz.json' }, evaluate, cwd)).toMatchObject({
      target: join(cwd, 'ci/a.node'),
      out: join(cwd, 'ci/o'),
      allow: { read: [join(cwd, 'ci/data')], write: [] },
    });
  });

  const sources = {
    [JSON_FILE]: '{\n"only": "é"\n}',
    [CJS_FILE]: 'require("fast-check");\nmodule.exports = { only: "é" };',
    [MJS_FILE]: 'import "fast-check";\nexport default { only: "é" };',
  };
  for (const [name, source] of Object.entries(sources)) {
    test.each(Object.entries(ENCODINGS))(`${name} may be in %s`, async (_, encode) => {
      expect((await optionsFor({}, { [name]: encode(source) })).only).toEqual(['é']);
    });
  }

  test.each([
    [MJS_FILE, 'export const jobs = 7;'],
    [CJS_FILE, 'exports.__esModule = true; exports.default = { jobs: 7 };'],
  ])('%s may say %s', async (name, source) => {
    expect((await optionsFor({}, { [name]: source })).jobs).toBe(7);
  });

  test('describes entries as data, and keeps its code for children', async () => {
    const source = `module.exports = {
      deprecated: { 'old*': 'use new' },
      setup() {},
      factories: { db: (addon) => addon.open() },
      entries: { 'Db#get': { timeout: '5s', unsafe: true, receiver: 'db', samples: [[{ $factory: 'db' }, 1n]] } },
    }`;
    const { entries, config } = await optionsFor({}, { [CJS_FILE]: source });
    const sample = [
      { kind: 'factory', name: 'db' },
      { kind: 'bigint', value: '1' },
    ];
    expect(entries).toEqual([
      { pattern: 'old*', deprecated: { message: 'use new', place: CJS_FILE }, samples: [] },
      { pattern: 'Db#get', timeoutMs: 5000, unsafe: true, receiver: 'db', samples: [sample] },
    ]);
    expect(config).toMatchObject({ setup: true, factories: ['db'] });
    const { factories } = await loadConfigCode(config.file);
    expect(factories.db({ open: () => 'opened' })).toBe('opened');
  });

  test('draws from arbitraries by the seed, wherever that is given', async () => {
    const draw = async (input, more = '') => {
      const source = `module.exports = { ${more} entries: { f: { args: ['x', require('fast-check').nat()] } } }`;
      return (await optionsFor(input, { [CJS_FILE]: source })).entries[0].samples;
    };
    const samples = await draw({ seed: 1 });
    expect(samples.length).toBeGreaterThan(50);
    for (const sample of samples) expect(sample).toMatchObject([{ value: 'x' }, { kind: 'number' }]);
    expect(await draw({}, 'seed: 1,')).toEqual(samples);
    expect(await draw({ seed: 2 })).not.toEqual(samples);
  });

  test.each([
    ['{\n  "jobs": 1,\n  "only": [f]\n}', /json:3:13: this is not valid JSON/],
    ['{\r\n  // note\r\n}', /json:2:3/],
    ['', /is empty/],
    ['[]', /expected an object/],
    [{ 'include-deprecated': true }, /Did you mean 'includeDeprecated'/],
    [{ colour: true }, /The keys are time, calls/],
    [{ allow: { raed: [] } }, /allow: unknown key 'raed'. Did you mean 'read'/],
    [{ sandbox: 'false' }, /sandbox: expected true or false/],
    [{ setup: true }, /setup: expected a function/],
    [{ entries: { f: { samples: [1] } } }, /entries\['f'\].samples: expected a list of argument lists/],
    [{ entries: { f: { args: [{ $factory: 'db' }] } } }, /no factory 'db'/],
  ])('%j is refused', async (content, message) => {
    expect(await refusal({}, { [JSON_FILE]: content })).toMatch(message);
  });

  test.each([
    ['{ only: /f/ }', /only: expected .* got \/f\//],
    ['() => ({})', /expected an object of options/],
    ['{\n jobs: missing }', /line 2: ReferenceError/],
    ['{\n\n jobs 1 }', /line 3: SyntaxError/],
    ['{ factories: { decoder() {} }, entries: { f: { receiver: "decodr" } } }', /Did you mean 'decoder'/],
    [
      '{ entries: { f: { samples: [[new Date()]] } } }',
      /entries\['f'\].samples\[0\]\[0\] is an instance of Date.*factory/,
    ],
    [
      '{ entries: { f: { args: [{ a: require("fast-check").nat() }] } } }',
      /args\[0\].a is an arbitrary.*fc.record/,
    ],
  ])('%j is refused', async (source, message) => {
    expect(await refusal({}, { [CJS_FILE]: `module.exports = ${source}` })).toMatch(message);
  });

  test('must be the only one', async () => {
    expect(await refusal({}, { [JSON_FILE]: {}, [CJS_FILE]: '' })).toMatch(/cjs and .*json. Keep one/);
  });

  test('is not trusted as the child sent it', async () => {
    const damaged = async () => ({ config: { entries: { f: { samples: [[{ kind: 'ref', id: 1 }]] } } } });
    await expect(resolveOptions({ target: 'a' }, damaged, tempTree({ [CJS_FILE]: '' }))).rejects.toThrow(
      'damaged',
    );
  });
});
