import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AMPLE_TIME, SEED, fuzz } from '../support/cli.js';
import { ROOT, addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';

const STEADY = { seed: SEED, jobs: 1, time: AMPLE_TIME };

/** Runs vitest in a project that has binding-fuzz installed. Gives each test's result by its title. */
async function vitest(code: string) {
  const cwd = scratch({
    'addon.test.mjs': `import { fuzzTests, regressionTests } from 'binding-fuzz/vitest';\n${code}`,
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/binding-fuzz'));
  const args = ['run', '--reporter=json', '--outputFile=results.json'];
  const { status } = await runNode([join(ROOT, 'node_modules/vitest/vitest.mjs'), ...args], { cwd });
  const [file] = JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8')).testResults;
  expect(file.message).toBe('');
  const tests: { title: string; status: string; failureMessages: string[] }[] = file.assertionResults;
  return { status, tests };
}

test('each entry is a test, and a crash fails only its own', async () => {
  const options = { target: addonPath('codec'), calls: 1500, ...STEADY, skip: 'levelWindow' };
  const { status, tests } = await vitest(`await fuzzTests(${JSON.stringify(options)});`);
  expect(status).toBe(1);
  expect(tests).toMatchObject([
    { title: 'add', status: 'passed' },
    {
      title: 'blockCount',
      status: 'failed',
      failureMessages: [expect.stringMatching(/arithmetic[^]*addon\.blockCount\(/)],
    },
    { title: 'levelWindow', status: 'skipped' },
    { status: 'passed' },
  ]);
});

test('a fault at load fails a test', async () => {
  const options = { target: addonPath('load_crash'), calls: 100, ...STEADY };
  const { status, tests } = await vitest(`await fuzzTests(${JSON.stringify(options)});`);
  expect([status, tests]).toMatchObject([
    1,
    [{ status: 'failed', failureMessages: [expect.stringContaining('segfault')] }],
  ]);
});

test('a saved segfault fails its test until it is fixed', async () => {
  const { out } = await fuzz(addonPath('crashes'), 1000, ['--only', 'colorNameLength']);
  const suite = (addon: string) =>
    `regressionTests(${JSON.stringify(out)}, ${JSON.stringify({ against: addonPath(addon) })});`;
  const title = expect.stringContaining('colorNameLength: no segfault');
  expect((await vitest(suite('crashes') + suite('crashes_fixed'))).tests).toMatchObject([
    { title, status: 'failed' },
    { title, status: 'passed' },
  ]);
});
