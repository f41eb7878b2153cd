import { expect, test } from 'vitest';
import type { Executor } from '../../src/executor/executor.js';
import { StageScheduler } from '../../src/search/stages/stage-scheduler.js';
import type { SideStage } from '../../src/search/stages/stage.js';

/** Runs stages that only note their names. Each slice takes 10 ms, and each side stage `sideMs`. */
async function namesOf(
  steps: number,
  side: [string, SideStage['priority'], hasWork: boolean][],
  { isCounted = true, sweep = 0, sideMs = 10 } = {},
) {
  const names: string[] = [];
  const budget = { isCounted, maySearch: true, searchMs: 0 };
  const ran = (name: string, cost: number) => {
    names.push(name);
    budget.searchMs += cost;
    return { cost, gain: 0, crashes: [] };
  };
  const fuzzing = {
    name: 'fuzzing',
    slices: 0,
    get isSweeping() {
      return this.slices < sweep;
    },
    run: async () => (fuzzing.slices++, ran('.', 10)),
  };
  const stages = side.map(([name, priority, hasWork]) => ({
    name,
    priority,
    run: async () => (hasWork ? ran(name, sideMs) : undefined),
  }));
  const scheduler = new StageScheduler(fuzzing, stages, budget, { debug() {} });
  for (let step = 0; step < steps; step++) await scheduler.run({} as Executor);
  return names.join('');
}

test('under --calls the side stages get a turn after every third slice, by their priority in it', async () => {
  expect(
    await namesOf(12, [
      ['a', () => 1, true],
      ['b', (turn) => 2 * (turn % 2), true],
    ]),
  ).toBe('...a...b...a');
});

test('a stage with nothing to do leaves its turn to the next, and then to fuzzing', async () => {
  expect(
    await namesOf(4, [
      ['a', () => 2, false],
      ['b', () => 1, true],
    ]),
  ).toBe('...b');
  expect(
    await namesOf(5, [
      ['a', () => 1, false],
      ['b', () => 0, true],
    ]),
  ).toBe('.....');
});

test('no side stage runs before each entry has had a slice', async () => {
  expect(await namesOf(8, [['a', () => 1, true]], { sweep: 6 })).toBe('......a.');
});

test('by the clock, a slow side stage keeps to its share of the time', async () => {
  const names = await namesOf(2000, [['a', () => 1, true]], { isCounted: false, sideMs: 200 });
  const turns = names.replaceAll('.', '').length;
  expect((200 * turns) / (200 * turns + 10 * (2000 - turns))).toBeCloseTo(0.15, 1);
});
