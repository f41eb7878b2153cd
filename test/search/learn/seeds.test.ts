import { expect, test } from 'vitest';
import { Random } from '../../../src/mutate/random.js';
import type { Seed } from '../../../src/mutate/slice.js';
import { SeedStore } from '../../../src/search/learn/seeds.js';
import { UNDEFINED, type Value } from '../../../src/program/value.js';
import { call } from '../../mutate/slices.js';

const seed = (name: string, accepted = true): Seed => ({
  steps: [],
  handles: [],
  call: call(0, name),
  accepted,
  weight: 1,
});
const namesOf = (seeds: Seed[]) => seeds.map(({ call }) => call.entry);

test('keeps the smallest program for each behaviour', () => {
  const store = new SeedStore();
  expect(store.add(seed('large'), 20, [1, 2], false)).toBe(true);
  expect(store.add(seed('no better'), 20, [1, 2], false)).toBe(false);
  store.add(seed('small'), 10, [1], false);
  expect(namesOf(store.accepted)).toEqual(['small', 'large']);
  store.add(seed('smaller'), 9, [2], false);
  expect(namesOf(store.accepted)).toEqual(['smaller', 'small']);
});

test('keeps a program that reached new code, whatever comes after it', () => {
  const store = new SeedStore();
  store.add(seed('deep'), 20, [1], true);
  store.add(seed('small'), 10, [1], false);
  expect(namesOf(store.all)).toEqual(['deep', 'small']);
});

test.each([true, false])('stays bounded, with the first and the latest (new code: %s)', (newCode) => {
  const store = new SeedStore();
  const countAfter = (from: number) => {
    for (let key = from; key < from + 1000; key++)
      store.add(seed(String(key), key % 3 === 0), 10, [key], newCode);
    return store.all.length;
  };
  expect(countAfter(0)).toBe(countAfter(1000));
  expect(namesOf(store.all)).toEqual(expect.arrayContaining(['0', '1999']));
});

test('an accepted, well-typed program outweighs a refused, ill-typed one', () => {
  const store = new SeedStore();
  store.add(seed('refused', false), 10, [1], false);
  expect(namesOf(store.weighted(() => false))).toEqual(['refused']);
  store.add(seed('accepted'), 10, [2], false);
  const weightOf = (name: string) =>
    store.weighted(({ accepted }) => accepted).find(({ call }) => call.entry === name)?.weight ?? 0;
  expect(weightOf('accepted')).toBeGreaterThan(weightOf('refused'));
});

test('the only seed with an option outlasts any number without it', () => {
  const store = new SeedStore();
  const options: Value = { kind: 'object', fields: [{ key: 'rare', value: UNDEFINED }] };
  store.add(seed('first'), 10, [], true);
  store.add({ ...seed(''), call: call(0, 'with an option', options) }, 10, [], true);
  for (let count = 0; count < 1000; count++) store.add(seed('plain'), 10, [], true);
  expect(namesOf(store.all)).toContain('with an option');
});

test('no seed that was first to reach a block is dropped: those that have made room are drawn again', () => {
  const store = new SeedStore();
  const names = Array.from({ length: 300 }, (_, at) => String(at));
  for (const name of names) store.add(seed(name), 10, [], true);
  const random = new Random(1);
  const drawn = Array.from({ length: 200 }, () => namesOf(store.weighted(() => true, random)));
  expect(new Set(drawn.flat())).toEqual(new Set(names));
});
