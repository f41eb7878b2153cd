import { expect, test } from 'vitest';
import type { Seed, Series } from '../../src/generate/slice.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { SliceMix } from '../../src/search/slice-mix.js';
import { call } from '../generate/slices.js';

const seedWith = (arg: Value, accepted = true): Seed => ({
  steps: [],
  handles: [],
  call: call(0, 'f', arg),
  accepted,
  weight: 1,
});
const DOCUMENT = stringValue('a { b: c }');
const sortOf = (series?: Series) => (!series ? 'ordinary' : series.ofDocuments ? 'documents' : 'calls');

function shares(seed: Seed, gaining?: string, mix = new SliceMix()) {
  const counts = { ordinary: 0, documents: 0, calls: 0 };
  for (let turn = 0; turn < 1000; turn++) {
    const series = mix.next([seed], true);
    mix.charge({ series, milliseconds: 10 }, 10, sortOf(series) === gaining, false);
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
  expect(counts[gaining]).toBeGreaterThan(1.5 * shares(seedWith(DOCUMENT))[gaining] - 100);
  expect(counts[gaining]).toBe(Math.max(...Object.values(counts)));
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
});

test('a crash makes later series more careful, and they grow bold again', () => {
  const [mix, seed] = [new SliceMix(), seedWith(numberValue(1))];
  mix.charge({ milliseconds: 10 }, 10, false, false);
  const series = mix.next([seed], true);
  mix.charge({ series, milliseconds: 10 }, 0, false, true);
  expect(mix.next([seed], true).boldness).toBeLessThan(series.boldness);
  shares(seed, undefined, mix);
  mix.charge({ milliseconds: 10 }, 1000, false, false);
  expect(mix.next([seed], true).boldness).toBe(series.boldness);
});
