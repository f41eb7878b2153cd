import { expect, test } from 'vitest';
import { faultId } from '../../../src/detect/crash/fault-id.js';
import { CONTEXT, crashOutcome, programCalling, type Failing } from '../../triage/imagined.js';

const idOf = (entry: string, failing: Failing) =>
  faultId(crashOutcome(programCalling(entry), failing), entry, CONTEXT.isTarget);

const inNative = (native: string, at = 0x110): Failing => ({ at, facts: { native } });

test('one native fault has one id, through whichever wrapper', () => {
  expect(idOf('read', inNative('doRead'))).toBe(idOf('readSync', inNative('doRead')));
});

test('another site, or another native function, is another fault', () => {
  const ids = [inNative('doRead'), inNative('doRead', 0x120), inNative('doWrite')].map((one) =>
    idOf('read', one),
  );
  expect(new Set(ids).size).toBe(3);
});

test('a wild access is placed by its function, and not by its instruction or address', () => {
  const wild = (at: number, address: bigint) => idOf('read', { at, address });
  expect(wild(0x110, 1n << 30n)).toBe(wild(0x120, 1n << 31n));
  expect(wild(0x110, 1n << 30n)).not.toBe(wild(0x210, 1n << 30n));
});

test("a finalizer's fault is one, whichever call made the object", () => {
  expect(idOf('open', { at: 0x110, phase: 'gc' })).toBe(idOf('clone', { at: 0x110, phase: 'exit' }));
});

test("without Node-API's names, the stack tells that two entries ran one function", () => {
  expect(idOf('read', { at: 0x110, facts: {} })).toBe(idOf('readSync', { at: 0x110, facts: {} }));
});

test('with no frame of the addon, only the entry is left to go by', () => {
  expect(idOf('read', { at: 0x110, isInNode: true })).not.toBe(idOf('write', { at: 0x110, isInNode: true }));
});
