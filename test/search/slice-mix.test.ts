import { expect, test } from 'vitest';
import type { Seed, Series } from '../../src/mutate/slice.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { SliceMix } from '../../src/search/slice-mix.js';
import { call } from '../mutate/slices.js';

const seedWith = (arg: Value, accepted = true): Seed => ({
  steps: [],
  handles: [],
  call: call(0, 'f', arg),
  accepted,
  weight: 1,
});
const DOCUMENT = stringValue('a { b: c }');
const sortOf = (series?: Series) => (!series ? 'ordinary' : series.ofDocuments ? 'documents' : 'calls');

const TIMED = { count: 2 ** 30, milliseconds: 10 };
const ALL = { documents: true, bursts: true };
const outcome = (more = {}) => ({
  cost: 10,
  calls: 100,
  blocks: 0,
  isNews: false,
  hasCrashed: false,
  ...more,
});

function shares(seed: Seed, gaining?: string, mix = new SliceMix()) {
  const counts = { ordinary: 0, documents: 0, calls: 0 };
  for (let turn = 0; turn < 1000; turn++) {
    const series = mix.next([seed], TIMED, ALL);
    mix.charge({ series, milliseconds: 10 }, outcome({ isNews: sortOf(series) === gaining }));
    counts[sortOf(series)]++;
  }
  return counts;
}

test('a series needs an accepted call or a document', () => {
  expect(shares(seedWith(numberValue(1), false))).toEqual({ ordinary: 1000, documents: 0, calls: 0 });
  expect(shares(seedWith(numberValue(1))).documents).toBe(0);
  expect(shares(seedWith(DOCUMENT, false)).documents).toBeGreaterThan(0);
});

test.each(['ordinary', 'documents', 'calls'])('%s get most turns while they alone gain', (gaining) => {
  const counts = shares(seedWith(DOCUMENT), gaining);
  expect(counts[gaining]).toBeGreaterThan(shares(seedWith(DOCUMENT))[gaining]);
  expect(counts[gaining]).toBe(Math.max(...Object.values(counts)));
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
});

test('a crash makes later series more careful, and they grow bold again', () => {
  const [mix, seed] = [new SliceMix(), seedWith(numberValue(1))];
  mix.charge({ milliseconds: 10 }, outcome());
  const series = mix.next([seed], TIMED, ALL);
  mix.charge({ series, milliseconds: 10 }, outcome({ hasCrashed: true }));
  mix.charge({ milliseconds: 10 }, outcome({ cost: 1000 }));
  expect(mix.next([seed], TIMED, ALL).boldness).toBeLessThan(series.boldness);
  shares(seed, undefined, mix);
  mix.charge({ milliseconds: 10 }, outcome({ cost: 1000 }));
  expect(mix.next([seed], TIMED, ALL).boldness).toBe(series.boldness);
});

function burstAfter(calls: number, extent = TIMED, allows = ALL) {
  const [mix, seed] = [new SliceMix(), seedWith(numberValue(1))];
  let series: Series | undefined;
  for (let turn = 0; turn < 20; turn++) {
    const next = mix.next([seed], extent, allows);
    mix.charge({ ...extent, series: next }, outcome({ calls }));
    series = next ?? series;
  }
  return series.burst;
}

test('bursts grow for quick calls and vanish for slow ones', () => {
  expect(burstAfter(100_000)).toBeGreaterThan(100);
  expect(burstAfter(2)).toBe(0);
  expect(burstAfter(100_000, TIMED, { ...ALL, bursts: false })).toBe(0);
});

test('under a count of calls, the length of a burst owes nothing to what the slices cost', () => {
  const long = { count: 10_000, milliseconds: undefined };
  expect(burstAfter(2, long)).toBe(burstAfter(100_000, long));
  expect(burstAfter(2, long)).toBeGreaterThan(0);
  expect(burstAfter(100_000, { ...long, count: 100 })).toBe(0);
});

test('a turn for yield goes to the sort that has gained blocks, though it has had the most time', () => {
  const [mix, seed] = [new SliceMix(), seedWith(DOCUMENT)];
  const series = { length: 1, ofDocuments: true, boldness: 1, burst: 0 };
  mix.charge({ series, milliseconds: 10 }, outcome({ cost: 1000, blocks: 5 }));
  // The first blocks of an ordinary slice come with any call.
  mix.charge({ milliseconds: 10 }, outcome({ blocks: 500 }));
  expect([false, true].map((forYield) => sortOf(mix.next([seed], TIMED, ALL, forYield)))).toEqual([
    'calls',
    'documents',
  ]);
  expect(mix.bestYield).toBe(5 / 1000);
});
