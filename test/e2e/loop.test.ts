import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../target/coverage/addons.js';
import { AMPLE_TIMEOUT, findingOf, fuzz, fuzzThoroughly, logged } from '../support/cli.js';
import { runNode } from '../support/process.js';

test('a crash in the loop is rebuilt from its turns, and its script dies in plain Node', async () => {
  const run = await fuzzThoroughly(await compile('rare.c', '-DFIXED=0'), 800_000, ['--verbose']);
  expect(logged(run, 'loop').filter(({ died, calls, turns }) => died && calls > turns)).not.toEqual([]);
  expect(run.report.notes).toEqual([]);
  expect((await runNode([join(run.out, findingOf(run.report, 'spread').repro)])).signal).toBe('SIGFPE');
});

test('the twin stays clean, and a run with bursts repeats exactly', async () => {
  const twin = await compile('rare.c', '-DFIXED=1');
  const run = () => fuzz(twin, 150_000, ['--verbose', '--timeout', AMPLE_TIMEOUT]);
  const [first, second] = [await run(), await run()];
  expect(first.report.findings).toEqual([]);
  expect(logged(first, 'loop').filter(({ calls, turns }) => calls > 2 * turns)).not.toEqual([]);
  expect(second.report.functions).toEqual(first.report.functions);
});
