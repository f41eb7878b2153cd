import { expect, test } from 'vitest';
import { blames, findingOf, readOutput, startFuzzing } from '../support/cli.js';
import { descendantsOf, survivors } from '../support/descendants.js';
import { addonPath } from '../support/fixtures.js';
import { whileRunning } from '../support/process.js';

const PATIENCE = { timeout: 60_000 };

test.concurrent.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGKILL', null],
] as const)('%s leaves the findings so far and no child', async ([signal, status], { expect }) => {
  const started = startFuzzing(addonPath('callable'), []);
  await started.until(blames('(module)'));
  const children = descendantsOf(started.child.pid!);
  started.child.kill(signal);
  const run = await started.finish();

  expect(run).toMatchObject({ status, report: { complete: false } });
  expect(readOutput(run, findingOf(run.report, '(module)').repro)).toContain('require(');
  expect(children).not.toEqual([]);
  await expect.poll(() => survivors(children), PATIENCE).toEqual([]);
});

test('a child that is stuck in native code dies with a killed supervisor', async () => {
  const started = startFuzzing(addonPath('hang'), [
    '--only',
    'trailingZeros',
    '--timeout',
    '10m',
    '--jobs',
    '1',
  ]);
  const children = () => descendantsOf(started.child.pid!);
  const isStuck = await whileRunning(started, () => children().some(({ ticks }) => ticks > 100));
  const before = children();
  started.child.kill('SIGKILL');

  expect(isStuck).toBe(true);
  await expect.poll(() => survivors(before), PATIENCE).toEqual([]);
});
