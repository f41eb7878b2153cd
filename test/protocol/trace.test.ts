import { expect, test } from 'vitest';
import { decodeTrace, questionsIn } from '../../src/protocol/trace.js';
import { TRACES } from './traces.js';

test('follows a value down through the properties that it was read from', () => {
  expect(decodeTrace(TRACES.optionsRefused).slice(-3)).toMatchObject([
    { call: 'napi_get_named_property', place: [0, 'layout'], key: 'rowCount' },
    { call: 'napi_get_value_uint32', place: [0, 'layout', 'rowCount'], status: 6 },
    { call: 'napi_throw_error', place: undefined },
  ]);
});

test('a trace cut anywhere by a crash keeps its whole lines', () => {
  const whole = decodeTrace(TRACES.options);
  for (let length = 0; length < TRACES.options.length; length++) {
    const cut = TRACES.options.slice(0, length);
    const count = cut.split('\n').length - 1;
    expect(decodeTrace(cut).slice(0, count)).toEqual(whole.slice(0, count));
  }
});

test('a call that gets further asks new questions, and another answer alone does not', () => {
  expect(questionsIn(TRACES.options)).not.toEqual(questionsIn(TRACES.optionsRefused).slice(0, -1));
  expect(questionsIn('napi_typeof 1 0 3 \n')).toEqual(questionsIn('napi_typeof 1 0 6 \n'));
});
