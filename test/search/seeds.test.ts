import { expect, test } from 'vitest';
import type { Program } from '../../src/program/program.js';
import { printExcerpt } from '../../src/program/script.js';
import { numberValue, stringValue } from '../../src/program/value.js';
import { ConfigSamples } from '../../src/search/seeds/config-samples.js';
import { emptying } from '../../src/search/stages/emptying.js';
import { SlimmerCalls } from '../../src/search/seeds/slimmer-calls.js';
import { PublicRetries } from '../../src/search/seeds/public-retries.js';
import { MOST_PER_SLICE } from '../../src/search/seeds/strategy.js';
import type { SurfaceState } from '../../src/search/surface-state.js';
import { call, exported, ref, sliceFor } from '../mutate/slices.js';
import { calls, entriesIn, programCalling } from '../triage/imagined.js';
import { stateOf, strategiesOf } from './states.js';

const SLICE = sliceFor({ entry: exported('read') });
const SURFACE = { mayRun: (program: Program) => !calls(program, 'skipped') } as SurfaceState;

const numbered = (count: number) => Array.from({ length: count }, (_, at) => [numberValue(at)]);
const excerpts = (programs: Program[]) =>
  programs.map((program) => /addon.*?;/.exec(printExcerpt(program))?.[0]);

test('queued programs come in their order, a few for each slice, and never a skipped call', () => {
  const many = numbered(40).map((args) => ({ steps: [call(0, 'read', ...args)] }));
  const once = (programs: Program[]) => ({ propose: () => programs.splice(0) });
  const source = strategiesOf('queued', {
    one: once([programCalling('skipped'), ...many]),
    other: once([programCalling('last')]),
  });
  const state = stateOf(exported('read'));
  const [first, second, third] = [1, 2, 3].map(() => source.propose({ state, surface: SURFACE }, SLICE));
  expect(first.length).toBeLessThanOrEqual(MOST_PER_SLICE);
  expect([...first, ...second]).toEqual([...many, programCalling('last')]);
  expect(third).toEqual([]);
});

test("each of the config's samples is given once", () => {
  const [source, state] = [new ConfigSamples(), stateOf(exported('read'), numbered(40))];
  const given = [1, 2, 3].flatMap(() => source.propose(state, SURFACE, { brief: SLICE }));
  expect(excerpts(given)).toEqual(numbered(40).map((_, at) => `addon.read(${at});`));
});

test("a member's samples wait for a receiver", () => {
  const entry = exported('Db#get', { kind: 'method', key: 'get', owner: 'Db' });
  const [source, state] = [new ConfigSamples(), stateOf(entry, numbered(1))];
  expect(source.propose(state, SURFACE, { brief: sliceFor({ entry, receivers: [] }) })).toEqual([]);
  expect(
    source.propose(state, SURFACE, { brief: sliceFor({ entry, receivers: ['Db'] }) }).map(entriesIn),
  ).toEqual([['Db', 'Db#get']]);
});

test('the smallest accepted call is tried with fewer arguments, for its own entry only', () => {
  const [source, state] = [new SlimmerCalls(), stateOf(exported('read'))];
  const seed = {
    steps: [],
    handles: [],
    call: call(0, 'read', stringValue('a'), numberValue(3)),
    accepted: true,
    weight: 1,
  };
  state.seeds.add(seed, 10, [1], false);
  source.onAccepted(state, seed);
  expect(source.propose(stateOf(exported('other')))).toEqual([]);
  expect(excerpts(source.propose(state))).toEqual(['addon.read();', "addon.read('a');"]);
  expect(source.propose(state)).toEqual([]);
});

test("an entry's smallest accepted call, and then its largest, are made with each argument empty", () => {
  const seeds = [[stringValue('a')], [stringValue('a'), numberValue(3)]].map((args) => ({
    steps: [],
    call: call(0, 'read', ...args),
  }));
  const round = (number) => excerpts(emptying.programsFor(seeds, number, { cudaPrologue: {} }));
  expect([round(0), round(1)]).toEqual([["addon.read('');"], ["addon.read('', 3);", "addon.read('a', 0);"]]);
});

test('what broke a native function is tried on the public entries that run it, unless it needs a handle or an export', () => {
  const [wrapper, other] = [stateOf(exported('load')), stateOf(exported('save'))];
  wrapper.natives.add('read');
  const surface = {
    entries: new Map([wrapper, other].map((state) => [state.entry.name, state])),
  } as SurfaceState;
  const source = new PublicRetries();
  source.retry(surface, { steps: [call(0, 'read', stringValue('export'))] }, 'read', 'read');
  source.retry(surface, { steps: [call(0, 'open'), call(1, 'read', ref(0))] }, 'read', 'read');
  source.retry(
    surface,
    { steps: [call(0, 'read', { kind: 'export', module: 0, path: [] })] },
    'read',
    'read',
  );
  expect([wrapper, other].map((state) => excerpts(source.propose(state)))).toEqual([
    ["addon.load('export');"],
    [],
  ]);
});
