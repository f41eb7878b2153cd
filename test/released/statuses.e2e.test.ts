// The exit status of each released command.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cli, startCli, startFuzzing } from '../support/cli.js';
import { addonPath, packagePath } from '../support/fixtures.js';
import { whileRunning } from '../support/process.js';
import { startRedis } from '../support/redis.js';
import { scratch } from '../support/scratch.js';
import { openProject } from './support/project.js';
import { copyOfStored, readText } from './support/stored.js';

const statusOf = async (words: string, cwd = scratch()) => (await cli(words.split(' '), { cwd })).status;

describe('a run', () => {
  // The sample is the one call of the run, and fails.
  const config = JSON.stringify({ only: 'windowFor', entries: { windowFor: { samples: [[10]] } } });

  test.each([
    [[], 1],
    [['--fail-on', 'segfault'], 0],
    [['--fail-on', 'public', '--fail-on', 'segfault'], 1],
  ])('with a new finding and the flags %j gives %i', async (flags, status) => {
    const cwd = scratch({ 'binding-fuzz.config.json': config });
    const args = [packagePath('guarded'), '--calls', '1', '--seed', '1', '--jobs', '1', ...flags];
    expect((await cli(args, { cwd })).status).toBe(status);
  });

  test.each([
    ['no target', []],
    ['an unknown flag', [addonPath('sound'), '--no-such-flag']],
    ['a target that does not load', [addonPath('old_abi')]],
    ['nothing to call', [addonPath('sound'), '--skip', '*']],
    ['--no-probe without --no-sandbox', [addonPath('sound'), '--no-probe']],
  ])('with %s gives 2', async (_, args) => {
    expect((await cli([...args, '--calls', '1'])).status).toBe(2);
  });
});

describe.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s gives %i', (signal, status) => {
  test('to a run, which leaves its report', async () => {
    const run = startFuzzing(addonPath('sound'), ['--calls', '1e15', '--jobs', '1']);
    await run.until(() => true).finally(() => run.child.kill(signal));
    expect(await run.finish()).toMatchObject({ status, report: { complete: false } });
  });

  test('to a worker', async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const worker = startCli(['worker', addonPath('sound'), '--redis', redis.url, '--jobs', '1']);
    await whileRunning(worker, () => worker.printed.stdout !== '').finally(() => worker.child.kill(signal));
    expect((await worker.ended).status).toBe(status);
  });
});

test('replay gives 1 while a finding recurs, 0 once it is fixed, and 2 without its build', async () => {
  const [faulty, fixed] = [openProject('unmade'), openProject('unmade', 'fixed')];
  expect(await statusOf('replay report/findings/abf8023f5097 --against unmade.node', faulty.cwd)).toBe(1);
  expect(await statusOf('replay report --against unmade.node', fixed.cwd)).toBe(0);
  expect(await statusOf('replay report --against missing.node', fixed.cwd)).toBe(2);
});

test('merge gives 0 where no finding counts, and 2 where a shard is missing', async () => {
  const cwd = copyOfStored('shards');
  expect(await statusOf('merge shard-1 shard-2 --fail-on hang --out whole', cwd)).toBe(0);
  expect(await statusOf('merge shard-1 --out part', cwd)).toBe(2);
  expect(JSON.parse(readText(cwd, 'part/report.json')).complete).toBe(false);
});

test('accept gives 0 and writes the default baseline, and 2 for an unknown id', async () => {
  const cwd = copyOfStored('shards');
  expect(await statusOf('accept merged no-such-id', cwd)).toBe(2);
  expect(await statusOf('accept merged', cwd)).toBe(0);
  expect(existsSync(join(cwd, 'binding-fuzz.baseline.json'))).toBe(true);
});

test('init gives 0 and writes its files, and 2 for a second target', async () => {
  const cwd = scratch({ 'package.json': '{ "name": "project" }', '.git/HEAD': '' });
  expect(await statusOf('init . other', cwd)).toBe(2);
  expect(await statusOf('init . --quiet', cwd)).toBe(0);
  for (const file of ['binding-fuzz.config.mjs', '.github/workflows/binding-fuzz.yml'])
    expect(existsSync(join(cwd, file)), file).toBe(true);
});

test('doctor gives 0 where a run can be made, and 2 for wrong usage', async () => {
  expect([await statusOf('doctor'), await statusOf('doctor extra')]).toEqual([0, 2]);
});
