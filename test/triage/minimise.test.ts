import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { numberValue } from '../../src/program/value.js';
import { minimise } from '../../src/triage/minimise.js';
import { call } from '../mutate/slices.js';
import {
  always,
  calls,
  crashIn,
  entriesIn,
  imagined,
  programCalling,
  viewWith,
  type Rule,
} from './imagined.js';

const AT = { at: 0x110 };

function minimised(program: Program, rule: Rule, view = viewWith(), mayContinue = always) {
  return minimise(crashIn(program, AT), imagined(rule), view, mayContinue);
}

test('keeps the calls that matter, in their order', async () => {
  const rule: Rule = (program) => /close.*read/.test(entriesIn(program).join()) && AT;
  const { program } = await minimised(programCalling('a', 'close', 'b', 'c', 'read'), rule);
  expect(entriesIn(program)).toEqual(['close', 'read']);
});

test('does not slip to a fault at another site', async () => {
  const rule: Rule = (program) => calls(program, 'read') && (calls(program, 'open') ? AT : { at: 0x220 });
  const { program, outcome } = await minimised(programCalling('a', 'open', 'read'), rule);
  expect(entriesIn(program)).toEqual(['open', 'read']);
  expect(outcome.diagnosis.site).toBe('segfault addon.node+0x110');
});

test('does not slip to another entry that fails at the same site', async () => {
  const rule: Rule = (program) => calls(program, 'write') && AT;
  const { program, outcome } = await minimised(programCalling('a', 'write', 'read'), rule);
  expect([entriesIn(program), outcome.run.entry]).toEqual([['write', 'read'], 'read']);
});

test('drops the calls after the one that a check has blamed', async () => {
  const blaming = { ...AT, facts: { entry: 'open' } };
  const start = crashIn(programCalling('open', 'read'), blaming);
  const reproducer = imagined((program) => calls(program, 'open') && blaming);
  expect(entriesIn((await minimise(start, reproducer, viewWith(), always)).program)).toEqual(['open']);
});

test.each([AT, { ...AT, signal: 'SIGFPE' }])(
  'takes no candidate that fails only after others in its child (%#)',
  async (failing) => {
    const rule: Rule = (program, { earlier }) =>
      ((calls(program, 'open') && calls(program, 'read')) || earlier.length > 0) && failing;
    const start = crashIn(programCalling('a', 'open', 'b', 'read'), failing);
    expect(entriesIn((await minimise(start, imagined(rule), viewWith(), always)).program)).toEqual([
      'open',
      'read',
    ]);
  },
);

test('never runs a candidate that calls a deprecated overload', async () => {
  const hasArgument = (program: Program) => callsOf(program).every(({ args }) => args.length > 0);
  const addon = imagined((program) => calls(program, 'find') && AT);
  const start = crashIn({ steps: [call(0, 'find', numberValue(7), numberValue(8))] }, AT);
  const { program } = await minimise(start, addon, viewWith({ mayRun: hasArgument }), always);
  expect(callsOf(program)[0].args).toHaveLength(1);
  expect(addon.runs.flatMap(({ programs }) => programs).every(hasArgument)).toBe(true);
});

test('gives what it has when its time is up', async () => {
  const start = programCalling('a', 'read');
  expect(
    (
      await minimised(
        start,
        () => AT,
        viewWith(),
        () => false,
      )
    ).program,
  ).toEqual(start);
});
