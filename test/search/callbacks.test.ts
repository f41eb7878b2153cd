import { expect, test } from 'vitest';
import { createBuilder } from '../../src/child/build.js';
import { adviceIn } from '../../src/mutate/advice.js';
import { printExcerpt } from '../../src/program/script.js';
import { numberValue, type Value } from '../../src/program/value.js';
import { call } from '../mutate/slices.js';

test('a built callback and its printed form have the same length, and yield the same', () => {
  const value: Value = { kind: 'callback', arity: 2, generator: true, result: numberValue(7) };
  const built = createBuilder({} as never)(value, { results: [], ended: false });
  let printed: unknown;
  new Function('addon', printExcerpt({ steps: [call(0, 'f', value)] }))({
    f: (given: unknown) => (printed = given),
  });
  for (const callback of [built, printed] as (() => Iterable<number>)[])
    expect([callback.length, [...callback()]]).toEqual([2, [7]]);
});

test('an error can ask for a generator, or for what an array holds', () => {
  const advice = (message: string) => adviceIn(message, [], new Map());
  expect(advice('"rows" should be a generator function')).toMatchObject({ generator: true, words: ['rows'] });
  expect(advice('"names" should be an array of strings').elements).toBe('string');
});
