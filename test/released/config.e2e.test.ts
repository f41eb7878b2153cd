// Every released key of the config file, and every form of its value, is still taken.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { list as listTarget } from '../../src/index.js';
import { entryOf, fuzzThoroughly, list } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';
import { VALUES } from './interface/commands.js';
import { openProject, runProject } from './support/project.js';

const OPTIONS = {
  time: '10m',
  calls: 100,
  seed: 1,
  jobs: 1,
  out: 'elsewhere',
  without: ['coverage'],
  samples: ['.'],
  only: ['add'],
  skip: ['block*'],
  surface: 'native',
  types: ['types.d.ts'],
  deprecatedFrom: ['library.h'],
  includeDeprecated: true,
  timeout: 500,
  memory: '512m',
  env: ['MODE=fast'],
  sandbox: true,
  probe: true,
  verbose: false,
  baseline: 'accepted.json',
  corpus: 'corpus',
  failOn: ['public'],
  shard: '2/8',
  redis: 'rediss://user:password@host.invalid:6380/1',
  quiet: true,
  gpu: 0,
  gpuMemory: '512m',
  requireGpu: false,
  cudaSanitizer: 'memcheck',
};

const ENTRY = { timeout: '3s', unsafe: true, samples: [[1, 'a']], args: [1, 2] };

const CONFIG = {
  ...OPTIONS,
  $schema: 'schema.json',
  target: './missing.node',
  allow: { read: ['.'], write: 'written' },
  deprecated: ['level*'],
  entries: { add: ENTRY },
};

/** Options are checked before the target is looked for, so sound ones get as far as this complaint. */
const NO_TARGET = /missing\.node/;

function open(config: object, options: object = {}) {
  const folder = scratch({ 'settings.json': JSON.stringify(config) });
  return listTarget({ ...options, config: join(folder, 'settings.json') });
}

test('all keys are taken at once, from the file and from a caller', async () => {
  await expect(open(CONFIG)).rejects.toThrow(NO_TARGET);
  await expect(open({ target: CONFIG.target }, { ...OPTIONS, samples: [] })).rejects.toThrow(NO_TARGET);
});

test.each(Object.keys(OPTIONS))('%s is checked', async (key) => {
  await expect(open({ ...CONFIG, [key]: { bad: true } })).rejects.toThrow(`${key}: expected`);
});

test.each(Object.entries(VALUES))('%s takes each released value', async (key, values) => {
  for (const value of values)
    await expect(open({ ...CONFIG, [key]: value }), value).rejects.toThrow(NO_TARGET);
});

test('a key that takes a list takes a single value too', async () => {
  const singles = Object.entries(CONFIG).map(([key, value]) => [
    key,
    Array.isArray(value) ? value[0] : value,
  ]);
  await expect(open(Object.fromEntries(singles))).rejects.toThrow(NO_TARGET);
});

test.each([
  ['js', 'module.exports = '],
  ['cjs', 'module.exports = '],
  ['mjs', 'export default '],
  ['json', ''],
])('binding-fuzz.config.%s is found, and --skip adds to its list', async (ending, start) => {
  const cwd = scratch({ [`binding-fuzz.config.${ending}`]: `${start}{ "skip": "add" }` });
  const { entries } = await list(addonPath('codec'), ['--skip', 'level*'], { cwd });
  expect(entries.map(({ skipped }) => skipped)).toEqual(['--skip', null, '--skip']);
});

test('the stored config with code opens what it did', async () => {
  const { report } = await runProject(openProject('configured', 'fixed'), 300, [
    '--skip',
    'unlock',
    '--skip',
    'loadProfile',
  ]);
  // They need the setup, a factory and an arbitrary.
  for (const name of ['quota', 'applyProfile', 'sign'])
    expect(entryOf(report, name).status, name).toBe('passed');
  expect(entryOf(report, 'add')).toMatchObject({
    status: 'skipped',
    reason: 'deprecated',
    deprecated: { message: 'Use the operator.' },
  });
});

test('`receiver` makes the `this` of an entry', async () => {
  const cwd = scratch({
    'binding-fuzz.config.cjs': `module.exports = {
      factories: { mixer: (addon) => new addon.Mixer(48000, 2) },
      entries: { 'Mixer#frames': { receiver: 'mixer', samples: [[0]] } },
    };`,
  });
  const { report } = await fuzzThoroughly(
    addonPath('pointers'),
    5,
    ['--jobs', '1', '--only', 'Mixer#frames', '--skip', 'Mixer'],
    { cwd },
  );
  expect(report.findings).toMatchObject([{ function: 'Mixer#frames', kind: 'arithmetic' }]);
});

test('`unsafe` turns the memory faults of an entry into notes, which keep their ids and files', async () => {
  const cwd = scratch({
    'binding-fuzz.config.cjs': 'exports.entries = { peek: { unsafe: true, samples: [[0n]] } };',
  });
  const { status, report, out } = await fuzzThoroughly(
    addonPath('raw_address'),
    1,
    ['--jobs', '1', '--only', 'peek'],
    {
      cwd,
    },
  );
  const id = 'fe0071a2513a';
  expect(status).toBe(0);
  expect(report.notes.find((note) => note.id === id)).toMatchObject({
    kind: 'unsafe',
    function: 'peek',
    repro: `notes/${id}/repro.cjs`,
  });
  expect(readdirSync(join(out, 'notes', id))).toEqual(expect.arrayContaining(['repro.cjs', 'output.txt']));
});
