import { expect, onTestFinished, test } from 'vitest';
import type { Report } from '../../src/report/report.js';
import { blamed, fuzz, readOutput, startCli, startFuzzing } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { whileRunning } from '../support/process.js';
import { PASSWORD, startRedis } from '../support/redis.js';

/** Enough that the search still goes on when both workers have joined it. */
const SHARED_CALLS = 40_000;
const ids = ({ findings }: Report) => findings.map(({ id }) => id).sort();

test('two workers, of which one is killed, give the findings of a single run', async () => {
  const single = await fuzz(addonPath('layers'), 6000);
  expect(blamed(single.report)).toHaveLength(4);

  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const [doomed, survivor, stranger] = ['layers', 'layers', 'layers_fixed'].map((addon) => {
    const worker = startCli(['worker', addonPath(addon), '--redis', redis.url, '--jobs', '1']);
    onTestFinished(() => void worker.child.kill('SIGKILL'));
    return {
      ...worker,
      says: (text: string) => whileRunning(worker, () => worker.printed.stdout.includes(text)),
    };
  });
  for (const worker of [doomed, survivor, stranger]) expect(await worker.says('waiting')).toBe(true);

  const started = startFuzzing(addonPath('layers'), [
    '--calls',
    String(SHARED_CALLS),
    '--jobs',
    '1',
    '--redis',
    redis.url,
  ]);
  const hasBothAtWork = () => redis.command('llen', redis.command('keys', '*:active')) === '2';
  expect(await whileRunning(started, hasBothAtWork)).toBe(true);
  doomed.child.kill('SIGKILL');
  const run = await started.finish();
  expect([run.status, run.report.complete]).toEqual([1, true]);
  expect(ids(run.report)).toEqual(ids(single.report));

  const log = readOutput(run, 'log.ndjson')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(log).toContainEqual(
    expect.objectContaining({ msg: 'slice', worker: true, died: expect.any(String) }),
  );

  expect(await survivor.says('left')).toBe(true);
  expect(survivor.printed.stdout).toMatch(/after [1-9]\d* task/);
  expect(stranger.printed.stdout).toMatch(/refused .* another binary/);
  await expect.poll(() => redis.command('keys', '*'), { timeout: 60_000 }).toBe('');
  survivor.child.kill('SIGTERM');
  const { status, stdout } = await survivor.ended;
  expect(status).toBe(143);
  const published = [
    stdout,
    run.stdout,
    run.stderr,
    readOutput(run, 'report.json'),
    readOutput(run, 'log.ndjson'),
  ];
  expect(published.join()).not.toContain(PASSWORD);
});
