import { expect, test } from 'vitest';
import { createBuilder } from '../../src/child/build.js';
import { adviceIn } from '../../src/mutate/advice.js';
import { printExcerpt } from '../../src/program/script.js';
import { numberValue, type Value } from '../../src/program/value.js';
import { CallbackResults } from '../../src/search/seeds/callback-results.js';
import { call, exported } from '../mutate/slices.js';
import { onDb, oneLine, stateOf } from './states.js';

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

test("an earlier call's callback gives each sort of result in turn", () => {
  const [proposer, state] = [new CallbackResults(), stateOf(exported('run'))];
  const steps = [call(0, 'define', { kind: 'callback', arity: 1 })];
  proposer.onAccepted(state, { ...onDb('run'), steps, call: call(1, 'run') });
  const programs = [...proposer.propose(state)].map(oneLine);
  for (const body of ['throw new Error', 'return null', 'return [1, 1]'])
    expect(programs).toContainEqual(expect.stringContaining(`define((_1) => { ${body}`));
});

test('an error can ask for a generator, or for what an array holds', () => {
  const advice = (message: string) => adviceIn(message, [], new Map());
  expect(advice('"rows" should be a generator function')).toMatchObject({ generator: true, words: ['rows'] });
  expect(advice('"names" should be an array of strings').elements).toBe('string');
});
