// An error in looking at a call's outcome would end the whole run.
import { expect, test, vi } from 'vitest';
import { noInstruments } from '../../src/child/instruments.js';
import { Worker } from '../../src/child/work.js';
import { ODDITY_NAMES } from '../../src/program/oddities.js';
import type { Value } from '../../src/program/value.js';
import { WORD } from '../../src/protocol/journal-layout.js';
import { call, exported, sliceFor } from '../mutate/slices.js';
import { scratch } from '../support/scratch.js';
import { bareChild } from './bare-child.js';

vi.spyOn(process, 'cwd').mockReturnValue(scratch());

async function childAfter(f: (...args: any[]) => unknown, ...args: Value[]) {
  const child = bareChild();
  const slice = {
    ...sliceFor({ entry: exported('f') }),
    fixed: [{ steps: [call(0, 'f', ...args)] }],
    count: 1,
    collect: false,
  };
  await new Worker(child, { modules: [{ f }], factories: {} }, noInstruments()).do({
    type: 'slice',
    slice,
    names: ['f'],
  });
  return child;
}

test.each<[string, (callback: (error: unknown) => void) => unknown, number]>([
  ['an error at once', (callback) => callback(new Error('no')), 0],
  ['an error later', (callback) => void Promise.resolve(new Error('no')).then(callback), 0],
  ['a result', (callback) => callback(null), 1],
])('a call that answers with %s counts so, whatever its callback is', async (_, f, accepted) => {
  for (const callback of [{ kind: 'callback' }, { kind: 'done' }] as const) {
    const { journal } = await childAfter(f, callback);
    expect([...journal.words.subarray(WORD.counters, WORD.counters + 2)]).toEqual([1, accepted]);
  }
});

test.each<[string, (callback: (error: unknown) => void) => unknown, boolean]>([
  ['a result later', (callback) => void Promise.resolve(null).then(callback), true],
  ['a result at once', (callback) => callback(null), false],
  ['an error later', (callback) => void Promise.resolve(new Error('no')).then(callback), false],
])('whether a call that answers with %s has answered late', async (_, f, answeredLate) => {
  // A promise makes the program wait, as pending work does where there is a probe.
  const { messages } = await childAfter(async (callback) => f(callback), { kind: 'callback' });
  expect(messages).toContainEqual(expect.objectContaining({ type: 'observation', answeredLate }));
});

const odd: Value[] = [
  ...ODDITY_NAMES.map((name): Value => ({ kind: 'oddity', name })),
  { kind: 'bytes', view: 'DataView', length: 4, fill: '', backing: 'detached' },
];
const ADDONS: Record<string, (...args: any[]) => unknown> = {
  ignores: () => 0,
  returns: (value) => value,
  wraps: (value) => ({ value }),
  throws: (value) => {
    throw value;
  },
  'calls back with': (value, done) => void done(value),
};

for (const [name, f] of Object.entries(ADDONS))
  test.each(odd)(`a slice survives an addon that ${name} %j`, async (value) => {
    const args: Value[] = name === 'calls back with' ? [value, { kind: 'done' }] : [value];
    expect((await childAfter(f, ...args)).messages).toContainEqual(
      expect.objectContaining({ type: 'observation' }),
    );
  });
