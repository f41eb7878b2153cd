import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { numberValue } from '../../src/program/value.js';
import type { Crash } from '../../src/protocol/crash.js';
import type { Phase } from '../../src/protocol/exit-info.js';
import { triage } from '../../src/triage/triage.js';
import type { TriageView } from '../../src/triage/view.js';
import { buffer, call } from '../mutate/slices.js';
import {
  calls,
  crashIn,
  EFFORT,
  imagined,
  programCalling,
  viewWith,
  type Failing,
  type Rule,
} from './imagined.js';

const AT = { at: 0x110 };
const CRASH = crashIn(programCalling('a', 'read'), AT, { focus: 'read' });
const readFails: Rule = (program) => calls(program, 'read') && AT;

const STOOD_IN = 'binding-fuzz stood in for socket\n';

const verdictOn = async (crash: Crash, rule: Rule, view = viewWith()) =>
  (await triage(crash, imagined(rule), view, EFFORT)).verdict;

test('a fault is shrunk, confirmed and blamed', async () => {
  expect(await verdictOn(CRASH, readFails)).toMatchObject({
    type: 'fault',
    entry: 'read',
    program: { steps: [{ entry: 'read' }] },
    confirmed: { hits: 1, plainNode: true },
  });
});

test.each<[string, Failing, Partial<TriageView>, number]>([
  ['a null read that recurs in forks', AT, {}, 1],
  ['a wild read', { ...AT, address: 0x12345678n }, {}, 3],
  ['a fault of async work', { ...AT, phase: 'async' }, {}, 3],
  ['a wild read whose cause is known', { ...AT, address: 0x12345678n }, { isKnownCause: () => true }, 1],
])('%s is run in as many fresh processes as it may need', async (_, failing, view, runs) => {
  const crash = crashIn(programCalling('read'), failing, { focus: 'read' });
  expect(await verdictOn(crash, () => failing, viewWith(view))).toMatchObject({
    confirmed: { runs, hits: runs },
  });
});

test('a fault that comes and goes in forks is counted over several fresh processes', async () => {
  let runs = 0;
  const verdict = await verdictOn(
    crashIn(programCalling('read'), AT),
    (program) => runs++ % 2 === 0 && calls(program, 'read') && AT,
  );
  expect(verdict).toMatchObject({ type: 'fault', confirmed: { runs: 3 } });
});

test('while many crashes wait, one of a known cause gets fewer runs than one of a new cause', async () => {
  const args = Array.from({ length: 12 }, () => numberValue(4096));
  const program = { steps: [call(0, 'read', ...args)] };
  const rule: Rule = (other) =>
    callsOf(other)[0]?.args.filter((arg) => arg.kind === 'number' && arg.value !== 0).length === 12 && AT;
  async function runsWith(isKnown: boolean) {
    const addon = imagined(rule);
    const view = viewWith({ isKnownCause: () => isKnown });
    const { verdict } = await triage(crashIn(program, AT), addon, view, { ...EFFORT, isHurried: true });
    expect(verdict.type).toBe('fault');
    return addon.runs.length;
  }
  expect(await runsWith(true)).toBeLessThan((await runsWith(false)) / 2);
});

test.each([false, true])('a steady fault takes one fresh Node, in a hurry too: %s', async (isHurried) => {
  const addon = imagined(readFails);
  const { verdict } = await triage(CRASH, addon, viewWith({}), { ...EFFORT, isHurried });
  expect(addon.runs.map(({ how }) => how).filter((how) => how !== 'fork')).toEqual(['plain-script']);
  expect(verdict).toMatchObject({ type: 'fault', confirmed: { runs: 1, hits: 1 } });
});

test('a crash of a known finding is its duplicate, and costs no run', async () => {
  const addon = imagined(readFails);
  const { verdict } = await triage(CRASH, addon, viewWith({ findingOf: () => 'abc' }), EFFORT);
  expect(verdict).toEqual({ type: 'duplicate', id: 'abc', entry: 'read' });
  expect(addon.runs).toEqual([]);
});

test('one that turns out to be known once it runs alone is a duplicate too, and is not confirmed', async () => {
  const addon = imagined(() => ({ at: 0x220 }));
  const view = viewWith({
    findingOf: ({ diagnosis }) => (diagnosis.site.endsWith('0x220') ? 'abc' : undefined),
  });
  expect((await triage(CRASH, addon, view, EFFORT)).verdict).toMatchObject({ type: 'duplicate', id: 'abc' });
  expect(addon.runs.filter(({ how }) => how !== 'fork')).toEqual([]);
});

test('other faults that shrinking meets come back beside the verdict', async () => {
  const rule: Rule = (program) => calls(program, 'read') && (calls(program, 'a') ? AT : { at: 0x220 });
  const { verdict, others } = await triage(
    { ...CRASH, surface: 'public' },
    imagined(rule),
    viewWith(),
    EFFORT,
  );
  expect(verdict).toMatchObject({ type: 'fault', program: { steps: [{ entry: 'a' }, { entry: 'read' }] } });
  expect(new Set(others.map(({ surface, outcome }) => `${surface} ${outcome.diagnosis.site}`))).toEqual(
    new Set(['public segfault addon.node+0x220']),
  );
});

test.each<[string, Failing, Rule, Partial<TriageView>]>([
  ['unconfirmed', AT, () => undefined, {}],
  ['unconfirmed', AT, (_, { how }) => how === 'fork' && AT, {}],
  ['runaway-memory', { ...AT, limit: 'memory' }, readFails, {}],
  ['sandbox', AT, (_, { standsIn }) => (standsIn ? { prints: STOOD_IN } : AT), {}],
  ['killed', { ...AT, signal: 'SIGKILL' }, () => undefined, {}],
  ['unsafe', AT, readFails, { isUnsafe: () => true }],
  [
    'node-abort',
    { ...AT, isInNode: true },
    (program) => calls(program, 'read') && { ...AT, isInNode: true },
    {},
  ],
])('what proves no fault is a note: %s (%#)', async (kind, first, rule, view) => {
  const crash = crashIn(CRASH.program, first);
  expect(await verdictOn(crash, rule, viewWith(view))).toMatchObject({ type: 'note', kind });
});

test.each<[string, Rule]>([
  ['only prints a refusal', () => ({ ...AT, output: 'EACCES: no\n' })],
  ['stays when the refusal is made up for', () => ({ ...AT, output: STOOD_IN })],
  ['goes in a trial in which nothing was refused', (_, { standsIn }) => !standsIn && AT],
  ['is a SIGKILL each time', () => ({ ...AT, signal: 'SIGKILL' })],
])('a crash that %s is a fault', async (_, rule) => {
  expect(await verdictOn(CRASH, rule)).toMatchObject({ type: 'fault' });
});

test("a crash inside Node is the addon's if it goes when the addon's functions do nothing", async () => {
  const inNode = { ...AT, isInNode: true };
  const rule: Rule = (program, { how }) => how !== 'muted-script' && calls(program, 'read') && inNode;
  expect(await verdictOn(crashIn(CRASH.program, inNode), rule)).toMatchObject({ type: 'fault' });
});

describe('after a call that seems to take a handle of the wrong type', () => {
  const crash = crashIn(programCalling('open', 'attach', 'read'), AT);
  const view = viewWith({
    foreignCallsIn: (program) => callsOf(program).filter(({ entry }) => entry === 'attach'),
  });

  test('a fault that does not need that call is found without it', async () => {
    const verdict = await verdictOn(crash, readFails, view);
    expect(verdict).toMatchObject({ type: 'fault', entry: 'read', program: { steps: [{ entry: 'read' }] } });
    expect(verdict).not.toHaveProperty('program.misuse');
  });

  test('one that needs it is found too, where that call is harmless by itself', async () => {
    const verdict = await verdictOn(
      crash,
      (program) => calls(program, 'attach') && calls(program, 'read') && AT,
      view,
    );
    expect(verdict).toMatchObject({
      type: 'fault',
      program: { steps: [{ entry: 'attach' }, { entry: 'read' }] },
    });
    expect(verdict).not.toHaveProperty('program.misuse');
  });

  test.each([
    ['plainly', () => true],
    ['under guards', ({ watch }: Program) => watch?.heap !== undefined],
  ])('that call is blamed if it fails alone, %s', async (_, isCaught) => {
    const rule: Rule = (program) =>
      calls(program, 'attach') && (calls(program, 'read') ? AT : isCaught(program) && { at: 0x220 });
    expect(await verdictOn(crash, rule, view)).toMatchObject({
      type: 'fault',
      entry: 'attach',
      program: { misuse: 'foreign object' },
    });
  });
});

test('a call that was stopped, and is quick alone, is dismissed', async () => {
  const stopped = crashIn(CRASH.program, { ...AT, limit: 'time' });
  expect(await verdictOn(stopped, () => undefined)).toEqual({
    type: 'dismissed',
    reason: 'finishes in time',
  });
});

test('whatever the addon does from run to run, a crash gets a verdict and stays as it was', async () => {
  const failing = fc.record({
    at: fc.constantFrom(0x110, 0x220),
    signal: fc.constantFrom('SIGSEGV', 'SIGABRT'),
    address: fc.constantFrom(0n, 1n << 30n),
    phase: fc.constantFrom<Phase>('call', 'async', 'gc'),
    limit: fc.constantFrom<Failing['limit']>(undefined, undefined, undefined, 'time', 'memory'),
  });
  const types = new Set<string>();
  const law = fc.asyncProperty(
    failing,
    fc.infiniteStream(fc.option(failing, { nil: undefined, freq: 3 })),
    async (first, later) => {
      const crash = crashIn({ steps: [call(0, 'a'), call(1, 'read', buffer(0), numberValue(9))] }, first);
      const before = structuredClone(crash);
      types.add((await verdictOn(crash, () => later.next().value)).type);
      expect(crash).toEqual(before);
    },
  );
  await fc.assert(law, { seed: 1, numRuns: 200 });
  expect([...types].sort()).toEqual(['dismissed', 'fault', 'note']);
});

test.each([
  ['/lib/ld-linux-x86-64.so.2', { type: 'note', kind: 'loaded-library' }],
  ['/tmp/repro-a/plugin.so', { type: 'note', kind: 'loaded-library' }],
  [undefined, { type: 'fault' }],
])('a crash on a damaged library is a fault only in the addon itself: %s', async (inside, verdict) => {
  const failing = { ...AT, inside };
  const program = { steps: [call(0, 'read', { kind: 'path', name: 'plugin.so', content: '7f454c4602' })] };
  const rule: Rule = (tried) => /plugin\.so.*7f454c46/.test(JSON.stringify(tried)) && failing;
  expect(await verdictOn(crashIn(program, failing), rule, viewWith())).toMatchObject(verdict);
});
