// Slices of an imaginary addon, rich enough for the generator to use all that it has.
import { holderOf, makeCall } from '../../src/mutate/calls.js';
import type { Lane, Loop } from '../../src/mutate/loop.js';
import { fillPool } from '../../src/mutate/pool.js';
import { programsOf } from '../../src/mutate/programs.js';
import type { Focus, Generated, Handle, Move, Recipe, Seed, Slice } from '../../src/mutate/slice.js';
import type { Entry } from '../../src/program/entry.js';
import type { Call } from '../../src/program/program.js';
import type { Shape, Slot } from '../../src/program/shape.js';
import { numberValue, stringValue, type Key, type Value } from '../../src/program/value.js';

export const throughJson = <Data>(data: Data): Data => JSON.parse(JSON.stringify(data));
export const slot = (...shapes: Shape[]): Slot => ({ shapes });
export const ref = (id: number, ...path: string[]): Value =>
  path.length > 0 ? { kind: 'ref', id, path } : { kind: 'ref', id };
export const buffer = (length: number, fill = ''): Value => ({ kind: 'bytes', view: 'Buffer', length, fill });

export const exported = (name: string, more: Partial<Entry> = {}): Entry => ({
  name,
  kind: 'function',
  module: 0,
  path: [],
  key: name,
  native: true,
  ...more,
});

const member = (key: Key, more: Partial<Entry> = {}) =>
  exported(`Db#${typeof key === 'string' ? key : `[${key.symbol}]`}`, {
    kind: 'method',
    path: ['Db', 'prototype'],
    key,
    owner: 'Db',
    ...more,
  });

/** `addon.name(...args)` */
export const call = (id: number, name: string, ...args: Value[]): Call =>
  makeCall(id, exported(name), 'call', holderOf(exported(name)), undefined, args, false);

const Db = exported('Db', { kind: 'class' });
const db: Handle = { id: 0, type: 'Db' };
const onDb = (id: number, key: Key, ...args: Value[]) =>
  makeCall(id, member(key), 'call', ref(0), undefined, args, false);
const newDb = {
  ...makeCall(0, Db, 'new', holderOf(Db), undefined, [numberValue(1)], false),
  caught: undefined,
};
const opened: Recipe = { steps: [newDb, onDb(1, 'open', { kind: 'path', name: 'data' })], handles: [db] };

const recipes: Slice['recipes'] = {
  Db: [{ steps: [newDb], handles: [db] }, opened],
  Cursor: [
    {
      steps: [newDb, { ...onDb(1, 'queryAsync', stringValue('a')), wait: 'promise' }],
      handles: [{ id: 1, path: ['part'], type: 'Cursor' }, db],
    },
  ],
  Socket: [
    { steps: [call(0, 'connect', { kind: 'done' })], handles: [{ id: 0, path: ['1'], type: 'Socket' }] },
  ],
  'factory image': [
    { steps: [{ op: 'factory', id: 0, name: 'image' }], handles: [{ id: 0, type: 'factory image' }] },
  ],
};

const cursor: Handle = { id: 1, path: ['part'], type: 'Cursor' };
const moves: Move[] = [
  { call: onDb(1, 'open', stringValue('a'), { kind: 'done' }), needs: [db], opens: 4, closes: 0 },
  { call: onDb(1, 'close'), needs: [db], opens: 0, closes: 4 },
  { call: call(2, 'free', ref(1, 'part'), ref(0)), needs: [cursor, db], opens: 1, closes: 4 },
  { call: call(0, 'reset'), needs: [], opens: 1, closes: 1 },
];

const bytes = slot({ type: 'bytes' });
const options = slot({
  type: 'object',
  fields: [
    { name: 'file', shapes: [{ type: 'string' }] },
    { name: '__proto__', optional: true, shapes: [] },
    { name: "it's é", optional: true, shapes: [{ type: 'array', element: slot({ type: 'bigint' }) }] },
  ],
});
const someOptions: Value = { kind: 'object', fields: [{ key: 'file', value: stringValue('a') }] };

export function sliceFor(focus: Pick<Focus, 'entry'> & Partial<Focus>, seeds: Seed[] = []): Slice {
  return {
    seed: 1,
    from: 0,
    count: 1000,
    calls: 1000,
    slowMs: 2 ** 30,
    yields: false,
    collect: true,
    fixed: [],
    focus: {
      params: [],
      givesPromise: false,
      callsBack: false,
      receivers: focus.entry.owner ? [focus.entry.owner] : [],
      ...focus,
    },
    seeds,
    recipes,
    moves,
    dictionary: {
      pool,
      numbers: [37, 2 ** 40],
      words: ['mode', 'é\n', '__proto__', '0'],
      tokens: ['89504e47'],
      comparisons: [['00', '7f454c46']],
      data: [buffer(3, '616263'), stringValue('\u2028`${x}`')],
      exports: [holderOf(Db), { kind: 'export', module: 0, path: ['Db', 'prototype'] }],
    },
    avoid: [],
    overloads: {},
    guards: { bytes: true, heap: true },
    known: [],
    saturated: false,
  };
}

export function laneFor(entry: Entry, seeds: Seed[], more: Partial<Lane> = {}): Lane {
  const { focus, dictionary, avoid, slowMs, overloads, known, saturated } = sliceFor({ entry });
  const brief = { focus, seeds, recipes: {}, moves: [], avoid, slowMs, overloads, known, saturated };
  return {
    ...brief,
    dictionary: { ...dictionary, documents: [] },
    milliseconds: 50,
    boldness: 1,
    closes: false,
    ...more,
  };
}

/** On a clock of a hundred calls a millisecond. */
export const loopOf = (lanes: Lane[], more: Partial<Loop> = {}): Loop => ({
  seed: 1,
  calls: 2 ** 30,
  callMs: 0.01,
  guardsBytes: false,
  heapShare: 0,
  bursts: true,
  constants: [],
  lanes,
  ...more,
});

const pool = fillPool(1);
const kept = (from: Recipe, focus: Call, more: Partial<Seed> = {}): Seed => ({
  ...from,
  call: focus,
  accepted: true,
  weight: 1,
  ...more,
});
const alone: Recipe = { steps: [], handles: [] };

export const SLICES: Record<string, Slice> = {
  'an unknown function': sliceFor({ entry: exported('run') }),
  'a function of buffers': sliceFor({ entry: exported('copy'), params: [bytes, bytes, options], arity: 3 }, [
    kept(alone, call(0, 'copy', buffer(4, 'ff'), buffer(8), someOptions)),
    kept(alone, call(0, 'copy', numberValue(1)), {
      accepted: false,
      frontier: [2, 'file'],
      advice: {
        position: 0,
        families: ['bytes', 'object', 'array', 'string'],
        numbers: [3, 32],
        words: ['mode'],
      },
    }),
  ]),
  'a class': sliceFor({ entry: Db, params: [options] }),
  'a method that calls back': sliceFor(
    { entry: member('put'), params: [bytes, slot({ type: 'function' })], callsBack: true },
    [kept(opened, onDb(2, 'put', buffer(2, '01'), { kind: 'done' }))],
  ),
  'a method that gives a promise': sliceFor({
    entry: member('queryAsync'),
    params: [slot({ type: 'handle', name: 'Cursor' }), bytes, options],
    givesPromise: true,
  }),
  'an accessor': sliceFor({
    entry: member('size', { kind: 'accessor', accessor: { get: true, set: true } }),
  }),
  'a well-known symbol': sliceFor({ entry: member({ symbol: 'Symbol.iterator' }) }),
  'a private symbol': sliceFor({ entry: member({ symbol: "it's (é)" }), params: [options] }),
  'an awkward name': sliceFor({ entry: exported('é.a-b', { path: ['é'], key: 'a-b' }) }),
  'the module itself': sliceFor({ entry: exported('(module)', { key: undefined }) }),
};

/** The first programs of one slice after another, since what is dear grows rare as a slice goes on. */
export function sample(slice: Slice, count: number): Generated[] {
  const PER_SLICE = 100;
  return Array.from({ length: Math.ceil(count / PER_SLICE) }, (_, round) => {
    const programAt = programsOf({ ...slice, seed: slice.seed + round });
    return Array.from({ length: PER_SLICE }, (_, index) => programAt(index));
  }).flat();
}
