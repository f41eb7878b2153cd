import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { findMisuse, misuseByTrial } from '../../src/triage/misuse.js';
import { call } from '../mutate/slices.js';
import { crashIn, imagined, programCalling, viewWith, type Failing } from './imagined.js';

const AT = { at: 0x110 };

function start(program: Program, rule: (program: Program) => Failing | undefined) {
  return [crashIn(program, rule(program)!), imagined(rule), viewWith()] as const;
}

const misuseOf = async (...given: Parameters<typeof start>) =>
  (await misuseByTrial(...start(...given))).misuse;

test('a trial that may not be made proves no misuse', async () => {
  const program = { steps: [call(0, 'decode', { kind: 'bytes', view: 'Buffer', length: 0, fill: '' })] };
  const [crash, addon] = start(program, (tried) => (tried === program ? AT : undefined));
  expect((await misuseByTrial(crash, addon, viewWith())).misuse).toBe('empty buffer');
  expect(await misuseByTrial(crash, addon, viewWith({ mayRun: () => false }))).toEqual({});
});

test('an ignored status is told also where later calls follow the one that crashes', async () => {
  const rule = (program: Program) => {
    const [first, later] = callsOf(program);
    if (first.args.length > 0) return undefined;
    return { ...AT, entry: 'setFlags', trace: later ? undefined : 'napi_get_value_int64 1 6 0 \n' };
  };
  const found = await findMisuse(...start(programCalling('setFlags', 'other'), rule));
  expect(found).toMatchObject({ misuse: 'unchecked status', program: { steps: [{ entry: 'setFlags' }] } });
});

test.each([
  ['survives', undefined, 'empty buffer'],
  ['meets another null pointer with', { at: 0x120 }, undefined],
])('a call that %s a long buffer', async (_, withLong, misuse) => {
  const empty: Value = { kind: 'bytes', view: 'Buffer', length: 0, fill: '' };
  const rule = (program: Program) => (callsOf(program)[0].args[0] === empty ? AT : withLong);
  expect(await misuseOf({ steps: [call(0, 'decode', empty)] }, rule)).toBe(misuse);
});

test.each<[string, Value[], bigint]>([
  ['a number', [numberValue(70_000)], 70_000n],
  ['a string', [stringValue('70000')], 70_000n],
  ['an array', [{ kind: 'array', items: [numberValue(70_000)] }], 70_000n],
  [
    'valueOf',
    [
      {
        kind: 'object',
        fields: [{ key: 'valueOf', value: { kind: 'callback', result: numberValue(70_000) } }],
      },
    ],
    70_000n,
  ],
  ['true', [{ kind: 'boolean', value: true }], 1n],
  ['a missing argument', [], 0n],
])('an address is raw where it comes from %s', async (_, args, address) => {
  const follows = (program: Program) => {
    const [given] = callsOf(program)[0].args;
    return { ...AT, address: given?.kind === 'number' ? BigInt(given.value) : address };
  };
  const program = { steps: [call(0, 'poke', ...args)] };
  expect(await misuseOf(program, follows)).toBe('raw address');
  expect(await misuseOf(program, () => ({ ...AT, address }))).toBeUndefined();
});
