// The files and fields that programs read. Those of each kind of finding are in baselines.e2e.test.ts.
import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { merge } from '../../src/index.js';
import { type Run, entryOf, fuzzThoroughly, list, readOutput } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';
import { FINDING_RECORD, LISTING, REPORT } from './interface/fields.js';
import { fieldsOf } from './support/fields-of.js';
import { openProject, runProject } from './support/project.js';
import { STORED, readJson } from './support/stored.js';

describe('a run with findings', () => {
  let run: Run;
  beforeAll(async () => {
    const baseline = `${STORED}/binding-fuzz.baseline.json`;
    run = await fuzzThoroughly(addonPath('codec'), 100, [
      '--jobs',
      '1',
      '--shard',
      '1/1',
      '--baseline',
      baseline,
    ]);
  });

  test('writes each released file', () => {
    const ofFindings = run.report.findings.flatMap(({ id }) =>
      ['repro.cjs', 'output.txt', 'finding.json'].map((file) => `findings/${id}/${file}`),
    );
    expect(readdirSync(run.out, { recursive: true })).toEqual(
      expect.arrayContaining([
        ...['report.json', 'report.md', 'report.html', 'junit.xml', 'report.sarif'],
        ...['log.ndjson', 'binding-fuzz.manifest', 'functions/blockCount.md', 'functions/levelWindow.md'],
        ...ofFindings,
      ]),
    );
  });

  test('writes each field of the stored report, and the same keys for the items of the baseline', () => {
    const stored = readJson(STORED, 'report/report.json');
    expect(fieldsOf(REPORT.parse(run.report))).toEqual(expect.arrayContaining(fieldsOf(stored)));
    expect(run.report.environment.detectors).toEqual(expect.arrayContaining(stored.environment.detectors));
    expect(run.report.shard).toMatchObject(stored.shard);
    expect(run.report.baseline?.entries).toMatchObject(
      stored.baseline.entries.map(({ key }: { key: string }) => ({ key })),
    );
  });

  test('keeps the default limits', () => {
    const record = readJson(run.out, 'findings', run.report.findings[0].id, 'finding.json');
    expect(FINDING_RECORD.parse(record).timeoutMs).toBe(2000);
    expect(run.report.environment).toMatchObject({ sandbox: true, probe: true });
  });

  test('names its cases in junit.xml as it did', () => {
    expect(readOutput(run, 'junit.xml')).toContain('name="blockCount (native)"');
  });

  test('writes scripts whose addon BINDING_FUZZ_TARGET overrides', async () => {
    const script = `${run.out}/${run.report.findings[0].repro}`;
    const cwd = scratch({ 'other.cjs': 'process.exit(7);' });
    expect((await runNode([script], { cwd, env: { BINDING_FUZZ_TARGET: 'other.cjs' } })).status).toBe(7);
  });
});

test('code scanning keeps the fingerprints of its alerts', async () => {
  const alertsOf = (out: string) =>
    readJson(out, 'report.sarif').runs[0].results.map(
      ({ ruleId, partialFingerprints }: Record<string, unknown>) => ({ ruleId, partialFingerprints }),
    );
  const { out } = await merge([`${STORED}/shards/shard-1`, `${STORED}/shards/shard-2`], scratch());
  expect(alertsOf(out)).toMatchObject(alertsOf(`${STORED}/shards/merged`));
});

test('an entry that refuses every call has its refusal and a hint', async () => {
  const { status, report } = await fuzzThoroughly(addonPath('refuses'), 50, ['--jobs', '1']);
  expect(status).toBe(0);
  expect(entryOf(REPORT.parse(report), 'readSensor')).toMatchObject({
    status: 'unexercised',
    reason: expect.any(String),
    refusal: expect.any(String),
    configHint: expect.any(String),
  });
});

test('a declared entry has its place', async () => {
  const { report } = await runProject(openProject('unwired', 'fixed'), 1);
  expect(entryOf(REPORT.parse(report), 'add').declaredAt).toMatchObject({
    file: expect.stringMatching(/unwired\.d\.ts$/),
  });
});

test('list --json keeps its fields, and its words for what is skipped', async () => {
  const flags = ['--only', '{add,by*,Old*}', '--skip', 'byConfig'];
  const { target, binaries, entries } = LISTING.parse(await list(addonPath('deprecated'), flags));
  expect([target, binaries]).toEqual([
    { name: 'deprecated', version: null, path: addonPath('deprecated') },
    [addonPath('deprecated')],
  ]);
  expect(Object.fromEntries(entries.map((entry) => [entry.name, entry]))).toMatchObject({
    add: { kind: 'function', surface: 'native', signature: expect.any(String), skipped: null },
    find: { skipped: '--only' },
    byConfig: { skipped: '--skip' },
    byTypes: { skipped: 'deprecated', deprecated: { message: 'Use add.', place: 'deprecated.d.ts:7' } },
    OldReader: { kind: 'class' },
    'OldReader.open': { kind: 'function' },
    'OldReader#read': { kind: 'method' },
    'legacy.reset': { kind: 'function' },
  });
});
