import { expect, test } from 'vitest';
import { Scheduler } from '../../src/search/scheduler.js';
import { Shares } from '../../src/search/shares.js';
import type { Stage, StageResult } from '../../src/search/stages/stage.js';
import { TUNING } from '../../src/search/tuning.js';

const stage = (name: string, prior: number, result?: Partial<StageResult>, seeksBlocks?: true): Stage => ({
  name,
  prior,
  seeksBlocks,
  run: async () => result && { cost: 10, gain: 0, crashes: [], ...result },
});

/** The share of the time that each stage gets. */
async function sharesOf(stages: Stage[], isOpen: (stage: Stage, job: number) => boolean = () => true) {
  const scheduler = new Scheduler(stages, { debug() {} });
  const spent = Object.fromEntries(stages.map(({ name }) => [name, 0]));
  for (let job = 0; job < 2000; job++)
    await scheduler.run(
      (one) =>
        isOpen(one, job) &&
        one.run(undefined).then((result) => ((spent[one.name] += result?.cost ?? 0), result)),
    );
  const total = Object.values(spent).reduce((sum, one) => sum + one);
  return Object.fromEntries(
    Object.entries(spent).map(([name, one]) => [name, Math.round((20 * one) / total) / 20]),
  );
}

test('one table of at most 30 numbers decides', () => {
  expect(Object.keys(TUNING).length).toBeLessThanOrEqual(30);
});

test('stages share time by their priors, however long their jobs are', async () => {
  expect(await sharesOf([stage('a', 3, { cost: 1 }), stage('b', 1, { cost: 20 }), stage('idle', 9)])).toEqual(
    {
      a: 0.75,
      b: 0.25,
      idle: 0,
    },
  );
});

test('a stage that only repeats itself gets less, unless it still finds things', async () => {
  const beside = (result: Partial<StageResult>) => sharesOf([stage('a', 1, {}), stage('b', 1, result)]);
  expect((await beside({ isRepeat: true })).b).toBe(0.2);
  expect((await beside({ isRepeat: true, gain: 1 })).b).toBe(0.5);
});

test('those that seek blocks share their time by what they gain, and take none from the others', async () => {
  const stages = [stage('rich', 1, { gain: 100 }, true), stage('poor', 1, {}, true), stage('checks', 2, {})];
  expect(await sharesOf(stages)).toEqual({
    rich: expect.closeTo(0.375, 1),
    poor: expect.closeTo(0.125, 1),
    checks: 0.5,
  });
});

test('a stage that had to wait makes up for it', async () => {
  const isOpen = ({ name }: Stage, job: number) => name === 'a' || job >= 800;
  expect(await sharesOf([stage('a', 1, {}), stage('b', 1, {})], isOpen)).toEqual({ a: 0.5, b: 0.5 });
});

test('with no work anywhere there is no result', async () => {
  expect(
    await new Scheduler([stage('idle', 1)], { debug() {} }).run((one) => one.run(undefined)),
  ).toBeUndefined();
});

test('what is due goes by weight, and leaves out what has overrun its share', () => {
  const priors = { heavy: 3, light: 1, slow: 1 };
  const shares = new Shares<string>((key) => priors[key]);
  for (const key of Object.keys(priors)) shares.add(key);
  shares.begin('slow', 0)(1000);
  expect(shares.due(() => true, 100, 1)).toEqual([
    ['heavy', 60],
    ['light', 20],
  ]);
});
