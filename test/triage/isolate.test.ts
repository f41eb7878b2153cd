import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { printExcerpt } from '../../src/program/script.js';
import { numberValue, stringValue } from '../../src/program/value.js';
import type { Crash } from '../../src/protocol/crash.js';
import { isolate } from '../../src/triage/isolate.js';
import { call, exported, sliceFor } from '../mutate/slices.js';
import {
  always,
  calls,
  crashIn,
  crashOutcome,
  entriesIn,
  imagined,
  programCalling,
  type Rule,
} from './imagined.js';

const AT = { at: 0x110 };
const collects = (program: Program) => program.steps.some(({ op }) => op === 'gc');
const isolated = (crash: Crash, rule: Rule) => isolate(crash, imagined(rule), always);
const sliceOf = (fixed: Program[]) => ({
  ...sliceFor({ entry: exported('read') }),
  fixed,
  count: fixed.length,
});

test('a program that fails by itself is kept as it is, after one run', async () => {
  const crash = crashIn(programCalling('read'), AT);
  const addon = imagined(() => AT);
  expect((await isolate(crash, addon, always))?.program).toBe(crash.program);
  expect(addon.runs).toHaveLength(1);
});

test("a finalizer's fault gets the collection that brings it out", async () => {
  const crash = crashIn(programCalling('make'), { ...AT, phase: 'gc' });
  const found = await isolated(crash, (program) => collects(program) && { ...AT, phase: 'gc' });
  expect(found?.program.steps.map(({ op }) => op)).toEqual(['call', 'gc']);
});

test('a fault at exit becomes one in a collection, only if it shows there too', async () => {
  const crash = crashIn({ ...programCalling('make'), ending: 'exit' }, { ...AT, phase: 'exit' });
  expect((await isolated(crash, () => AT))?.program.ending).toBeUndefined();
  expect((await isolated(crash, ({ ending }) => ending && AT))?.program.ending).toBe('exit');
});

test('damage from an earlier program of the slice is joined to the one that met it', async () => {
  const programs = ['a', 'b', 'spoil', 'c', 'd', 'read', 'e'].map((entry) => programCalling(entry));
  const crash = {
    ...crashIn(programs[5], AT),
    outcome: crashOutcome(programs[5], AT, 5),
    slice: sliceOf(programs),
  };
  const found = await isolated(
    crash,
    (program, { earlier }) =>
      calls(program, 'read') && [...earlier, program].some((one) => calls(one, 'spoil')) && AT,
  );
  expect(entriesIn(found!.program)).toEqual(['spoil', 'read']);
});

test('damage from an earlier slice is found among what the child ran before', async () => {
  const program = programCalling('read');
  const crash = crashIn(program, AT, { slice: sliceOf([program]), before: [programCalling('spoil')] });
  const found = await isolated(crash, (other) => calls(other, 'spoil') && calls(other, 'read') && AT);
  expect(entriesIn(found!.program)).toEqual(['spoil', 'read']);
});

test('a step of the loop gets the shortest of its histories that fails', async () => {
  const told = [
    ['read', 'read'],
    ['spoil', 'read'],
    ['spoil', 'other', 'read'],
  ].map((names) => programCalling(...names));
  const crash = crashIn(programCalling('read'), AT, { history: () => told });
  expect((await isolated(crash, (other) => calls(other, 'spoil') && AT))?.program).toBe(told[1]);
});

test('a crash that nothing brings back gives nothing', async () => {
  const program = programCalling('read');
  expect(
    await isolated(crashIn(program, AT, { slice: sliceOf([program]) }), () => undefined),
  ).toBeUndefined();
});

test.each([stringValue('T-17'), numberValue(4711)])(
  '%j becomes the result of the call that gave it',
  async (id) => {
    const program = { steps: [{ ...call(0, 'read'), args: [numberValue(2), id] }] };
    const makers = ['size', 'open'].map((entry) => ({
      steps: [call(0, entry)],
      handles: [{ id: 0, type: `${id.kind} from ${entry}()` }],
    }));
    const found = await isolated(
      crashIn(program, AT, { makers }),
      (other) => calls(other, 'open') && callsOf(other).at(-1)!.args[1].kind === 'ref' && AT,
    );
    expect(printExcerpt(found!.program)).toMatch(/(\w+) = addon\.open\(\)[^]*addon\.read\(2, \1\)/);
  },
);

test('a glance at a crash that does not recur costs one run', async () => {
  const crash = crashIn(programCalling('read'), AT, { history: () => [programCalling('spoil', 'read')] });
  const addon = () => imagined((program) => calls(program, 'spoil') && AT);
  const glanced = addon();
  expect(await isolate(crash, glanced, always, true)).toBeUndefined();
  expect(glanced.runs).toHaveLength(1);
  expect(entriesIn((await isolate(crash, addon(), always))!.program)).toEqual(['spoil', 'read']);
});

test("a check's verdict is not lost where its program alone dies for lack of what earlier ones left", async () => {
  const caught = { at: 0x210, address: 0x5000n << 20n, facts: { detector: 'guarded-heap' } };
  const crash = crashIn(programCalling('take'), caught, { before: [programCalling('push')] });
  const found = await isolated(crash, (program) => (calls(program, 'push') ? caught : AT));
  expect(entriesIn(found!.program)).toEqual(['push', 'take']);
});
