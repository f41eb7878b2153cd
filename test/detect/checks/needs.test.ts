import { expect, test } from 'vitest';
import { missingDetector, withoutIdleGuards } from '../../../src/detect/checks/needs.js';
import { chooseChecks } from '../../../src/detect/checks/registry.js';
import type { Program, Watch } from '../../../src/program/program.js';

const GUARDED: Program = { steps: [], watch: { bytes: 'after', heap: 'after' } };
const runWithout = (without: string[], sanitizer?: 'asan') =>
  chooseChecks(without, { probe: true, glibc: true, sanitizer });

test.each<[string[], 'asan' | undefined, string[]]>([
  [[], undefined, ['bytes', 'heap']],
  [[], 'asan', ['bytes', 'heap']],
  [['guarded-heap'], undefined, ['bytes']],
  [['guarded-arguments', 'guarded-heap'], undefined, []],
])('a run without %j and with %s can replay what it stores', (without, sanitizer, kept) => {
  const run = runWithout(without, sanitizer);
  const program = withoutIdleGuards(GUARDED, run);
  expect(Object.keys(program.watch!)).toEqual(kept);
  expect(missingDetector({ program, kind: 'segfault' }, run)).toBeUndefined();
});

test.each<[Watch, string, string]>([
  [GUARDED.watch!, 'heap-overrun', 'the guarded-heap detector'],
  [{ check: 'leak' }, 'leak', 'the leaks detector'],
  [{ check: 'of-a-later-release' }, 'race', 'the of-a-later-release detector'],
  [{}, 'cuda-trap', 'a GPU'],
])('what a program with %j needs is named', (watch, kind, missing) => {
  expect(
    missingDetector({ program: { steps: [], watch }, kind }, runWithout(['guarded-heap', 'leaks'])),
  ).toBe(missing);
});

test('a program with a Float16Array needs a Node that has one', () => {
  const args = [{ kind: 'bytes', view: 'Float16Array', length: 1, fill: '' }];
  const program = {
    steps: [
      {
        op: 'call',
        id: 0,
        entry: 'f',
        access: 'call',
        holder: { kind: 'export', module: 0, path: [] },
        args,
      },
    ],
  } as Program;
  expect(missingDetector({ program, kind: 'abort' }, runWithout([]))).toBe(
    'Float16Array' in globalThis ? undefined : 'a Node with Float16Array',
  );
});
