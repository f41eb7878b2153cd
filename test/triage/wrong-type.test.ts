import { expect, test } from 'vitest';
import { numberValue, stringValue } from '../../src/program/value.js';
import { wrongType } from '../../src/triage/experiments/arguments.js';
import { NO_KNOWLEDGE } from '../../src/triage/experiments/knowledge.js';
import { call } from '../mutate/slices.js';
import { crashIn } from './imagined.js';

/** What may be said of a crash with this argument, where only the literal `declared` is to be passed. */
function adviceOn(given, declared) {
  const last = call(0, 'on', given);
  const params = [{ shapes: [{ type: 'literal', value: declared }] }];
  const known = { declared: [{ params }], learned: [], asked: [], seeds: [] };
  const trials = { last, steps: [last], current: crashIn({ steps: [last] }, { at: 0x110 }) };
  const knowledge = { ...NO_KNOWLEDGE, entry: () => known };
  return [...wrongType.hypotheses({ trials, knowledge })].map(({ advice }) => advice.cause);
}

test('a value that is none of the declared literals is of the wrong type only if its type differs', () => {
  expect(adviceOn(stringValue('other'), stringValue('open'))).toEqual([]);
  expect(adviceOn(numberValue(-1), numberValue(1))).toEqual([]);
  expect(adviceOn(numberValue(1), stringValue('open'))).toEqual([expect.stringContaining('is not a string')]);
});
