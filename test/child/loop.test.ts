// The supervisor makes each step again from the noted turns, so a loop must make exactly the calls that its history names.
import { describe, expect, test, vi } from 'vitest';
import { noInstruments } from '../../src/child/instruments.js';
import { Worker } from '../../src/child/work.js';
import { start as guardHeap } from '../../src/detect/checks/guarded-heap/child.js';
import { makeCall } from '../../src/mutate/calls.js';
import { History } from '../../src/mutate/history.js';
import { entryNamesOfLoop, type Lane, type Loop } from '../../src/mutate/loop.js';
import type { Seed } from '../../src/mutate/slice.js';
import { callsOf } from '../../src/program/program.js';
import { withContent } from '../../src/program/text.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { WORD } from '../../src/protocol/journal-layout.js';
import type { StartWatcher } from '../../src/protocol/watcher.js';
import { buffer, call, exported, laneFor, loopOf, ref, slot, throughJson } from '../mutate/slices.js';
import { referenceFaults } from '../program/references.js';
import { scratch } from '../support/scratch.js';
import { bareChild, runnerIn } from './bare-child.js';

vi.spyOn(process, 'cwd').mockReturnValue(scratch());

const DOCUMENT = withContent(buffer(0), '<a b="c">d</a>');
const CAREFUL = { boldness: 0 };

const plain = (...args: Value[]): Seed => ({
  steps: [],
  handles: [],
  call: call(0, 'take', ...args),
  accepted: true,
  weight: 1,
});
const taking = (seed: Seed, more: Partial<Lane> = {}) => laneFor(exported('take'), [seed], more);

/** A method of what `open` gives. */
function method(key: string, args: Value[] = [], more: Partial<Lane> = {}): Lane {
  const entry = exported(`Db#${key}`, { kind: 'method', key, owner: 'Db' });
  const focus = makeCall(1, entry, 'call', ref(0), undefined, args, false);
  return laneFor(entry, [{ ...plain(), steps: [call(0, 'open')], call: focus }], more);
}

const textOf = (args: unknown[]) =>
  JSON.stringify(args, (_, value) => {
    if (typeof value === 'bigint') return `${value}n`;
    return value instanceof ArrayBuffer ? Buffer.from(value) : value;
  });

/** Runs the loop on `addon`, and notes each call that its lanes make. `act` stands in for their work. */
async function run(
  lanes: Lane[],
  act: (...args: any[]) => unknown = () => 0,
  more: Partial<Loop> = {},
  watch?: StartWatcher,
) {
  const child = bareChild();
  const { words } = child.journal;
  const instruments = { ...noInstruments(), watchers: watch ? [watch(child)] : [] };
  const calls = new Map<number, { key: string; args: string; receiver: unknown }>();
  const noting = (key: string) =>
    function (this: unknown, ...args: unknown[]) {
      calls.set(words[WORD.index], { key, args: textOf(args), receiver: this });
      return act({ key, self: this, fresh: instruments.freshBlocks }, ...args);
    };
  const open = () =>
    Object.fromEntries(lanes.map(({ focus: { entry } }) => [entry.key, noting(String(entry.key))]));
  const loaded = { modules: [{ take: noting('take'), open }], factories: {} };
  const loop = loopOf(lanes, more);
  await new Worker(child, loaded, instruments).do({ type: 'loop', loop, names: entryNamesOfLoop(loop) });

  const history = new History(throughJson(loop), Uint32Array.from(child.turns));
  const observations = child.messages.filter((message) => message.type === 'observation');
  history.learn(observations.map((one) => ({ ...one, frontier: undefined })));
  const builder = runnerIn(scratch(), loaded);
  const argsAt = (index: number) =>
    textOf(
      history
        .programAt(index)
        .focus.args.map((arg) => builder.build(arg, { results: [], ended: false, done() {} })),
    );
  return { calls, argsAt, history, observations, messages: child.messages, words, made: [...calls.values()] };
}

const OPTIONS: Value = {
  kind: 'object',
  fields: [{ key: 'sizes', value: { kind: 'array', items: [numberValue(0.5), stringValue('é')] } }],
};

test.each<[string, Lane]>([
  ['numbers', taking(plain(numberValue(100), numberValue(-2.5)))],
  ['a buffer and a string', taking(plain(buffer(8, '0102'), stringValue('key')))],
  [
    'wide elements',
    taking(plain({ kind: 'bytes', view: 'Uint32Array', length: 3, fill: '01', offset: 1 }), CAREFUL),
  ],
  ['an ArrayBuffer', taking(plain({ kind: 'bytes', view: 'ArrayBuffer', length: 100, fill: 'ab' }), CAREFUL)],
  ['options', taking(plain(OPTIONS), CAREFUL)],
  ['a document on an object', method('feed', [DOCUMENT], CAREFUL)],
])('with %s, each step has the arguments of the program at its index', async (_, lane) => {
  const scribble = (_: unknown, first: unknown) => Buffer.isBuffer(first) && void first.fill(0x55);
  const { calls, argsAt, made } = await run([lane], scribble);
  for (const [index, { args }] of calls) expect(args, `step ${index}`).toBe(argsAt(index));
  expect(new Set(made.map(({ args }) => args)).size).toBeGreaterThan(250);
});

test('a careful lane keeps the length of a buffer, and a number no larger than it was', async () => {
  const { made } = await run([taking(plain(buffer(8, '01'), numberValue(100)), CAREFUL)]);
  for (const [bytes, number] of made.map(({ args }) => JSON.parse(args))) {
    expect(bytes.data).toHaveLength(8);
    expect(number).toBeLessThanOrEqual(100);
  }
});

test('lanes get their times, and the loop stops at its calls', async () => {
  const lanes = [method('a', [], { milliseconds: 30 }), method('b', [], { milliseconds: 10 })];
  const { made } = await run(lanes);
  const countOf = (name: string) => made.filter(({ key }) => key === name).length;
  expect(countOf('a') / countOf('b')).toBeCloseTo(3, 0);
  expect((await run(lanes, undefined, { calls: 100 })).made.length).toBeLessThanOrEqual(100);
});

test('a result that is the filling behind a block is told of once for each entry', async () => {
  const probe = { hookHeap: () => true, guardHeap() {}, checkHeap() {}, restHeap() {} };
  const { messages, calls } = await run(
    ['peek', 'read'].map((key) => method(key)),
    () => 0xc7,
    { heapShare: 1 },
    (child) => guardHeap({ ...child, probe }),
  );
  const told = messages.filter(({ type }) => type === 'suspect').map(({ index }) => calls.get(index));
  expect(told.map(({ key }) => key).sort()).toEqual(['peek', 'read']);
});

describe('what is new is built on at once', () => {
  test('a step that reaches new code becomes a template, in the history too', async () => {
    const seen = new Set<number>();
    // Each byte opens the way to the next.
    const { observations, calls, argsAt } = await run(
      [taking(plain(buffer(4)), { ...CAREFUL, milliseconds: 1000 })],
      ({ fresh }, bytes: Buffer) => {
        const depth = [...bytes, 0].findIndex((byte, at) => byte >> 3 !== 2 * at + 1);
        if (seen.size < seen.add(depth).size) fresh[0]++;
      },
    );
    expect(Math.max(...seen)).toBe(4);
    expect(observations.filter(({ newCode }) => newCode)).toHaveLength(seen.size);
    for (const [index, { args }] of calls) expect(args).toBe(argsAt(index));
  });

  test('a row of checks is passed in one loop, by what their errors ask for', async () => {
    const params = ['key', 'nonce', 'salt', 'out'].map((name) => ({
      name,
      shapes: [{ type: 'bytes' as const }],
    }));
    const refused = { ...plain(...params.map(() => buffer(1))), accepted: false };
    const lane = taking(refused);
    const { observations } = await run(
      [{ ...lane, focus: { ...lane.focus, params } }],
      (_, ...args: Buffer[]) => {
        for (const [at, size] of [37, 23, 91, 59].entries())
          if (args[at]?.length !== size) throw new Error(`${params[at].name} must be SIZE_${at} bytes long`);
      },
      { constants: [37, 23, 91, 59].map((size, at) => [`SIZE_${at}`, size]) },
    );
    expect(observations.some(({ refusal }) => refusal === undefined)).toBe(true);
  });

  test('a behaviour that only earlier calls bring about is not told as that of a seed', async () => {
    const { observations, made } = await run([method('arm'), method('fire')], ({ key, self }) =>
      key === 'arm' ? void (self.isArmed = true) : self.isArmed ? 'fired' : 0,
    );
    expect(made.some(({ key, receiver }) => key === 'fire' && receiver.isArmed)).toBe(true);
    expect(observations.flatMap(({ harvest }) => harvest)).toEqual([]);
  });

  test('nor is a first acceptance that reaches new code, and the history has the call that led to it', async () => {
    const fire = method('fire', [numberValue(5)]);
    const stuck = { ...fire, seeds: [{ ...fire.seeds[0], accepted: false }] };
    const { observations, messages, history } = await run([method('arm'), stuck], ({ key, self, fresh }) => {
      if (key === 'arm') self.isArmed = true;
      else if (self.isArmed) fresh[0]++;
      else throw new Error('it is not armed');
    });
    const accepted = observations.filter(({ refusal }) => refusal === undefined);
    expect(new Set(accepted.map(({ index }) => history.programAt(index).focus.key))).toEqual(
      new Set(['arm']),
    );
    const programs = history.afterEachOther(messages.find(({ type }) => type === 'enabled').index);
    expect(programs.map((program) => callsOf(program).map(({ key }) => key))).toEqual([
      ['open', 'arm', 'fire'],
    ]);
    expect(referenceFaults(programs[0])).toEqual([]);
  });
});

describe('objects', () => {
  const keysBy = (made: { key: string; receiver: unknown }[]) => {
    const keys = new Map<unknown, string[]>();
    for (const { key, receiver } of made) keys.set(receiver, [...(keys.get(receiver) ?? []), key]);
    return [...keys.values()];
  };

  test('are shared among the lanes, and renewed', async () => {
    const lives = keysBy((await run([method('put', [numberValue(5)]), method('get')])).made);
    expect(lives.length).toBeGreaterThan(2);
    expect(new Set(lives[0])).toEqual(new Set(['put', 'get']));
  });

  test('serve no one after a closer', async () => {
    const lives = keysBy((await run([method('get'), method('close', [], { closes: true })])).made);
    const closed = lives.filter((keys) => keys.includes('close'));
    expect(closed.length).toBeGreaterThan(10);
    for (const keys of closed) expect(keys.indexOf('close')).toBe(keys.length - 1);
  });

  test('are let go when they refuse a call that was accepted, whatever has spoiled them', async () => {
    const { words } = await run([method('get'), method('spend')], ({ key, self }) => {
      if (self.isSpent) throw new Error('it is spent');
      self.isSpent = key === 'spend';
    });
    const [calls, accepted] = words.subarray(WORD.counters, WORD.counters + 2);
    expect(accepted / calls).toBeGreaterThan(0.8);
  });

  test('are new for each document in half of the time', async () => {
    const lives = keysBy((await run([method('feed', [DOCUMENT])])).made);
    expect(lives.filter(({ length }) => length === 1).length).toBeGreaterThan(200);
    expect(lives.some(({ length }) => length > 100)).toBe(true);
  });

  test('have a history that stands alone, and makes the same calls on them', async () => {
    const { history, calls } = await run([method('put', [numberValue(5)]), method('get'), taking(plain())]);
    const last = [...calls].findLast(([, { key }]) => key === 'get');
    const [leading, whole, ofAll] = history.leadingUpTo(last[0]);
    const own = [...calls].filter(
      ([index, { receiver }]) => receiver === last[1].receiver && index <= last[0],
    );
    expect(callsOf(whole).map(({ key }) => key)).toEqual(['open', ...own.map(([, { key }]) => key)]);
    expect(leading.steps.length).toBeLessThan(whole.steps.length);
    expect(callsOf(ofAll).map(({ entry }) => entry)).toContain('take');
    for (const program of [leading, whole, ofAll]) expect(referenceFaults(program)).toEqual([]);
  });
});

test('a burst that meets only refusals ends early, and the journal counts them', async () => {
  const { made, words } = await run([taking(plain(numberValue(100)), CAREFUL)], (_, number) => {
    if (number !== 100) throw new RangeError('no');
  });
  const accepted = made.filter(({ args }) => args === '[100]').length;
  expect(made.length / words[WORD.turns]).toBeLessThan(16);
  expect([...words.subarray(WORD.counters, WORD.counters + 2)]).toEqual([made.length, accepted]);
});

test('an async call takes part, and is awaited before the next step', async () => {
  let pending = 0;
  const lane = taking(plain(buffer(4, '01'), { kind: 'done' }), { ...CAREFUL, milliseconds: 2 });
  const overlaps: number[] = [];
  const { made } = await run([lane], (_, _bytes, done) => {
    overlaps.push(pending++);
    setImmediate(() => (pending--, done(null)));
  });
  expect(new Set(overlaps)).toEqual(new Set([0]));
  expect(new Set(made.map(({ args }) => args)).size).toBeGreaterThan(100);
});

test('a deprecated overload is never called, though its type is among those of the place', async () => {
  const [number, string] = [{ type: 'number' }, { type: 'string' }] as const;
  const lane = taking(plain(numberValue(1)));
  const textsUnder = async (overloads: Lane['overloads']) => {
    const { made } = await run([
      { ...lane, focus: { ...lane.focus, params: [slot(number, string)] }, overloads },
    ]);
    return made.filter(({ args }) => args.startsWith('["')).length;
  };
  expect(await textsUnder({})).toBeGreaterThan(0);
  expect(
    await textsUnder({
      take: { live: [{ params: [slot(number)] }], deprecated: [{ params: [slot(string)] }] },
    }),
  ).toBe(0);
});

test('turns that the addon has damaged are left out', () => {
  const words = Uint32Array.of(0, 0, 0, 0, 0, 0, 0, 0, 7, 0, 1, 1, 1, 0, 1, 0);
  const history = new History(loopOf([taking(plain())]), words);
  expect(history.turns).toHaveLength(1);
  expect(history.programAt(2 ** 31).focus.entry).toBe('take');
});
