import { beforeEach, expect, test, vi } from 'vitest';
import { Budget } from '../../src/search/budget.js';

const clock = vi.hoisted(() => ({ now: 0 }));
vi.mock('../../src/support/running-time.js', () => ({ runningTime: () => clock.now }));
beforeEach(() => void (clock.now = 0));

function begun(timeMs: number, startMs: number, freeMs = 0, more = {}): Budget {
  const budget = new Budget({ timeMs, timeoutMs: 2000, corpusOnly: false, ...more }, 2);
  clock.now = startMs + freeMs;
  budget.beginSearch(freeMs);
  return budget;
}

test.each([
  [2_000, 12_000],
  [20_000, 30_000],
  [600_000, 750_000],
])('a run of %d ms stops its children before %d ms, its start included', (timeMs, mostMs) => {
  const budget = begun(timeMs, 1500);
  expect(clock.now + budget.leftMs).toBeLessThan(mostMs);
  clock.now += timeMs - 1;
  expect(budget.maySearch).toBe(true);
  clock.now += 1;
  expect([budget.maySearch, budget.triageMsFor(1, 0) > 0, budget.hasTimeForHang]).toEqual([
    false,
    true,
    true,
  ]);
  clock.now += budget.leftMs;
  expect([budget.triageMsFor(1, 0) > 0, budget.mayReview, budget.hasTimeForHang]).toEqual([
    false,
    false,
    false,
  ]);
});

test('the replay of a baseline takes nothing from the search or from triage', () => {
  expect(begun(20_000, 500, 60_000).leftMs).toBe((clock.now = 0) + begun(20_000, 500).leftMs);
});

test('nor does a script that the user has named, however long it runs', async () => {
  const budget = begun(1000, 0);
  const { leftMs } = budget;
  await budget.forFree(async () => {
    clock.now += 60_000;
    expect(budget.leftMs).toBe(leftMs);
  });
  expect(budget.leftMs).toBe(leftMs);
});

test('triage has time even after a start that took longer than the overrun', () => {
  expect(begun(1000, 60_000).leftMs).toBeGreaterThan(4000);
});

test('while the search goes on, triage keeps to its share', () => {
  const budget = Object.assign(begun(20_000, 0), { searchMs: 20_000, triageMs: 5000 });
  expect(budget.isTriageBehind).toBe(true);
  budget.triageMs = 15_000;
  expect(budget.isTriageBehind).toBe(false);
});

test('under --calls no clock ends the search, and no more calls are promised than are left', () => {
  const budget = begun(1000, 0, 0, { calls: 100 });
  clock.now = 1e9;
  expect([budget.promise(70), budget.promise(70), budget.maySearch, budget.leftMs]).toEqual([
    70,
    30,
    false,
    Infinity,
  ]);
  budget.spend(70, 10);
  expect(budget.promise(70)).toBe(60);
});
