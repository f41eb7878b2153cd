import { expect, test } from 'vitest';
import { triage } from '../../src/triage/triage.js';
import { calls, crashIn, EFFORT, imagined, programCalling, viewWith, type Rule } from './imagined.js';

const NULL_READ = { at: 0x110 };
const DIVISION = { at: 0x220, signal: 'SIGFPE' };

async function verdictOn(rule: Rule) {
  const addon = imagined((program, run) => calls(program, 'read') && rule(program, run));
  return (await triage(crashIn(programCalling('read'), NULL_READ), addon, viewWith(), EFFORT)).verdict;
}

test('a script that kills a fresh Node in another way than a fork is a fault of that kind', async () => {
  expect(await verdictOn((_, { how }) => (how === 'fork' ? NULL_READ : DIVISION))).toMatchObject({
    type: 'fault',
    outcome: { diagnosis: { kind: 'arithmetic' } },
    confirmed: { plainNode: true },
  });
});

test('a script that kills only a fresh Node is a fault', async () => {
  expect(await verdictOn((_, { how }) => how !== 'fork' && NULL_READ)).toMatchObject({
    type: 'fault',
    entry: 'read',
  });
});

test('a crash that owed to the heap of a fork is a fault if guards bring it back', async () => {
  expect(
    await verdictOn(
      ({ watch }, { how }) => (how === 'fork' || (how === 'fresh' && !!watch?.heap)) && NULL_READ,
    ),
  ).toMatchObject({
    type: 'fault',
    confirmed: { plainNode: false },
  });
});

test('a crash that no fresh Node shows stays a note', async () => {
  expect(await verdictOn((_, { how }) => how === 'fork' && NULL_READ)).toMatchObject({
    type: 'note',
    kind: 'unconfirmed',
  });
});
