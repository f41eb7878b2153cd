import { expect, test } from 'vitest';
import { programsOf } from '../../src/mutate/programs.js';
import { wholeSeries } from '../../src/mutate/series.js';
import type { Series, Slice } from '../../src/mutate/slice.js';
import { callsOf } from '../../src/program/program.js';
import { usedIds } from '../../src/program/walk.js';
import { SLICES, throughJson } from './slices.js';

const BOLD: Series = { length: 16, boldness: 1, ofDocuments: false, burst: 0 };
const indices = Array.from({ length: 320 }, (_, index) => index);
const sliceWith = (series: Series): Slice => ({ ...SLICES['a method that calls back'], series });

test('a program of a series follows from the slice and the index alone', () => {
  const inChild = indices.map(programsOf(sliceWith(BOLD)));
  const rebuilt = indices.toReversed().map(programsOf(throughJson(sliceWith(BOLD))));
  expect(throughJson(rebuilt.toReversed())).toEqual(throughJson(inChild));
});

test('only the first program of a series makes the objects', () => {
  const slice = sliceWith(BOLD);
  const { steps } = slice.seeds[0];
  for (const [index, { program, shared }] of indices.map(programsOf(slice)).entries()) {
    expect(program.steps.slice(0, steps.length)).toEqual(steps);
    expect(shared).toBe(index % BOLD.length === 0 ? 0 : steps.length);
  }
});

test('other entries change the objects between the calls, but none closes them', () => {
  const between = indices
    .map(programsOf(sliceWith(BOLD)))
    .flatMap(({ program }) => callsOf(program).slice(2, -1));
  const moved = (entries: { entry: string }[]) =>
    entries.map(({ entry }) => entry).filter((name) => name.startsWith('Db#'));
  expect(moved(sliceWith(BOLD).moves.map(({ call }) => call))).toContain('Db#close');
  expect(new Set(moved(between))).toEqual(new Set(['Db#open']));
});

test('a careful series varies the bytes, and keeps their type and size', () => {
  const buffers = indices
    .map(programsOf(sliceWith({ ...BOLD, boldness: 0 })))
    .map(({ focus }) => focus.args[0]);
  for (const value of buffers) expect(value).toMatchObject({ kind: 'bytes', view: 'Buffer', length: 2 });
  expect(new Set(buffers.map(({ fill }) => fill)).size).toBeGreaterThan(50);
});

test('a whole series is one program that stands alone', () => {
  const whole = wholeSeries(programsOf(sliceWith(BOLD)), BOLD, 2 * BOLD.length + 4);
  const names = callsOf(whole).map(({ entry }) => entry);
  expect(names.filter((name) => name === 'Db')).toHaveLength(1);
  expect(names.filter((name) => name === 'Db#put')).toHaveLength(5);
  const made = whole.steps.flatMap((step) => ('id' in step ? step.id : []));
  expect(new Set(made).size).toBe(made.length);
  expect(made).toEqual(expect.arrayContaining([...usedIds(whole.steps)]));
});
