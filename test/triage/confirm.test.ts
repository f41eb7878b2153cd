import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { confirm } from '../../src/triage/confirm.js';
import { crashIn, imagined, programCalling, viewWith, type Failing, type Rule } from './imagined.js';

const AT = { at: 0x110 };
const PLAIN = programCalling('read');
const GUARDED: Program = { ...PLAIN, watch: { bytes: 'after' } };

const confirmed = (program: Program, rule: Rule, view = viewWith(), first: Failing = AT) =>
  confirm(crashIn(program, first), imagined(rule), view, 3);

test('a script that fails each time is a fault of plain Node', async () => {
  expect(await confirmed(PLAIN, () => AT)).toMatchObject({
    entry: 'read',
    confirmed: { runs: 3, hits: 3, plainNode: true },
  });
});

test('one that fails only sometimes says how often', async () => {
  let runs = 0;
  expect((await confirmed(PLAIN, () => runs++ === 1 && AT))?.confirmed).toMatchObject({ runs: 3, hits: 1 });
});

test('a crash in a forked child alone is none', async () => {
  expect(await confirmed(PLAIN, (_, { how }) => how === 'fork' && AT)).toBeUndefined();
});

test('a wild pointer may strike elsewhere in a fresh process, but an abort may not', async () => {
  expect(await confirmed(PLAIN, () => ({ at: 0x220 }))).toBeDefined();
  const abort = (at: number) => ({ at, signal: 'SIGABRT' });
  expect(await confirmed(PLAIN, () => abort(0x220), viewWith(), abort(0x110))).toBeUndefined();
});

test('a run that one of our limits ended is no recurrence', async () => {
  expect(await confirmed(PLAIN, () => ({ ...AT, limit: 'memory' }))).toBeUndefined();
});

test('a guarded program is confirmed under its guard, and says whether it needs that', async () => {
  expect((await confirmed(GUARDED, (_, { how }) => how === 'fresh' && AT))?.confirmed.plainNode).toBe(false);
  expect((await confirmed(GUARDED, () => AT))?.confirmed.plainNode).toBe(true);
});

test("a sanitizer's finding is never said to kill plain Node", async () => {
  expect(await confirmed(PLAIN, () => AT, viewWith({ processDetector: 'asan' }))).toMatchObject({
    program: { watch: {} },
    confirmed: { plainNode: false },
  });
});

test('a late fault is tried with many rounds', async () => {
  const late: Failing = { ...AT, phase: 'async' };
  expect(
    (await confirmed(PLAIN, ({ repeat = 1 }) => repeat > 10 && late, viewWith(), late))?.program.repeat,
  ).toBe(20);
});

test('calls that fail only when they overlap get several rounds, even if one failed each time', async () => {
  const late: Failing = { ...AT, phase: 'async' };
  const twice = programCalling('read', 'read');
  const overlaps = (program: Program) => callsOf(program).some(({ wait }) => !wait);
  const raced = await confirmed(twice, (program) => overlaps(program) && late, viewWith(), late);
  expect(raced).toMatchObject({ program: { repeat: 8 }, confirmed: { runs: 3, hits: 3 } });
  expect((await confirmed(twice, () => late, viewWith(), late))?.program.repeat).toBeUndefined();
});
