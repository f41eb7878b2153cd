import { expect, test } from 'vitest';
import { emptiedInTurn } from '../../src/mutate/follow-ups.js';
import { changePlace, ELEMENT, placesOf } from '../../src/program/places.js';
import { numberValue, type Value } from '../../src/program/value.js';
import { call } from '../mutate/slices.js';
import { oneLine } from '../search/states.js';

const row = (...numbers: number[]): Value => ({ kind: 'array', items: numbers.map(numberValue) });
const sized = (...numbers: number[]): Value => ({
  kind: 'object',
  fields: [{ key: 'size', value: row(...numbers) }],
});

test("a place's spot names that one element, and its path all of them", () => {
  const args = [sized(1, 2, 3)];
  const { path, spot } = placesOf(args).at(-1)!;
  expect([path, spot]).toEqual([
    [0, 'size', ELEMENT],
    [0, 'size', 1],
  ]);
  expect(changePlace(args, spot, () => numberValue(9))).toEqual([sized(1, 9, 3)]);
  expect(changePlace(args, path, () => numberValue(9))).toEqual([sized(9, 9, 9)]);
});

test('the elements of an array are emptied one at a time', () => {
  const seed = { steps: [], handles: [], call: call(0, 'draw', row(4, 5)), accepted: true, weight: 1 };
  expect(emptiedInTurn(seed).map(oneLine)).toEqual(
    ['[]', '[0, 5]', '[4, 0]'].map((text) => expect.stringContaining(`draw(${text})`)),
  );
});
