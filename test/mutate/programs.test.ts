import { describe, expect, test } from 'vitest';
import { featuresOf } from '../../src/mutate/features.js';
import { programsOf } from '../../src/mutate/programs.js';
import type { Slice } from '../../src/mutate/slice.js';
import { FAMILIES, familyOf } from '../../src/program/family.js';
import { ODDITY_NAMES } from '../../src/program/oddities.js';
import type { Call } from '../../src/program/program.js';
import { programSchema } from '../../src/program/schema.js';
import { VIEWS, type Value } from '../../src/program/value.js';
import { allCalls, contentsOf } from '../../src/program/walk.js';
import { referenceFaults } from '../program/references.js';
import { call, exported, sample, sliceFor, SLICES, slot, throughJson } from './slices.js';

/** Early and late, since a slice changes its habits as it goes on. */
const INDEXES = Array.from({ length: 300 }, (_, at) => (at < 150 ? at : at * 1000));
const textsOf = (slice: Slice, indexes: number[]) => {
  const programAt = programsOf(slice);
  return indexes.map((index) => JSON.stringify(programAt(index)));
};

describe.each(Object.entries(SLICES))('the programs for %s', (_, slice) => {
  test('follow from the slice and the index alone, and leave the slice as it was', () => {
    const before = JSON.stringify(slice);
    const forwards = textsOf(slice, INDEXES);
    expect(textsOf(throughJson(slice), INDEXES.toReversed()).reverse()).toEqual(forwards);
    expect(textsOf({ ...slice, seed: 2 }, INDEXES)).not.toEqual(forwards);
    expect(JSON.stringify(slice)).toBe(before);
  });

  test('are valid, survive JSON, and call the entry', () => {
    for (const { program, focus } of sample(slice, 300)) {
      expect(programSchema.parse(throughJson(program))).toEqual(program);
      expect(referenceFaults(program)).toEqual([]);
      expect(program.steps.includes(focus!) && focus!.entry).toBe(slice.focus.entry.name);
    }
  });
});

test.each([
  { always: true, watch: { bytes: 'after', heap: 'after' } },
  { always: false, watch: { bytes: 'after' } },
])('fixed programs come first, with their own guards or else $watch', ({ always, watch }) => {
  const steps = [call(0, 'open'), call(1, 'run')];
  const fixed = [{ steps }, { steps, watch: { heap: 'before' as const } }];
  const guards = { bytes: true, heap: true, always };
  expect([0, 1].map(programsOf({ ...SLICES['an unknown function']!, guards, fixed }))).toEqual([
    { program: { steps, watch }, focus: steps[1] },
    { program: fixed[1], focus: steps[1] },
  ]);
});

describe('the generator reaches', () => {
  const generated = Object.values(SLICES).flatMap((slice) => sample(slice, 2000));
  const { steps, values } = contentsOf(generated.flatMap(({ program }) => program.steps));
  const all = <Kind extends Value['kind']>(kind: Kind) =>
    values.filter((value) => value.kind === kind) as (Value & { kind: Kind })[];
  const callsTo = (entry: string) => generated.flatMap(({ focus }) => (focus?.entry === entry ? focus : []));
  const expectAll = (found: unknown[], wanted: readonly unknown[]) =>
    expect([...new Set(found)]).toEqual(expect.arrayContaining([...wanted]));
  const expectSome = <Item>(items: Item[], traits: Record<string, (item: Item) => unknown>) =>
    expect(Object.keys(traits).filter((name) => !items.some(traits[name]!))).toEqual([]);

  test('every type, even where it knows which is wanted', () => {
    expectAll(
      callsTo('copy').flatMap(({ args }) => args.slice(0, 1).map(familyOf)),
      FAMILIES.filter((family) => family !== 'date'),
    );
    expectAll(
      all('oddity').map(({ name }) => name),
      ODDITY_NAMES,
    );
  });

  test('missing and extra arguments', () =>
    expectAll(
      callsTo('copy').map(({ args }) => args.length),
      [0, 1, 2, 3, 4],
    ));

  test('boundary numbers and bigints', () => {
    const numbers = [
      0,
      -1,
      0.5,
      255,
      2 ** 31 - 1,
      2 ** 31,
      -(2 ** 31),
      2 ** 32,
      2 ** 53,
      'NaN',
      '-0',
      'Infinity',
      '-Infinity',
    ];
    expectAll(
      all('number').map(({ value }) => value),
      numbers,
    );
    expectAll(
      all('bigint').map(({ value }) => BigInt(value)),
      [0n, -1n, 2n ** 63n, 2n ** 64n],
    );
  });

  test('awkward strings, and files', () => {
    expectSome(all('string'), {
      empty: ({ value }) => value === '',
      nul: ({ value }) => value.includes('\0'),
      huge: ({ repeat = 1 }) => repeat > 60_000,
      illFormed: ({ value }) => !value.isWellFormed(),
    });
    expectAll(
      all('path').map(({ content }) => typeof content),
      ['string', 'undefined'],
    );
  });

  test('every kind of buffer and view', () => {
    expectAll(
      all('bytes').map(({ view }) => view),
      VIEWS,
    );
    expectAll(
      all('bytes').map(({ backing }) => backing),
      ['shared', 'detached', 'resizable'],
    );
    expectSome(all('bytes'), {
      empty: ({ length }) => length === 0,
      odd: ({ length }) => length > 16 && length % 2 === 1,
      huge: ({ length }) => length > 60_000,
      offset: ({ offset }) => offset,
    });
  });

  test('nesting, getters, proxies and callbacks that throw or call in again', () => {
    expectSome(all('array'), {
      ofArrays: ({ items }) => items[0]?.kind === 'array',
      ofObjects: ({ items }) => items[0]?.kind === 'object',
    });
    expectSome(
      all('object').flatMap(({ fields }) => fields),
      {
        nested: ({ value }) => value.kind === 'object',
        throws: ({ getter }) => getter === 'throw',
        reenters: ({ getter }) => Array.isArray(getter),
        coerces: ({ key }) => key === 'valueOf',
      },
    );
    expectAll(
      all('proxy').map(({ target }) => target.kind),
      ['object', 'array', 'bytes'],
    );
    expectSome(all('callback'), {
      throws: ({ result }) => result === 'throw',
      reenters: ({ steps }) => steps,
    });
  });

  test('a wrong or forged this, and a missing new', () => {
    expectAll(
      callsTo('Db#put').map(({ self }) => self?.kind),
      ['forged', 'undefined', 'ref', 'export'],
    );
    expectAll(
      callsTo('Db').map(({ access }) => access),
      ['new', 'call'],
    );
    expectAll(
      callsTo('Db#size').map(({ access }) => access),
      ['get', 'set'],
    );
  });

  test('every kind of step but those of the stage of collection', () =>
    expectAll(
      steps.map(({ op }) => op),
      ['call', 'let', 'factory', 'detach', 'resize'],
    ));
});

test('an avoided feature becomes rare', () => {
  const slice = SLICES['an unknown function']!;
  const countWith = (avoid: string[]) =>
    sample({ ...slice, avoid }, 1000).filter(({ program, focus }) =>
      featuresOf(program, focus!, []).includes('0 number'),
    ).length;
  expect(countWith(['0 number'])).toBeLessThan(countWith([]) / 20);
});

test('a deprecated overload is never called, and the live one is', () => {
  const [text, number] = [slot({ type: 'string' }), slot({ type: 'number' })];
  const slice = sliceFor({
    entry: exported('open'),
    params: [{ shapes: [...text.shapes, ...number.shapes] }],
  });
  const overloads = { open: { live: [{ params: [text] }], deprecated: [{ params: [number] }] } };
  const takes =
    (family: string) =>
    ({ entry, args }: Call) =>
      entry === 'open' && args.length === 1 && familyOf(args[0]!) === family;
  const callsWith = (more: Partial<Slice>) =>
    sample({ ...slice, ...more }, 1000).flatMap(({ program }) => allCalls(program.steps));
  expect(callsWith({}).some(takes('number'))).toBe(true);
  for (const calls of [callsWith({ overloads }), callsWith({ overloads, avoid: ['0 string'] })])
    expect(calls.filter(takes('number'))).toEqual([]);
  expect(callsWith({ overloads }).some(takes('string'))).toBe(true);
});
