import { expect, test } from 'vitest';
import { Draft } from '../../src/mutate/draft.js';
import { spliced } from '../../src/mutate/recombine.js';
import { argumentsOf, variantsOf } from '../../src/mutate/variants.js';
import { Random } from '../../src/mutate/random.js';
import { ObjectStore } from '../../src/search/learn/objects.js';
import type { Program } from '../../src/program/program.js';
import { numberValue, type Value } from '../../src/program/value.js';
import type { Strategy } from '../../src/search/seeds/strategy.js';
import { SiblingTriggers } from '../../src/search/seeds/sibling-triggers.js';
import type { SurfaceState } from '../../src/search/surface-state.js';
import { declarationFinder } from '../../src/target/match-declared.js';
import { buffer, call, exported, ref, sliceFor } from '../mutate/slices.js';
import { declarationsOf } from '../target/packages.js';
import { calls, entriesIn, programCalling } from '../triage/imagined.js';
import { onDb, oneLine, stateOf, strategiesOf } from './states.js';

const DB = { id: 0, type: 'Db' };
const object = (key: string, value: Value): Value => ({ kind: 'object', fields: [{ key, value }] });

function storeWithDb(): ObjectStore {
  const objects = new ObjectStore();
  const opening = { ...onDb('open'), steps: [], handles: [], call: call(0, 'open') };
  objects.noteAccepted(opening, [{ path: [], type: 'Db', bases: ['Base'] }], new Random());
  return objects;
}

test('each overload, literal and option is a variant, and keeps to the types of its own overload', async () => {
  const [{ overloads }] = await declarationsOf(`
    export function f(kind: 'a' | 'b', size: number): void;
    export function f(kind: 'c', options?: { tint?: { color: string | { r?: number } } }): void;`);
  const entry = exported('f');
  const draft = new Draft(sliceFor({ entry }));
  const printed = variantsOf(overloads).map((variant) =>
    oneLine({ steps: [call(0, 'f', ...argumentsOf(draft, entry, variant))] }),
  );
  expect([...new Set(printed.map((text) => /addon\.f\((.*)\)/.exec(text)?.[1]))].sort()).toEqual([
    "'a', 8",
    "'b', 8",
    "'c'",
    "'c', { tint: { color: 'a' } }",
    "'c', { tint: { color: { r: 8 } } }",
    "'c', {}",
  ]);
});

test('an overload tells the type that it gives', async () => {
  const declared = await declarationsOf(
    'export class C { a(): this; b(): Promise<C | null>; c(): C[]; d(): number }',
  );
  expect(Object.fromEntries(declared.map(({ name, overloads }) => [name, overloads[0].gives]))).toEqual({
    C: 'C',
    'C#a': 'C',
    'C#b': 'C',
  });
});

test('a class with another name takes the declaration whose name it holds', async () => {
  const find = declarationFinder(
    await declarationsOf(`
      export interface Table { get(row: number): void }
      export interface SortedTable { get(key: string): void }`),
  );
  const found = (owner: string, key: string) =>
    find(exported(`${owner}#${key}`, { kind: 'method', owner, key }), 'public')?.name;
  expect(found('NativeTable', 'get')).toBe('Table#get');
  expect(found('SortedTableImpl', 'get')).toBe('SortedTable#get');
  expect(found('Other', 'get')).toBeUndefined();
});

test('an object can be asked for by its declared name, or by its base class', () => {
  const objects = storeWithDb();
  objects.noteDeclaredName('Database', 'Db');
  const { recipes } = objects.select(['Database', 'Base', 'Unknown'], new Random());
  expect(Object.keys(recipes).sort()).toEqual(['Base', 'Database', 'Db']);
  expect(recipes.Database[0].handles).toEqual([DB]);
});

test('a splice runs the second program on the object of the first', () => {
  const program = spliced(onDb('put'), onDb('get'))!;
  expect(entriesIn(program)).toEqual(['open', 'put', 'get']);
  expect(program.steps.at(-1)).toMatchObject({ args: [ref(0)] });
  expect(spliced({ ...onDb('put'), handles: [{ id: 0, type: 'Other' }] }, onDb('get'))).toBeUndefined();
});

/** What `get` is given after `put` broke on `args`, in two slices. */
function retried(args: Value[], accepted: Value[]): string[][] {
  const [put, get] = [stateOf(exported('put')), stateOf(exported('get'))];
  get.seeds.add(onDb('get', ...accepted), 1, [1], false);
  const surface = { entries: new Map(Object.entries({ put, get })), objects: storeWithDb() } as SurfaceState;
  const triggers = new SiblingTriggers();
  triggers.retry(surface, { steps: [call(0, 'open'), call(1, 'put', ref(0), ...args)] }, 'put');
  return [1, 2].map(() =>
    [...triggers.propose(get, surface, new Draft(sliceFor({ entry: get.entry })))].map(oneLine),
  );
}

test('a closing callback that broke one entry is tried at each depth of a sibling, once', () => {
  const closing: Value = { kind: 'callback', steps: [{ ...call(0, 'close', ref(0)), id: -1 }] };
  const [first, second] = retried(
    [closing],
    [object('range', object('from', numberValue(1))), { kind: 'callback' }],
  );
  expect(first).toEqual(
    [/get range\(\).*close/, /get from\(\).*close/, /valueOf.*close/, /from: 1 } }, .*close/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(second).toEqual([]);
});

test("a trigger that detaches a buffer takes the sibling's own buffer", () => {
  const [first] = retried(
    [{ kind: 'callback', steps: [{ op: 'detach', target: 5 }] }],
    [buffer(7), { kind: 'callback' }],
  );
  expect(first).toContainEqual(
    expect.stringMatching(/const bytes = .*7.*addon\.get\(\w+, bytes, .*detach\(bytes/),
  );
});

test('paced strategies take turns, keep to half of the programs, and never call a skipped entry', () => {
  const endless = (name: string): Strategy => ({
    *propose() {
      for (;;) yield programCalling(name);
    },
  });
  const surface = { mayRun: (program: Program) => !calls(program, 'skipped') } as SurfaceState;
  const state = stateOf(exported('read'));
  const slice = sliceFor({ entry: state.entry });
  const source = strategiesOf('paced', { one: endless('one'), other: endless('other') });
  const take = () => source.propose({ state, surface }, slice).flatMap(entriesIn);
  expect(take()).toEqual(['one', 'other', 'one', 'other']);
  expect(take()).toEqual([]);
  state.programs = 12;
  expect(take()).toHaveLength(6);
  expect(strategiesOf('paced', { skipped: endless('skipped') }).propose({ state, surface }, slice)).toEqual(
    [],
  );
});

test('what the comment on a declared string quotes is passed for it', async () => {
  const [{ overloads }] = await declarationsOf(`
    /** @param zone A name such as 'Europe/Oslo'. It's required. */
    export function f(zone: string, options: {
      /** The default is \`"%Y-%m"\`. */
      pattern: string;
    }): void;`);
  const entry = exported('f');
  const args = argumentsOf(new Draft(sliceFor({ entry })), entry, variantsOf(overloads)[0]);
  expect(oneLine({ steps: [call(0, 'f', ...args)] })).toContain("f('Europe/Oslo', { pattern: '%Y-%m' })");
});
