import { expect, test } from 'vitest';
import { emptiedInTurn } from '../../src/mutate/follow-ups.js';
import { callsOf } from '../../src/program/program.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { buffer, call } from './slices.js';

const options = (size: number): Value => ({
  kind: 'object',
  fields: [{ key: 'size', value: numberValue(size) }],
});

test('one place is emptied at a time, and none that is empty already', () => {
  const [text, zero] = [stringValue('a'), numberValue(0)];
  const drawing = call(0, 'draw', text, zero, buffer(4), options(3));
  const programs = emptiedInTurn({ steps: [], handles: [], call: drawing, accepted: true, weight: 1 });
  expect(programs.map((program) => callsOf(program)[0]!.args)).toEqual([
    [stringValue(''), zero, buffer(4), options(3)],
    [text, zero, buffer(0), options(3)],
    [text, zero, buffer(4), options(0)],
  ]);
});
