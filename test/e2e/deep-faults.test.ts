import { describe, expect, test } from 'vitest';
import { DEEP } from '../fixtures/faults.js';
import { entryOf, findingOf, fuzz, list, readOutput } from '../support/cli.js';
import { describeFixtures, runOf } from '../support/fixture-runs.js';
import { addonPath } from '../support/fixtures.js';

describeFixtures(DEEP);

describe('signatures from a stripped binary', () => {
  test('the report shows nested keys and each argument', async () => {
    const { report } = await runOf('signatures');
    expect(entryOf(report, 'paginate').signature).toMatch(/layout\??: \{ rowCount\??: uint32/);
    expect(entryOf(report, 'schedule').signature).toMatch(/string.*boolean.*bigint.*uint32/);
  });

  test('list shows them too', async () => {
    const { entries } = await list(addonPath('image_fixed'));
    const { signature } = entries.find(({ name }) => name === 'brightness')!;
    for (const key of ['width', 'height', 'stride', 'data']) expect(signature).toContain(key);
  });
});

describe('explanations', () => {
  test.each([
    ['signatures', 'magicByte', /napi_get_arraybuffer_info/],
    ['unmade', 'Font#lineHeight', /napi_unwrap|fails on the object that `Font` makes/],
    ['cursor', 'area', /pending/],
    ['pointers', 'lead', /empty or detached buffer/],
    ['pointers', 'control', /used as an address/],
    ['unset', 'Scanner#reset', /before anything has set it/],
  ])('in %s, %s is explained by %s', async (fixture, entry, cause) => {
    const run = await runOf(fixture);
    // Where the manifest states a duplicate, the entry has two findings.
    const findings = run.report.findings.filter((finding) => finding.function === entry);
    expect(findings.map(({ explanation }) => explanation)).toContainEqual({
      cause: expect.stringMatching(cause),
      mend: expect.stringMatching(/\w/),
      evidence: expect.stringMatching(/\w/),
    });
    expect(readOutput(run, 'report.md')).toMatch(cause);
  });
});

test('a sequence is shrunk to the calls that matter, in order', async () => {
  const run = await runOf('handles');
  const script = readOutput(run, findingOf(run.report, 'readStream').repro);
  expect(script.match(/(?<=\.)(\w+Stream|create(Codec|Timer)|codecInitial)(?=\()/g)).toEqual([
    'openStream',
    'closeStream',
    'readStream',
  ]);
});

test('a bad pointer that strikes at several instructions is one finding, under every seed', async () => {
  const idsUnder = async (seed: string) => {
    const { report } = await fuzz(addonPath('pointers'), 3000, ['--skip', 'Mixer*', '--seed', seed]);
    expect(report.findings.map((finding) => finding.function).sort()).toEqual(['control', 'lead']);
    return report.findings.map(({ id }) => id).sort();
  };
  expect(await idsUnder('2')).toEqual(await idsUnder('3'));
});

test('a pointer that was never set is one finding, be it null or wild', async () => {
  const { report } = await runOf('unset');
  expect(report.findings).toMatchObject([{ message: 'write through a pointer that was never set' }]);
});
