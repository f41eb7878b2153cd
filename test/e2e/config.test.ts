import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PASSPHRASE } from '../fixtures/faults.js';
import { blamed, cli, entryOf, findingOf, fuzz, fuzzThoroughly } from '../support/cli.js';
import { ROOT, addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';

/** A user's project, with binding-fuzz and fast-check installed. */
function project(config: string) {
  const cwd = scratch({
    'package.json': '{ "name": "project" }',
    'binding-fuzz.config.mjs': `
      import { defineConfig, factory } from 'binding-fuzz';
      import fc from 'fast-check';
      export default defineConfig(${config});`,
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/binding-fuzz'));
  symlinkSync(join(ROOT, 'node_modules/fast-check'), join(cwd, 'node_modules/fast-check'));
  return { cwd };
}

const configured = addonPath('configured');
const LOCKED = ['applyProfile', 'quota', 'sign'];

describe.concurrent('the config file', () => {
  test('without one, locked entries are never passed', async () => {
    const { status, report } = await fuzz(configured, 1000);
    expect(status).toBe(0);
    for (const name of LOCKED)
      expect(entryOf(report, name)).toMatchObject({
        status: 'unexercised',
        configHint: expect.stringContaining(name),
      });
    expect(entryOf(report, 'applyProfile').refusal).toContain('expected a Profile');
  });

  test('async set-up, a factory and arbitraries open them up, and the scripts carry that along', async () => {
    const place = project(`{
      async setup(addon) {
        await new Promise((resolve) => setTimeout(resolve));
        addon.unlock('${PASSPHRASE}');
      },
      factories: { profile: async (addon) => addon.loadProfile('${PASSPHRASE}') },
      entries: {
        applyProfile: { samples: [[factory('profile'), 1]] },
        sign: { args: ['${PASSPHRASE}', fc.integer({ min: 1, max: 9 })] },
      },
    }`);
    const { report, out } = await fuzzThoroughly(configured, 4000, [], place);
    expect(blamed(report)).toEqual(LOCKED);
    for (const name of LOCKED)
      expect((await runNode([join(out, findingOf(report, name).repro)])).signal, name).toBe('SIGFPE');
  });

  test('a slow setup, in a transpiled config, still gives findings that replay elsewhere', async () => {
    const config = `
      exports.__esModule = true;
      exports.default = {
        async setup(addon) {
          if (require.main?.filename.endsWith('repro.cjs')) await new Promise((resolve) => setTimeout(resolve, 500));
          addon.unlock('${PASSPHRASE}');
        },
      };`;
    const cwd = scratch({ 'binding-fuzz.config.cjs': config });
    const { out } = await fuzz(configured, 600, ['--only', 'quota', '--timeout', '100ms'], { cwd });
    rmSync(join(cwd, 'binding-fuzz.config.cjs'));
    expect(await cli(['replay', out])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/needs the setup/),
    });
    expect((await cli(['replay', out], { cwd: scratch({ 'binding-fuzz.config.cjs': config }) })).status).toBe(
      1,
    );
  });

  test('a config file that has lost the setup which a finding needs is refused', async () => {
    const cwd = scratch({
      'binding-fuzz.config.cjs': `exports.setup = (addon) => addon.unlock('${PASSPHRASE}');`,
    });
    const { out } = await fuzz(configured, 600, ['--only', 'quota'], { cwd });
    writeFileSync(join(cwd, 'binding-fuzz.config.cjs'), '');
    expect(await cli(['replay', out], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/needs the setup/),
    });
  });

  test("the files that a setup makes are there for each of its child's calls", async () => {
    const cwd = scratch({
      'package.json': '{ "name": "stored" }',
      'sound.node': readFileSync(addonPath('sound')),
      'index.js':
        "require('./sound.node'); exports.read = () => require('node:fs').readFileSync('database').length;",
      'binding-fuzz.config.cjs': "exports.setup = () => require('node:fs').writeFileSync('database', '');",
    });
    const { totals } = (await fuzz('.', 400, ['--surface', 'public'], { cwd })).report;
    expect(totals.accepted).toBe(totals.calls);
  });

  test('the memory faults of an unsafe entry are notes', async () => {
    const target = addonPath('raw_address');
    expect(blamed((await fuzz(target, 600)).report)).toEqual(['peek']);
    const { status, report } = await fuzz(
      target,
      600,
      [],
      project('{ entries: { peek: { unsafe: true } } }'),
    );
    expect({ status, findings: report.findings }).toEqual({ status: 0, findings: [] });
    expect(report.notes).toContainEqual(expect.objectContaining({ kind: 'unsafe', function: 'peek' }));
  });

  test("an entry's own timeout outranks the general one", async () => {
    const place = project(`{ timeout: '100ms', skip: 'stretch', entries: { calibrate: { timeout: '1m' } } }`);
    const { report } = await fuzz(addonPath('slow'), 2, [], place);
    expect(entryOf(report, 'calibrate').status).toBe('passed');
    expect(report.notes).toEqual([]);
  });
});
