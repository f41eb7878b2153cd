import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Capabilities } from '../../../src/detect/checks/check.js';
import { CHECKS, chooseChecks, detectorNames, OPTIONAL_CHECKS } from '../../../src/detect/checks/registry.js';
import type { Seed } from '../../../src/mutate/slice.js';
import { call } from '../../mutate/slices.js';

const FOLDER = new URL('../../../src/detect/checks/', import.meta.url);

// A child finds a check's other half by that name.
test('each folder with a check.ts is registered, under its own name', () => {
  const folders = readdirSync(FOLDER).filter((name) => existsSync(new URL(`${name}/check.ts`, FOLDER)));
  expect(CHECKS.map(({ name }) => name).sort()).toEqual(folders.sort());
});

test('no two checks claim one place in the order, or one trial', () => {
  for (const claims of [
    OPTIONAL_CHECKS.map(({ order }) => order),
    CHECKS.flatMap(({ trial }) => trial ?? []),
  ])
    expect([...new Set<unknown>(claims)]).toEqual(claims);
});

test('the programs of a check ask for its own trial', () => {
  const seed: Seed = { steps: [], handles: [], call: call(0, 'read'), accepted: true, weight: 1 };
  const asked = CHECKS.map((check) => check.programsFor?.(seed).map(({ watch }) => watch?.check));
  expect(asked).toEqual(CHECKS.map(({ trial }) => trial && [trial]));
});

const ALL_ON_HOST = ['guarded-arguments', 'guarded-heap', 'uninitialised', 'leaks', 'schedules'];
const NO_GPU = { gpu: false, cupti: false };

test.each<[string, Partial<Capabilities>, string[]]>([
  ['an ordinary addon', {}, ALL_ON_HOST],
  ['no probe', { probe: false }, []],
  ['musl', { glibc: false }, ['guarded-arguments', 'leaks', 'schedules']],
  ['AddressSanitizer', { sanitizer: 'asan' }, ['guarded-arguments', 'schedules', 'asan']],
  ['UndefinedBehaviorSanitizer', { sanitizer: 'ubsan' }, [...ALL_ON_HOST, 'ubsan']],
  ['a CUDA addon without a GPU', { cuda: { use: 'runtime', ...NO_GPU } }, ['guarded-arguments']],
  ['one that only may use CUDA, without a GPU', { cuda: { use: 'dlopen', ...NO_GPU } }, ALL_ON_HOST],
  [
    'a GPU without CUPTI',
    { cuda: { use: 'runtime', gpu: true, cupti: false } },
    ['guarded-arguments', 'cuda'],
  ],
  [
    'a GPU with every tool',
    { cuda: { use: 'driver', gpu: true, cupti: true, tool: 'memcheck' } },
    ['guarded-arguments', 'leaks', 'device-guards', 'cuda', 'memcheck'],
  ],
])('a report lists only the detectors that can run: %s', (_, host, names) => {
  expect(detectorNames(chooseChecks([], { probe: true, glibc: true, ...host }))).toEqual(names);
});
