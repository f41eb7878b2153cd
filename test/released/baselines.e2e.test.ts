// Stored baselines go on accepting the same faults.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Finding, Report } from '../../src/index.js';
import type { Run } from '../support/cli.js';
import { FINDING_RECORD, REPORT } from './interface/fields.js';
import { PORTABLE_IDS } from './interface/identities.js';
import { fieldsOf } from './support/fields-of.js';
import { hasStoredBinary, openProject, runProject } from './support/project.js';
import { PROJECTS_WITH_FINDINGS, STORED, readJson, storedReport } from './support/stored.js';

const FLAGS: Record<string, string[]> = {
  hang: ['--timeout', '100ms'],
  // Its baseline does not hold the leak of this entry.
  leaky: ['--skip', 'readZeros'],
};

/** Release 0.1 gave these the usual advice for their kind. Replayed with no search, no trial can show their cause. */
const UNEXPLAINED: Record<string, string[]> = {
  handles: ['codecInitial'],
  overruns: ['blankLine', 'countPairs'],
};

/** A run replays its baseline first, so the shortest search will do. */
const runOn = (name: string, build: 'faulty' | 'fixed') =>
  runProject(openProject(name, build), 1, FLAGS[name]);

const storedItems = (name: string): { id: string; function: string; kind: string }[] =>
  readJson(STORED, 'projects', name, 'binding-fuzz.baseline.json').accepted;

const expectStates = (name: string, { baseline }: Report, state: string) =>
  expect(baseline?.entries).toMatchObject(
    storedItems(name).map((item) => ({ function: item.function, kind: item.kind, state, reason: 'known' })),
  );

/** Each stored finding, with the one that its item of the baseline accepted today. */
function pairsOf(name: string, { baseline, findings }: Report): [Finding, Finding][] {
  return storedItems(name).map((item, at) => {
    const accepted = findings.filter(({ id }) => baseline!.entries[at].findings.includes(id));
    const stored = storedReport(name).findings.find(({ id }) => id === item.id)!;
    expect(accepted, item.function).not.toEqual([]);
    return [stored, accepted.find(({ id }) => id === item.id) ?? accepted[0]];
  });
}

describe.each(PROJECTS_WITH_FINDINGS)('the baseline of %s', (name) => {
  let started: Promise<Run> | undefined;
  const faultyRun = () => (started ??= runOn(name, 'faulty'));

  test('accepts its faults', async () => {
    const { status, report } = await faultyRun();
    expectStates(name, report, 'still-there');
    expect(report.findings.filter(({ state }) => state !== 'accepted')).toEqual([]);
    // Nothing can be called in an addon that does not load.
    expect(status).toBe(name === 'load_crash' ? 2 : 0);
  });

  test('its faults are reported with the same fields', async () => {
    const { report, out } = await faultyRun();
    REPORT.parse(report);
    for (const [stored, today] of pairsOf(name, report)) {
      const { function: entry, surface, nativeFunction, kind, phase, reach } = stored;
      expect(today).toMatchObject({ function: entry, surface, nativeFunction, kind, phase, reach });
      expect([today.acceptedBecause, today.detector]).toEqual(['known', stored.detector]);
      const explanation = UNEXPLAINED[name]?.includes(entry) ? null : stored.explanation;
      expect(fieldsOf(today), entry).toEqual(expect.arrayContaining(fieldsOf({ ...stored, explanation })));
      FINDING_RECORD.parse(readJson(out, 'findings', today.id, 'finding.json'));
    }
  });

  test('its faults keep their ids and sites', async () => {
    const { report, out } = await faultyRun();
    const isPinned = (portable: Record<string, string[]>, { id }: Finding) =>
      hasStoredBinary(name) || portable[name]?.includes(id);
    for (const [stored, today] of pairsOf(name, report)) {
      if (!isPinned(PORTABLE_IDS, stored)) continue;
      const { id, site } = readJson(STORED, 'projects', name, 'report/findings', stored.id, 'finding.json');
      expect.soft(readJson(out, 'findings', today.id, 'finding.json')).toMatchObject({ id, site });
    }
  });

  test('accepts nothing once they are fixed', async () => {
    const { status, report } = await runOn(name, 'fixed');
    expectStates(name, report, 'mended');
    expect([status, report.findings]).toEqual([0, []]);
  });
});

test('an accepted crash at load stays accepted when a rebuild has moved it', async () => {
  const project = openProject('load_crash');
  const file = join(project.cwd, 'binding-fuzz.baseline.json');
  const baseline = readJson(file);
  // Both are hashes of the crash's offset.
  Object.assign(baseline.accepted[0], { id: 'elsewhere', group: 'elsewhere' });
  writeFileSync(file, JSON.stringify(baseline));
  const { report } = await runProject(project, 1);
  expect(report.findings).toMatchObject([{ phase: 'load', state: 'accepted' }]);
});

test('a group that no program stands for accepts nothing', async () => {
  const name = 'layers';
  const project = openProject(name);
  const baseline = readJson(project.cwd, 'binding-fuzz.baseline.json');
  const replay = { ...baseline.accepted[0].replay, program: { steps: [] } };
  const byGroup = storedReport(name).findings.map(({ group }) => ({
    ...{ function: '', kind: '', id: '', by: 'cause', group, reason: group, replay },
  }));
  const accepted = [...baseline.accepted.map((item: object) => ({ ...item, reason: null })), ...byGroup];
  writeFileSync(join(project.cwd, 'binding-fuzz.baseline.json'), JSON.stringify({ ...baseline, accepted }));
  const { findings } = (await runProject(project, 1)).report;
  expect(findings.map(({ state, acceptedBecause }) => acceptedBecause ?? state)).toEqual(
    storedItems(name).map(() => 'accepted'),
  );
});
