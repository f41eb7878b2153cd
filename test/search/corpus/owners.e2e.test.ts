import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../target/coverage/addons.js';
import { fuzz, SEED, startFuzzing } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';

const CORPUS = ['--corpus', 'corpus'];

test('a corpus reaches all that its nights have reached, however short one of them is', async () => {
  const addon = await compile(join(import.meta.dirname, 'addons/branches.c'), '-O0', '-DFIXED=0');
  const cwd = scratch();
  const night = async (calls: number, seed: number, ...args: string[]) =>
    (await fuzz(addon, calls, [...CORPUS, '--seed', String(SEED + seed), ...args], { cwd })).report.coverage
      ?.blocks;
  const replayed = async () =>
    (await startFuzzing(addon, [...CORPUS, '--corpus-only'], { cwd }).finish()).report.coverage!.blocks;

  const first = (await night(9000, 0))!;
  expect(first).toBeGreaterThan(1000);
  expect(await replayed()).toBe(first);
  await night(200, 1);
  await night(3000, 4, '--skip=make');
  await night(3000, 2, '--without=coverage');
  expect(await replayed()).toBeGreaterThanOrEqual(first);
  const last = (await night(9000, 3))!;
  expect(last).toBeGreaterThan(first);
  expect(await replayed()).toBe(last);
});
