import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHECKS, OPTIONAL_CHECKS } from '../../src/checks/registry.js';
import type { Seed } from '../../src/generate/slice.js';
import { call } from '../generate/slices.js';

const FOLDER = new URL('../../src/checks/', import.meta.url);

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
