import { expect, test } from 'vitest';
import { missingDetector, withoutIdleGuards } from '../../src/checks/needs.js';
import type { Session } from '../../src/executor/session.js';
import type { Program } from '../../src/program/program.js';

const GUARDED: Program = { steps: [], watch: { bytes: 'after', heap: 'after' } };
const runWith = (techniques: string[], sanitizer?: string) =>
  ({ executorConfig: { techniques }, sanitizer }) as Session;

test.each([
  [['guarded-arguments', 'guarded-heap'], undefined, ['bytes', 'heap']],
  [['guarded-arguments'], 'asan', ['bytes', 'heap']],
  [['guarded-arguments', 'leaks'], undefined, ['bytes']],
  [[], undefined, []],
])('a run with %j and %s can replay what it stores', (techniques, sanitizer, kept) => {
  const run = runWith(techniques, sanitizer);
  const program = withoutIdleGuards(GUARDED, run);
  expect(Object.keys(program.watch!)).toEqual(kept);
  expect(missingDetector({ program, kind: 'segfault' }, run)).toBeUndefined();
});

test('a guard that the program needs is named', () => {
  expect(missingDetector({ program: GUARDED, kind: 'heap-overrun' }, runWith(['guarded-arguments']))).toBe(
    'the guarded-heap detector',
  );
});
