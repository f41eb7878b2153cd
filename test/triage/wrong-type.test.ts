import { expect, test } from 'vitest';
import { numberValue, stringValue } from '../../src/program/value.js';
import { shortBuffer, wrongType } from '../../src/triage/experiments/arguments.js';
import { NO_KNOWLEDGE } from '../../src/triage/experiments/knowledge.js';
import { buffer, call } from '../mutate/slices.js';
import { crashIn } from './imagined.js';

/** What may be said of a crash with this argument, where only a value of these shapes is to be passed. */
function adviceOnShape(given, ...shapes) {
  const last = call(0, 'on', given);
  const params = [{ shapes }];
  const known = { declared: [{ params }], learned: [], asked: [], seeds: [] };
  const trials = { last, steps: [last], current: crashIn({ steps: [last] }, { at: 0x110 }) };
  const knowledge = { ...NO_KNOWLEDGE, entry: () => known };
  return [...wrongType.hypotheses({ trials, knowledge })].map(({ advice }) => advice.cause);
}

const adviceOn = (given, value) => adviceOnShape(given, { type: 'literal', value });

test('a value that is none of the declared literals is of the wrong type only if its type differs', () => {
  expect(adviceOn(stringValue('other'), stringValue('open'))).toEqual([]);
  expect(adviceOn(numberValue(-1), numberValue(1))).toEqual([]);
  expect(adviceOn(numberValue(1), stringValue('open'))).toEqual([expect.stringContaining('is not a string')]);
});

test('an array or a buffer whose content is of the wrong type is not said to be none', () => {
  const texts = { type: 'array', element: { shapes: [{ type: 'string' }] } };
  expect(adviceOnShape({ kind: 'array', items: [numberValue(0)] }, texts)).toEqual([
    expect.stringMatching(/is not an array whose elements have the right type\.$/),
  ]);
  const floats = { type: 'bytes', view: 'Float32Array' };
  expect(adviceOnShape({ kind: 'bytes', view: 'Buffer', length: 4, fill: '' }, floats)).toEqual([
    expect.stringContaining('is not a buffer of the type `Float32Array`'),
  ]);
});

test('each type of a union is named', () => {
  expect(adviceOnShape({ kind: 'null' }, { type: 'number' }, { type: 'string' })).toEqual([
    expect.stringContaining('is not a number or a string'),
  ]);
});

test('an empty buffer is not blamed because a long one meets another fault', () => {
  const last = call(0, 'read', buffer(0));
  const trials = { last, steps: [last], current: crashIn({ steps: [last] }, { at: 0x110 }) };
  const [{ provedBy }] = shortBuffer.hypotheses({ trials });
  expect(['accepted', 'refused', 'other'].filter((result) => provedBy({ result }))).toEqual([
    'accepted',
    'refused',
  ]);
});

test('an empty buffer is not blamed for its length where the addon has asked for a number', () => {
  const last = call(0, 'read', buffer(0));
  const labelsAfter = (trace) => {
    const trials = { last, steps: [last], current: crashIn({ steps: [last] }, { at: 0x110, trace }) };
    return [...shortBuffer.hypotheses({ trials })].map(({ knownAs }) => knownAs);
  };
  expect(labelsAfter('napi_get_buffer_info 1 0 0 \n')).toEqual(['empty buffer']);
  expect(labelsAfter('napi_get_value_int64 1 6 0 \n')).toEqual([]);
});
