import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SHALLOW, fixtureNamed } from '../fixtures/faults.js';
import { SEED, entryOf, findingOf, readOutput } from '../support/cli.js';
import { describeFixtures, fuzzFixture, runOf } from '../support/fixture-runs.js';
import { ROOT, addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';

describeFixtures(SHALLOW);

const hasSymbolizer = ['llvm-symbolizer', 'addr2line'].some((tool) => !spawnSync(tool, ['--version']).error);

describe('triage', () => {
  test('a fault is one finding, with the same id under another seed', async () => {
    const fixture = fixtureNamed('crashes');
    const first = await runOf('crashes');
    const second = await fuzzFixture('crashes', ['--seed', String(SEED + 1)]);
    const [ids, otherIds] = [first, second].map(({ report }) =>
      report.findings.map((finding) => `${finding.function} ${finding.id}`).sort(),
    );
    expect(ids).toHaveLength(fixture.faults.length);
    expect(otherIds).toEqual(ids);
    expect(new Set(first.report.findings.map(({ group }) => group)).size).toBe(ids.length);
  });

  test.skipIf(!hasSymbolizer)('debug information gives the function, file and line', async () => {
    const { frames } = findingOf((await runOf('crashes')).report, 'chunkCount');
    const source = readFileSync(join(ROOT, 'test/fixtures/addons/crashes.c'), 'utf8').split('\n');
    expect(frames[0]).toMatchObject({
      module: 'crashes.node',
      function: 'chunk_count',
      file: expect.stringMatching(/crashes\.c$/),
      line: source.findIndex((line) => line.includes('total / size')) + 1,
    });
  });

  test('a stripped binary gives the module and the same offset', async () => {
    const [debug, stripped] = [await runOf('crashes'), await runOf('crashes_stripped')].map(
      ({ report }) => findingOf(report, 'chunkCount').frames[0],
    );
    expect(stripped).toMatchObject({ module: 'crashes_stripped.node', offset: debug.offset, line: null });
  });

  test('functions that fail in one helper share a group', async () => {
    const { findings } = (await runOf('layers')).report;
    const { group } = findings.find((finding) => finding.function === 'leadingDigits')!;
    const members = findings.filter((finding) => finding.group === group).map((finding) => finding.function);
    expect(members.sort()).toEqual(['leadingDigits', 'leadingSpaces', 'leadingVowels']);
  });

  test('a script is shrunk to its one call, and BINDING_FUZZ_TARGET points it at another build', async () => {
    const run = await runOf('crashes');
    const { repro } = findingOf(run.report, 'chunkCount');
    expect(readOutput(run, repro)).toMatch(/\.chunkCount\(0, 0\)/);
    expect(readOutput(run, repro)).not.toMatch(/\.add\(/);
    const fixed = await runNode([join(run.out, repro)], {
      env: { BINDING_FUZZ_TARGET: addonPath('crashes_fixed') },
    });
    expect(fixed.signal).toBeNull();
  });

  test('a flood of output is cut, and its end is kept', async () => {
    const run = await runOf('noisy');
    const output = `findings/${findingOf(run.report, 'verify').id}/output.txt`;
    expect(readOutput(run, output)).toContain('balance >= 0');
    expect(statSync(join(run.out, output)).size).toBeLessThan(2 ** 20);
    expect(run.stdout + run.stderr).not.toContain('.'.repeat(1000));
  });

  test('the first sweep reaches all of 2,000 exports', async () => {
    const { report } = await runOf('wide');
    expect(report.functions.filter(({ calls }) => calls > 0)).toHaveLength(2000);
  });
});

describe('reports', () => {
  test('report.json records the run and its environment', async () => {
    const { report } = await runOf('crashes');
    const sha256 = createHash('sha256')
      .update(readFileSync(addonPath('crashes')))
      .digest('hex');
    expect(report).toMatchObject({ formatVersion: 1, seed: SEED });
    expect(report.environment).toMatchObject({
      node: expect.stringContaining(process.versions.node),
      arch: process.arch,
      sandbox: true,
      probe: true,
      binaries: [{ sha256 }],
    });
    const { id } = findingOf(report, 'charAt');
    expect(entryOf(report, 'charAt')).toMatchObject({ status: 'failed', surface: 'native', findings: [id] });
    expect(entryOf(report, 'add').findings).toEqual([]);
  });

  test('the summary, report.md and a page of its own name each failed function', async () => {
    const run = await runOf('crashes');
    for (const { function: name, kind } of run.report.findings) {
      expect(run.stdout).toContain(name);
      expect(readOutput(run, 'report.md')).toContain(name);
      expect(readOutput(run, `functions/${name}.md`)).toContain(kind);
    }
    expect(run.stdout + run.stderr).toMatch(new RegExp(`seed ${SEED}\\b`));
    expect(run.stdout + run.stderr).not.toContain('\x1b');
  });
});
