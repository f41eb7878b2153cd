import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSnapshot } from '../../../src/search/corpus/snapshot.js';
import { compile } from '../../target/coverage/addons.js';
import { fuzz, SEED, startFuzzing } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';

const CORPUS = ['--corpus', 'corpus'];

function snapshotIn(cwd: string) {
  const file = readdirSync(join(cwd, 'corpus'), { recursive: true }).find((name) => name.endsWith('.json'));
  return readSnapshot(join(cwd, 'corpus', file));
}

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

test('a night is back at the blocks of the last before it tries anything else', async () => {
  const addon = await compile(join(import.meta.dirname, 'addons/branches.c'), '-O0', '-DFIXED=0');
  const cwd = scratch();
  const { report } = await fuzz(addon, 9000, CORPUS, { cwd });
  const owners = [...snapshotIn(cwd).values()].flatMap(({ programs, owners }) => programs.slice(0, owners));
  const calls = owners.flatMap(({ steps }) => steps).length;
  expect(calls).toBeGreaterThan(300);
  // The corpus goes first for half of a run.
  const next = await fuzz(addon, 2 * calls, [...CORPUS, '--seed', String(SEED + 1)], { cwd });
  expect(next.report.coverage!.blocks).toBeGreaterThanOrEqual(report.coverage!.blocks);
});

test('an owner is trimmed to what its blocks need', async () => {
  const addon = await compile(join(import.meta.dirname, 'addons/first-byte.c'), '-O0', '-DFIXED=0');
  const padding = 'z'.repeat(200);
  const samples = ['q', 'w', '{'].map((first) => [first + padding, { needless: padding }]);
  const cwd = scratch({ 'binding-fuzz.config.json': JSON.stringify({ entries: { sort: { samples } } }) });
  const { report } = await fuzz(addon, 6000, CORPUS, { cwd });
  const { programs, owners } = snapshotIn(cwd).get('native sort')!;
  const stored = JSON.stringify(programs.slice(0, owners));
  for (const first of ['q', 'w', '{']) expect(stored).toContain(`"value":"${first}`);
  expect(stored).not.toMatch(/z{20}|needless/);
  const replay = await startFuzzing(addon, [...CORPUS, '--corpus-only'], { cwd }).finish();
  expect(replay.report.coverage!.blocks).toBe(report.coverage!.blocks);
});
