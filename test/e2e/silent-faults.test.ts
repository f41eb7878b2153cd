import { describe, expect, test } from 'vitest';
import type { Finding, Report } from '../../src/report/report.js';
import { SANITIZED, SILENT } from '../fixtures/faults.js';
import type { SilentFault } from '../fixtures/faults/silent.js';
import { blames, cli, entryOf, findingOf, fuzz, fuzzUntil } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';

/** Enough for the dearer detectors to have their share. */
const CLEAN_CALLS = 10_000;

const shows = (finding: Finding, { entry, kind }: SilentFault) =>
  finding.function === entry && finding.kind === kind;
const missed = (faults: SilentFault[], { findings }: Report) =>
  faults.filter((fault) => !findings.some((finding) => shows(finding, fault)));

async function expectClean(name: string, args: string[] = []) {
  const { status, report } = await fuzz(addonPath(name), CLEAN_CALLS, args);
  expect(report.findings).toEqual([]);
  expect(report.totals.accepted).toBeGreaterThan(0);
  expect({ status, complete: report.complete }).toEqual({ status: 0, complete: true });
}

describe.concurrent.each([...SILENT, ...SANITIZED])('$name', ({ name, faults }) => {
  test('each fault is found and described, and no other entry is blamed', async () => {
    const { report } = await fuzzUntil(addonPath(name), (soFar) => missed(faults, soFar).length === 0);
    expect(missed(faults, report)).toEqual([]);
    expect(faults.map(({ entry }) => entry)).toEqual(
      expect.arrayContaining(report.findings.map((finding) => finding.function)),
    );
    for (const fault of faults) {
      const finding = report.findings.find((candidate) => shows(candidate, fault))!;
      expect(finding.message).toMatch(fault.message);
      expect(finding.confirmed.hits, fault.entry).toBeGreaterThan(0);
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
  const { report, out } = await fuzzUntil(addonPath('rows'), blames('rowWeight'), ['--only', 'rowWeight']);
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
  const { report } = await fuzz(addonPath(name), 3000, ['--without', technique, '--only', entry]);
  expect(entryOf(report, entry).accepted).toBeGreaterThan(0);
  expect(report.environment.detectors).not.toContain(technique);
  // A buffer that happens to end at a page still crashes a plain Node.
  expect(report.findings.filter(({ kind }) => kind !== 'segfault')).toEqual([]);
});
