import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  blamed,
  cli,
  entryOf,
  findingOf,
  fuzz,
  fuzzThoroughly,
  logged,
  readOutput,
  type Run,
} from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';
import { expectScriptsToStandAlone, PHRASES, README, UNLOCK_PHRASE, vaultPackage } from './vault.js';

const CALLS = 3000;
const USE = `const safe = new Vault(); safe.unlock(${UNLOCK_PHRASE});`;

/** None of these frameworks is installed. */
const TESTS = {
  mocha: `const { expect } = require('chai'); const { Vault } = require('..');
    describe('Vault', function () {
      beforeEach(function () { ${USE} this.safe = safe; });
      it('shares', function () { this.timeout(5); expect(() => this.safe.share(4)).to.throw(); });
    });`,
  tape: `const test = require('tape'); const { Vault } = require('vault');
    test('a', (t) => t.test('b', (inner) => { ${USE} inner.equal(safe.share(4), 1); inner.end(); }));`,
  ava: `import test from 'ava'; import { Vault } from '../index.js';
    test.beforeEach((t) => { ${USE} t.context.safe = safe; });
    test.serial('a', async (t) => t.is(await t.context.safe.share(4), 250));`,
  jest: `const { Vault } = require('../'); jest.setTimeout(5);
    test.each([[4]])('shares %d', (parts) => { ${USE} expect(safe.share(parts)).toBe(1); });`,
  vitest: `import { describe, expect, it } from 'vitest'; import * as vault from '..';
    const { Vault } = vault; const parts: number = 4;
    describe('a', () => it('b', () => { ${USE} expect(safe.share(parts)).toBe(1); }));`,
  nodeunit: `import { Vault } from '../src';
    exports.group = { setUp(done) { ${USE} this.safe = safe; done(); }, shares(t) { t.ok(this.safe.share(4)); t.done(); } };`,
  'node:test': `const { test } = require('node:test'); const assert = require('node:assert'); const { Vault } = require('..');
    test('a', async () => { assert.equal(1, 2); await new Promise(setImmediate); ${USE} safe.share(4); });`,
};

const usageLog = (run: Run) => logged(run, 'usage');

describe('with no configuration', () => {
  const files = { 'README.md': README, 'test/vault.js': TESTS.mocha };

  test("the README's fault and the tests' are found, and each script stands alone", async () => {
    const run = await fuzzThoroughly(vaultPackage(files), CALLS);
    expect(run.report.findings.map((finding) => finding.function).sort()).toEqual(['Vault#share', 'sign']);
    await expectScriptsToStandAlone(run);
  });

  test('neither is found without usage', async () => {
    expect(blamed((await fuzz(vaultPackage(files), CALLS, ['--without', 'usage'])).report)).toEqual([]);
  });

  test('the twin stays clean, though its tests fail', async () => {
    const { status, report } = await fuzz(vaultPackage(files, 'vault_fixed'), CALLS);
    expect([status, report.findings, report.notes]).toEqual([0, [], []]);
    expect(['sign', 'Vault#share'].map((name) => entryOf(report, name).status)).toEqual(['passed', 'passed']);
  });

  test('a second run takes the programs from the corpus, and runs a changed script again', async () => {
    const [cwd, root] = [scratch(), vaultPackage(files, 'vault_fixed')];
    const cachedIn = async (target: string) =>
      usageLog(await fuzz(target, 400, ['--corpus', 'corpus'], { cwd })).map(({ cached, programs }) => [
        cached,
        programs,
      ]);
    expect(await cachedIn(root)).toEqual([
      [false, 1],
      [false, 3],
    ]);
    const changed = vaultPackage({ ...files, 'README.md': README.replace('4', '5') }, 'vault_fixed');
    expect(await cachedIn(changed)).toEqual([
      [false, 1],
      [true, 3],
    ]);
  });
});

test.each(Object.entries(TESTS))('a test for %s shows how to unlock', async (framework, source) => {
  const root = vaultPackage(
    { [`test/vault.${framework === 'vitest' ? 'ts' : 'js'}`]: source },
    'vault_fixed',
  );
  expect(entryOf((await fuzz(root, 300)).report, 'Vault#share').accepted).toBeGreaterThan(0);
});

test.each([
  ['an @example', { 'lib/a.js': `/**\n * @example\n * sign('${PHRASES.sign}', 2); // 256\n */\n` }],
  [
    'an example folder',
    { 'examples/a.mjs': `import vault from 'vault';\nvault.sign(await '${PHRASES.sign}', 2);` },
  ],
  [
    'a fragment that cannot run',
    { 'docs/a.md': `~~~js\nif (ready) { ... signer.sign('${PHRASES.sign}', 2)\n~~~\n` },
  ],
  ['a README as Windows saves it', { 'readme.md': `\ufeff${README.replaceAll('\n', '\r\n')}` }],
  [
    'a file that a test reads',
    {
      'test/a.js': "require('..').sign(require('fs').readFileSync('test/data/a.txt', 'utf8'), 2)",
      'test/data/a.txt': PHRASES.sign,
    },
  ],
])('%s shows how to sign', async (_, files) => {
  expect(
    entryOf((await fuzz(vaultPackage(files, 'vault_fixed'), 300)).report, 'sign').accepted,
  ).toBeGreaterThan(0);
});

test('the calls of a wrapper are recorded on the native surface too', async () => {
  const index =
    "const addon = require('./addon.node');\nexports.stamp = () => addon.sign(['amber', 'lantern'].join(' '), 2);";
  const { report } = await fuzz(vaultPackage({ 'index.js': index, 'README.md': '```\nstamp()\n```' }), CALLS);
  expect(findingOf(report, 'sign')).toMatchObject({ surface: 'native', kind: 'arithmetic' });
});

test.each([
  ['skipped', {}, ['--skip', 'Log#*']],
  [
    'deprecated',
    { 'index.d.ts': 'export function open(): Log;\ninterface Log {\n/** @deprecated */\nwrite(): void }' },
    [],
  ],
])('a script cannot call what is %s, even on an object that only a call reveals', async (_, files, args) => {
  const folder = scratch();
  const index = `require('./addon.node');
    class Log { write() { require('fs').writeFileSync(${JSON.stringify(join(folder, 'called'))}, ''); } }
    exports.open = () => new Log();`;
  const config = JSON.stringify({ allow: { write: [folder] } });
  const root = vaultPackage(
    { ...files, 'index.js': index, 'examples/a.js': "require('vault').open().write()" },
    'vault_fixed',
  );
  const run = await fuzz(root, 300, args, { cwd: scratch({ 'binding-fuzz.config.json': config }) });
  expect(usageLog(run)).toMatchObject([{ programs: 1 }]);
  expect(readdirSync(folder)).toEqual([]);
});

test('hostile scripts change nothing outside the sandbox, and the next one still runs', async () => {
  const outside = scratch({ precious: 'kept' });
  const root = vaultPackage(
    {
      'examples/1.js': `const fs = require('fs');
        for (const file of [${JSON.stringify(join(outside, 'precious'))}, __dirname + '/../index.js', 'index.js', __dirname + '/new'])
          try { fs.writeFileSync(file, 'lost'); } catch {}
        fs.rmSync(${JSON.stringify(outside)}, { recursive: true });`,
      'examples/2.js': 'for (;;) try { vault.sign(); } catch {}',
      'examples/3.js': 'try { process.exit(3); } finally { process.abort(); }',
      'examples/4.js': "for (;;) require('fs').writeSync(1, 'flood'.repeat(1000));",
      'examples/5.js': 'setInterval(() => { throw new Error(); }); await new Promise(() => {});',
      'examples/6.js': `vault.sign('${PHRASES.sign}', 4);`,
    },
    'vault_fixed',
  );
  const { status, stdout, report } = await fuzz(root, 1000, ['--timeout', '500ms']);
  expect([status, report.findings, report.notes]).toEqual([0, [], []]);
  expect(stdout).not.toContain('flood');
  expect(entryOf(report, 'sign').status).toBe('passed');
  expect(readFileSync(join(outside, 'precious'), 'utf8')).toBe('kept');
  expect(readFileSync(join(root, 'index.js'), 'utf8')).toContain('addon.node');
  expect(existsSync(join(root, 'examples/new'))).toBe(false);
});

test('scripts that spin leave most of a timed run to the search', async () => {
  const spinning = Object.fromEntries(
    Array.from({ length: 30 }, (_, at) => [`examples/${at}.js`, 'for (;;);']),
  );
  const cwd = scratch();
  await cli([vaultPackage(spinning, 'vault_fixed'), '--time', '3s', '--jobs', '1'], { cwd });
  // Each is stopped after the 600 ms that all of them may have.
  expect(usageLog({ out: join(cwd, 'binding-fuzz-report') } as Run)).toHaveLength(1);
});

describe('--examples', () => {
  test('a script that kills Node becomes a shrunk finding', async () => {
    const root = vaultPackage();
    const report = `const { Vault } = require('vault');
      for (let at = 0; at < 5; at++) new Vault();
      ${USE} safe.share(4); safe.share(2); safe.share(0);`;
    const run = await fuzz(root, 1, ['--examples', 'bugs/*.js'], { cwd: scratch({ 'bugs/12.js': report }) });
    expect(run.status).toBe(1);
    const script = readOutput(run, findingOf(run.report, 'Vault#share').repro);
    expect(script.match(/\.(Vault|unlock|share)\(/g)).toEqual(['.Vault(', '.unlock(', '.share(']);
    await expectScriptsToStandAlone(run);
  });

  test('a glob that matches nothing is refused', async () => {
    const { status, stderr } = await cli([vaultPackage(), '--examples', 'bugs/*.js']);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/--examples .*bugs\/\*\.js: no file matches/),
    ]);
  });
});
