import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AMPLE_TIME, SEED, fuzz } from '../support/cli.js';
import { ROOT, addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';

const STEADY = { seed: SEED, jobs: 1, time: AMPLE_TIME };

/** Runs vitest in a project that has binding-fuzz installed. Gives each test's result by its title. */
async function vitest(code: string, files: Record<string, string | Buffer> = {}) {
  const cwd = scratch({
    ...files,
    'addon.test.mjs': `import { fuzzTests, regressionTests } from 'binding-fuzz/vitest';\n${code}`,
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/binding-fuzz'));
  const args = ['run', '--reporter=json', '--outputFile=results.json'];
  const { status } = await runNode([join(ROOT, 'node_modules/vitest/vitest.mjs'), ...args], { cwd });
  const [file] = JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8')).testResults;
  expect(file.message).toBe('');
  const tests: { title: string; status: string; failureMessages: string[] }[] = file.assertionResults;
  return { status, tests, cwd };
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

/** Its matchers pass whatever they are given, its clock stands still, and it fails a test without assertions. */
const ODD_SET_UP = {
  'vitest.config.mjs':
    "export default { test: { setupFiles: './setup.mjs', expect: { requireAssertions: true } } };",
  'setup.mjs': `import { expect, vi } from 'vitest';
    const passes = () => ({ pass: true, message: () => '' });
    expect.extend({ fail: passes, toBe: passes, toEqual: passes, toBeUndefined: passes });
    vi.useFakeTimers();`,
};

test("a hang fails whatever the project's set-up, and addons of one name get a folder each", async () => {
  const options = { calls: 200, ...STEADY, timeout: '100ms', without: ['workers', 'size', 'leaks'] };
  const suite = (target: string) => `await fuzzTests(${JSON.stringify({ target, ...options })});`;
  const { tests, cwd } = await vitest(suite('one/a.node') + suite('two/a.node'), {
    ...ODD_SET_UP,
    'one/a.node': readFileSync(addonPath('hang')),
    'two/a.node': readFileSync(addonPath('sound')),
  });
  expect(tests.filter(({ status }) => status !== 'passed')).toMatchObject([
    { failureMessages: [expect.stringContaining('hang')] },
  ]);
  expect(readdirSync(join(cwd, 'binding-fuzz-report'))).toHaveLength(2);
});

test("a saved segfault fails its test until it is fixed, whatever the project's set-up", async () => {
  const { out } = await fuzz(addonPath('crashes'), 1000, ['--only', 'colorNameLength']);
  const suite = (addon: string) =>
    `regressionTests(${JSON.stringify(out)}, ${JSON.stringify({ against: addonPath(addon) })});`;
  const title = expect.stringContaining('colorNameLength: no segfault');
  expect((await vitest(suite('crashes') + suite('crashes_fixed'), ODD_SET_UP)).tests).toMatchObject([
    { title, status: 'failed' },
    { title, status: 'passed' },
  ]);
});
