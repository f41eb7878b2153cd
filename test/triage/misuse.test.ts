// The addon here is a rule for how a program fails.
import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import type { Reproducer } from '../../src/executor/reproducer.js';
import type { CrashOutcome } from '../../src/crash/outcome-of.js';
import { misuseByTrial } from '../../src/triage/misuse-by-trial.js';
import { findMisuse } from '../../src/triage/misuse.js';
import { call } from '../generate/slices.js';

const segfault = (entry: string, site: string, trace?: string) =>
  ({
    diagnosis: { kind: 'segfault', site },
    exit: { phase: 'call', record: { signal: 'SIGSEGV', address: 0n, frames: [] } },
    run: { entry, trace },
  }) as unknown as CrashOutcome;

function trial(program: Program, rule: (program: Program) => CrashOutcome | undefined) {
  const reproducer = { context: { isTarget: () => true }, attempt: async (other: Program) => rule(other) };
  return [{ program, outcome: rule(program)! }, reproducer as unknown as Reproducer] as const;
}

test('an ignored status is told also where later calls follow the one that dies', async () => {
  const rule = (program: Program) => {
    const [first, later] = callsOf(program);
    if (first.args.length > 0) return undefined;
    return segfault('setFlags', 'a', later ? undefined : 'napi_get_value_int64 1 6 0 \n');
  };
  const found = await findMisuse(...trial({ steps: [call(0, 'setFlags'), call(1, 'other')] }, rule));
  expect(found).toMatchObject({ misuse: 'unchecked status', program: { steps: [{ entry: 'setFlags' }] } });
});

test.each([
  ['survives', undefined, 'empty buffer'],
  ['meets another null pointer with', segfault('decode', 'later'), undefined],
])('a call that %s a long buffer', async (_, withLong, misuse) => {
  const empty: Value = { kind: 'bytes', view: 'Buffer', length: 0, fill: '' };
  const rule = (program: Program) =>
    callsOf(program)[0].args[0] === empty ? segfault('decode', 'a') : withLong;
  expect(await misuseByTrial(...trial({ steps: [call(0, 'decode', empty)] }, rule))).toBe(misuse);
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
  const faultAt = (place: bigint) => {
    const outcome = segfault('poke', 'a');
    outcome.exit.record!.address = place;
    return outcome;
  };
  const follows = (program: Program) => {
    const [given] = callsOf(program)[0].args;
    return faultAt(given?.kind === 'number' ? BigInt(given.value) : address);
  };
  const program = { steps: [call(0, 'poke', ...args)] };
  expect(await misuseByTrial(...trial(program, follows))).toBe('raw address');
  expect(await misuseByTrial(...trial(program, () => faultAt(address)))).toBeUndefined();
});
