// The supervisor rebuilds a program from its index, so a burst must make exactly the calls that the generator names.
import { expect, test } from 'vitest';
import { BurstRunner } from '../../src/child/burst.js';
import { makeCall } from '../../src/mutate/calls.js';
import { programsOf } from '../../src/mutate/programs.js';
import type { Seed, Series } from '../../src/mutate/slice.js';
import { withContent } from '../../src/program/text.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { WORD } from '../../src/protocol/journal-layout.js';
import { buffer, call, exported, ref, sliceFor, slot, throughJson } from '../mutate/slices.js';
import { bareChild, runnerIn } from './bare-child.js';

const SERIES: Series = { length: 4, boldness: 1, ofDocuments: false, burst: 31 };
const STRIDE = SERIES.burst + 1;
const FEED = exported('Parser#feed', { kind: 'method', key: 'feed', owner: 'Parser' });
const DOCUMENT = withContent(buffer(0), '<a b="c">d</a>');

const plain = (...args: Value[]): Seed => ({
  steps: [],
  handles: [],
  call: call(0, 'take', ...args),
  accepted: true,
  weight: 1,
});
const onParser = (...args: Value[]): Seed => ({
  ...plain(),
  steps: [call(0, 'open')],
  call: makeCall(1, FEED, 'call', ref(0), undefined, args, false),
});

/** Runs forty programs with their bursts, and notes a copy of the arguments of each mutant. */
function run(seed: Seed, series: Series, act: (...args: unknown[]) => unknown = () => 0) {
  const bare = sliceFor({ entry: seed.steps.length > 0 ? FEED : exported('take') }, [seed]);
  const slice = { ...bare, series, moves: [], dictionary: { ...bare.dictionary, documents: [] } };
  const child = bareChild();
  const { words } = child.journal;
  const fresh = new Uint32Array(1);
  const calls = new Map<number, { args: string; receiver: unknown }>();
  let isInBurst = false;
  function take(this: unknown, ...args: unknown[]) {
    if (!isInBurst) return undefined;
    calls.set(words[WORD.index], { args: textOf(args), receiver: this });
    return act(fresh, ...args);
  }
  const modules = [{ take, open: () => ({ feed: take }) }];
  const runner = runnerIn('/nowhere', { modules, factories: {} }, child);
  runner.caller.begin([slice.focus.entry.name]);
  runner.keepResults(true);
  const programAt = programsOf(slice);
  const discoveries = [];
  for (let first = 0; first < 40 * STRIDE; first += STRIDE) {
    const { program, shared, burst } = programAt(first);
    isInBurst = false;
    void runner.run(program, shared);
    if (!burst) continue;
    isInBurst = true;
    const loop = new BurstRunner(burst, runner, runner.reopen(), words, fresh);
    for (let index = first + 1; index < first + STRIDE && !loop.isOver;) {
      index = loop.run(index, first + STRIDE);
      if (loop.discovery) discoveries.push(index - 1);
    }
  }
  const rebuilt = programsOf(throughJson(slice));
  const argsAt = (index: number) =>
    textOf(rebuilt(index).focus.args.map((arg) => runner.build(arg, { results: [], ended: false })));
  return { calls, argsAt, discoveries, words };
}

const textOf = (args: unknown[]) =>
  JSON.stringify(args, (_, value) => {
    if (typeof value === 'bigint') return `${value}n`;
    return value instanceof ArrayBuffer ? Buffer.from(value) : value;
  });

const CAREFUL = { ...SERIES, boldness: 0 };
const PARSING = { ...SERIES, ofDocuments: true };
const OPTIONS: Value = {
  kind: 'object',
  fields: [{ key: 'sizes', value: { kind: 'array', items: [numberValue(0.5), stringValue('é')] } }],
};

test.each<[string, Seed, Series]>([
  ['numbers', plain(numberValue(100), numberValue(-2.5)), SERIES],
  ['a buffer and a string', plain(buffer(8, '0102'), stringValue('key')), SERIES],
  ['wide elements', plain({ kind: 'bytes', view: 'Uint32Array', length: 3, fill: '01', offset: 1 }), CAREFUL],
  ['an ArrayBuffer', plain({ kind: 'bytes', view: 'ArrayBuffer', length: 100, fill: 'ab' }), CAREFUL],
  ['options', plain(OPTIONS), CAREFUL],
  ['a document on a kept object', onParser(DOCUMENT), PARSING],
  ['a document on a new object', onParser(DOCUMENT), { ...PARSING, length: 1 }],
])('with %s, each call has the arguments of the program at its index', (_, seed, series) => {
  const scribble = (_fresh: unknown, first: unknown) => Buffer.isBuffer(first) && first.fill(0x55);
  const { calls, argsAt } = run(seed, series, scribble);
  for (const [index, { args }] of calls) expect(args, `program ${index}`).toBe(argsAt(index));
  expect(new Set([...calls.values()].map(({ args }) => args)).size).toBeGreaterThan(250);
});

test('an object serves a whole series, unless each document is to have a new one', () => {
  const receivers = (length: number) => {
    const { calls } = run(onParser(DOCUMENT), { ...PARSING, length });
    return new Set([...calls.values()].map(({ receiver }) => receiver)).size;
  };
  expect([receivers(4), receivers(1)]).toEqual([10, 40 * SERIES.burst]);
});

test('a careful burst keeps the length of a buffer, and a number no larger than it was', () => {
  const { calls } = run(plain(buffer(8, '01'), numberValue(100)), CAREFUL);
  for (const [bytes, number] of [...calls.values()].map(({ args }) => JSON.parse(args))) {
    expect(bytes.data).toHaveLength(8);
    expect(number).toBeLessThanOrEqual(100);
  }
});

test('it stops at each mutant that reaches new code', () => {
  const seen = [];
  const { calls, discoveries } = run(plain(numberValue(100)), CAREFUL, (fresh: Uint32Array, number) => {
    if (number === 77) seen.push(fresh[0]++);
  });
  expect(seen.length).toBeGreaterThan(0);
  expect(discoveries.map((index) => calls.get(index).args)).toEqual(seen.map(() => '[77]'));
});

test('the journal counts refusals, and a burst that meets nothing else ends early', () => {
  const { calls, words } = run(plain(numberValue(100)), CAREFUL, () => {
    throw new RangeError('no');
  });
  expect(calls.size).toBeLessThan(20 * SERIES.burst);
  expect([...words.subarray(WORD.counters, WORD.counters + 2)]).toEqual([40 + calls.size, 40]);
});

test.each<[string, Value]>([
  ['a callback', { kind: 'callback' }],
  ['an answer to wait for', { kind: 'done' }],
  ['a detached buffer', { kind: 'bytes', view: 'Buffer', length: 1, fill: '', backing: 'detached' }],
])('a call with %s has no burst', (_, value) => {
  const slice = { ...sliceFor({ entry: exported('take') }, [plain(numberValue(1), value)]), series: CAREFUL };
  expect(programsOf({ ...slice, moves: [] })(0).burst).toBeUndefined();
});

test('an entry with a deprecated overload has no burst, since a value may choose that', () => {
  const slice = {
    ...sliceFor({ entry: exported('take') }, [plain(numberValue(1))]),
    series: CAREFUL,
    moves: [],
  };
  const overloads = {
    take: { live: [{ params: [slot({ type: 'number' })] }], deprecated: [{ params: [] }] },
  };
  expect(programsOf(slice)(0).burst).toBeDefined();
  expect(programsOf({ ...slice, overloads })(0)).toMatchObject({
    focus: { entry: 'take' },
    burst: undefined,
  });
});
