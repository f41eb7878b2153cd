// The supervisor rebuilds a program from its index, so a burst must make exactly the calls that the generator names.
import { expect, test } from 'vitest';
import { programsOf } from '../../src/generate/programs.js';
import { BURST_PERIOD, BURSTS_FROM, scalarsOf } from '../../src/generate/scalars.js';
import type { Seed, Slice } from '../../src/generate/slice.js';
import { Burst } from '../../src/child/burst.js';
import { WORD } from '../../src/protocol/journal-layout.js';
import { numberValue } from '../../src/program/value.js';
import { buffer, call, exported, sliceFor, slot } from '../generate/slices.js';
import { bareChild, runnerIn } from './bare-child.js';

const seed: Seed = {
  steps: [],
  handles: [],
  call: call(0, 'add', numberValue(1), numberValue(2)),
  accepted: true,
  weight: 1,
};
const params = [slot({ type: 'number' }), slot({ type: 'number' })];
const slice = sliceFor({ entry: exported('add'), params }, [seed]);

function burstOver(add: (...args: unknown[]) => unknown) {
  const child = bareChild();
  const { words } = child.journal;
  const calls = new Map<number, unknown[]>();
  const noting = (...args: unknown[]) => (calls.set(words[WORD.index]!, args), add(...args));
  const runner = runnerIn('/nowhere', { modules: [{ add: noting }], factories: {} }, child);
  runner.caller.begin(['add']);
  const burst = new Burst(scalarsOf(slice)!, slice.seed, runner, words, new Uint32Array(1));
  const stops = [];
  for (let start = BURSTS_FROM; start < BURSTS_FROM + 100 * BURST_PERIOD; start += BURST_PERIOD) {
    for (let index = start + 1; index < start + BURST_PERIOD;) {
      index = burst.run(index, start + BURST_PERIOD);
      if (burst.outcome) stops.push(burst.outcome);
    }
  }
  return { calls, stops, runner, words };
}

function checkedAdd(one: unknown, other: unknown) {
  if (typeof one !== 'number' || typeof other !== 'number') throw new TypeError('expected numbers');
  return one + other;
}

test('each call has the arguments of the program at its index', () => {
  const { calls, runner } = burstOver(checkedAdd);
  const programAt = programsOf(slice);
  expect(calls.size).toBe(100 * (BURST_PERIOD - 1));
  for (const [index, args] of calls)
    expect(
      programAt(index).focus!.args.map((arg) => runner.build(arg, { results: [], ended: false })),
    ).toEqual(args);
});

test('the journal counts the calls, of which more than one in twenty is ill-typed', () => {
  const { calls, words } = burstOver(checkedAdd);
  const accepted = [...calls.values()].filter((args) => args.every((arg) => typeof arg === 'number')).length;
  expect([...words.subarray(WORD.counters, WORD.counters + 2)]).toEqual([calls.size, accepted]);
  expect(1 - accepted / calls.size).toBeGreaterThan(0.05);
  expect(1 - accepted / calls.size).toBeLessThan(0.1);
});

test('it stops once for each new behaviour', () => {
  const { stops } = burstOver((one, other) => (checkedAdd(one, other), one === 2 ? 'rare' : true));
  const shown = stops.map(({ threw, result }) => (threw ? 'threw' : result));
  expect(shown.sort()).toEqual(['rare', 'threw', true]);
});

test.each<[string, Partial<Slice>]>([
  ['is known to crash', { avoid: ['0 number zero'] }],
  ['has accepted nothing', { seeds: [{ ...seed, accepted: false }] }],
  ['was given a buffer', { seeds: [{ ...seed, call: call(0, 'add', numberValue(1), buffer(2)) }] }],
  ['gives a promise', { focus: { ...slice.focus, givesPromise: true } }],
])('there is no burst for an entry that %s', (_, change) => {
  expect(scalarsOf({ ...slice, ...change })).toBeUndefined();
});
