import { describe, expect, test } from 'vitest';
import { SANITIZED, SILENT } from '../fixtures/faults.js';
import type { SilentFixture } from '../fixtures/faults/silent.js';
import { cli, entryOf, findingOf, fuzzThoroughly } from '../support/cli.js';
import { expectOneFindingEach } from '../support/expect-faults.js';
import { addonPath } from '../support/fixtures.js';

/** Several times what the faults take, so that no seed needs luck. */
const CALLS = 6000;
/** Enough for the dearer detectors to have their share. */
const CLEAN_CALLS = 10_000;

async function findingsOf({ name, calls = CALLS }: SilentFixture) {
  const { report } = await fuzzThoroughly(addonPath(name), calls);
  expect(report.complete).toBe(true);
  return report.findings;
}

async function expectClean(name: string, args: string[] = []) {
  const { status, report } = await fuzzThoroughly(addonPath(name), CLEAN_CALLS, args);
  expect(report.findings).toEqual([]);
  expect(report.totals.accepted).toBeGreaterThan(0);
  expect({ status, complete: report.complete }).toEqual({ status: 0, complete: true });
}

describe.concurrent.each([...SILENT, ...SANITIZED])('$name', (fixture) => {
  const { name, faults, duplicates } = fixture;

  test('each fault is found once and described, and nothing else is found', async () => {
    const findings = await findingsOf(fixture);
    const expected = faults.map(({ entry, kind }) => ({ entry, kinds: [kind] }));
    expectOneFindingEach(findings, expected, duplicates);
    for (const fault of faults) {
      const finding = findings.find((one) => one.function === fault.entry && one.kind === fault.kind)!;
      expect(finding.message).toMatch(fault.message);
      expect(finding.confirmed.hits, fault.entry).toBeGreaterThan(0);
      if (fault.kind === 'leak') expect(finding.observed?.join() ?? '').not.toContain('used in');
      expect((finding.stacks ?? []).map(({ title }) => title).sort(), fault.entry).toEqual(
        fault.stacks ?? [],
      );
    }
  });

  test('the twin gives no finding', () => expectClean(`${name}_fixed`));
});

test('caches, random bytes, open handles and blocks that cross modules give no finding', () =>
  expectClean('blameless'));

test('the overrun of a row is blamed on its writer, and replay shows it again', async () => {
  const { report, out } = await fuzzThoroughly(addonPath('rows'), 600, ['--only', 'rowWeight']);
  const finding = findingOf(report, 'rowWeight');
  expect(finding).toMatchObject({
    access: 'write',
    detector: expect.any(String),
    confirmed: { plainNode: false },
  });
  expect(finding.frames[0].module).toBe('rows.node');
  expect((await cli(['replay', out])).status).toBe(1);
  expect((await cli(['replay', out, '--against', addonPath('rows_fixed')])).status).toBe(0);
});

test.each([
  ['guarded-arguments', 'overruns', 'countPairs'],
  ['guarded-heap', 'rows', 'initial'],
  ['uninitialised', 'half_filled', 'decimate'],
  ['leaks', 'leaky', 'median'],
])('--without %s turns its detector off', async (technique, name, entry) => {
  const { report } = await fuzzThoroughly(addonPath(name), 3000, ['--without', technique, '--only', entry]);
  expect(entryOf(report, entry).accepted).toBeGreaterThan(0);
  expect(report.environment.detectors).not.toContain(technique);
  // A buffer that happens to end at a page still crashes a plain Node.
  expect(report.findings.filter(({ kind }) => kind !== 'segfault')).toEqual([]);
});
