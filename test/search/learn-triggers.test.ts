import { expect, test } from 'vitest';
import { Random } from '../../src/mutate/random.js';
import { Triggers } from '../../src/search/learn/triggers.js';
import { numberValue } from '../../src/program/value.js';
import { learnTriggers } from '../../src/search/learn-triggers.js';
import { call, exported, ref } from '../mutate/slices.js';
import { stateOf } from './states.js';

/** The slice's programs make an image of each width in turn, and the last one ends the slice. */
function sharedAfter(widths: number[], exit: object): string[] {
  const entry = exported('blur');
  const surface = { slowHelpers: new Triggers() };
  const programAt = (index: number) => {
    const focus = call(1, 'blur', ref(0));
    return { program: { steps: [call(0, 'image', numberValue(widths[index])), focus] }, focus };
  };
  const index = widths.length - 1;
  const lesson = { surface, state: stateOf(entry), params: [], programAt };
  learnTriggers(
    lesson,
    { count: index, indexOf: Number },
    [],
    { phase: 'call', index, ...exit },
    new Random(),
  );
  return surface.slowHelpers.list();
}

test('a size in an earlier call that ends in a stall is avoided by every entry', () => {
  expect(sharedAfter([2, 8, 4, 50_000], { limit: 'time' })).toEqual(['image 0 number larger']);
});

test('a size that quick programs have too is not', () => {
  expect(sharedAfter(Array(9).fill(48_000), { limit: 'time' })).toEqual([]);
});

test('nor is one that ends in a crash, which another entry may have as well', () => {
  expect(sharedAfter([2, 8, 4, 50_000], {})).toEqual([]);
});

test("only the entry's own programs count as survivors, which those between them in a loop are not", () => {
  const asked: number[] = [];
  const programAt = (index: number) => {
    asked.push(index);
    const focus = call(0, 'blur', numberValue(index));
    return { program: { steps: [focus] }, focus };
  };
  const lesson = {
    surface: { slowHelpers: new Triggers() },
    state: stateOf(exported('blur')),
    params: [],
    programAt,
  };
  learnTriggers(
    lesson,
    { count: 4, indexOf: (at) => 100 * at },
    [],
    { phase: 'call', index: 305 },
    new Random(),
  );
  expect(asked).toEqual([0, 100, 200, 300, 305]);
});
