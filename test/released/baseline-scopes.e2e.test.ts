// How far a stored item reaches. In `layers`, three entries fail in one helper and `frameCount` has its own faults.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject, runProject } from './support/project.js';
import { readJson } from './support/stored.js';

/** These arguments fail each entry, so that no draw of the search matters. */
const CONFIG = { entries: { '*': { samples: [[]] } }, skip: 'add' };

/** By entry, the reason for which its assertion is accepted, or `new`. */
async function judgedBy(file: string, keep: (item: { function: string }) => boolean = () => true) {
  const project = openProject('layers');
  const baseline = readJson(project.cwd, file);
  writeFileSync(
    join(project.cwd, file),
    JSON.stringify({ ...baseline, accepted: baseline.accepted.filter(keep) }),
  );
  writeFileSync(join(project.cwd, 'binding-fuzz.config.json'), JSON.stringify(CONFIG));
  const { status, report } = await runProject(project, 20, ['--baseline', file]);
  expect(status).toBe(1);
  const assertions = report.findings.filter(({ kind }) => kind === 'assertion');
  return Object.fromEntries(assertions.map((one) => [one.function, one.acceptedBecause ?? one.state]));
}

const isOfDigits = (item: { function: string }) => item.function === 'leadingDigits';

test('an item by finding accepts its own fault only', async () => {
  expect(await judgedBy('binding-fuzz.baseline.json', isOfDigits)).toEqual({
    leadingDigits: 'known',
    leadingSpaces: 'new',
    leadingVowels: 'new',
    frameCount: 'new',
  });
});

test('an item by cause accepts the other entries of that cause', async () => {
  expect(await judgedBy('by-cause.json', isOfDigits)).toEqual({
    leadingDigits: 'one helper',
    leadingSpaces: 'one helper',
    leadingVowels: 'one helper',
    frameCount: 'new',
  });
});

test('a pattern accepts the entries that it matches', async () => {
  expect(await judgedBy('patterns.json')).toEqual({
    leadingDigits: 'trusted input',
    leadingSpaces: 'trusted input',
    leadingVowels: 'new',
    frameCount: 'new',
  });
});
