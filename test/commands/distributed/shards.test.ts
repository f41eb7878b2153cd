import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Finding, Report } from '../../../src/report/report.js';
import { readReport } from '../../../src/report/read-report.js';
import { merge } from '../../../src/commands/distributed/shards/merge.js';
import { OTHER_SHARD, partition } from '../../../src/search/partition.js';
import { writeRun } from '../../triage/baseline/folders.js';
import { entry, finding, results } from '../../report/results.js';
import { tempTree } from '../../support/temp-tree.js';

describe('the partition', () => {
  const numbered = (length: number) => Array.from({ length }, (_, at) => `parameter${at}`);
  const split = (names: string[], listed: string[], count: number) =>
    Array.from({ length: count }, (_, at) => names.filter(partition(listed, { index: at + 1, count })));

  test('gives each listed name to one shard, evenly, whatever their order', () => {
    const property = fc.property(
      fc.uniqueArray(fc.string(), { maxLength: 30 }),
      fc.integer({ min: 1, max: 9 }),
      (names, count) => {
        const parts = split(names, names, count);
        expect(parts.flat().sort()).toEqual(names.toSorted());
        for (const part of parts) expect(Math.abs(part.length - names.length / count)).toBeLessThan(1);
        expect(split(names, [...names.toReversed(), ...names], count)).toEqual(parts);
      },
    );
    fc.assert(property, { seed: 1 });
  });

  test('shares out names that are found later', () => {
    const parts = split(numbered(2000), ['open'], 4);
    expect(parts.flat().sort()).toEqual(numbered(2000).sort());
    for (const part of parts) expect(part.length).toBeGreaterThan(400);
  });

  test('moves few entries when one is added, since each shard has its own corpus', () => {
    const names = numbered(200);
    const [before, after] = [names, [...names, 'added']].map((listed) => split(names, listed, 4));
    expect(
      before.flatMap((part, at) => part.filter((name) => !after[at].includes(name))).length,
    ).toBeLessThan(10);
  });
});

const NAMES = ['open', 'close', 'read', 'write', 'seek', 'flush'];
const [FIRST, SECOND] = [1, 2].map((index) => NAMES.find(partition(NAMES, { index, count: 2 }))!);
const { environment } = results([]).report;

function shard(index: number, findings: Finding[] = [], rest: Partial<Report> = {}): string {
  const functions = NAMES.map((name) => {
    const ids = findings.filter((found) => found.function === name).map(({ id }) => id);
    return partition(NAMES, { index, count: 2 })(name)
      ? entry(name, ids.length > 0 ? 'failed' : 'passed', { findings: ids })
      : entry(name, 'skipped', { reason: OTHER_SHARD, calls: 1, accepted: 1, findings: ids });
  });
  return writeRun(tempTree(), findings, { shard: { index, count: 2, plan: 'a' }, functions, ...rest });
}

describe('merge', () => {
  test('joins findings, evidence, counts, notes and the baseline', () => {
    const note = { id: 'n', kind: 'slow', function: FIRST, message: 'slow', repro: 'notes/n/repro.cjs' };
    const baseline = (state: 'mended' | 'still-there') => ({
      file: 'b.json',
      entries: [{ function: 'f', kind: 'hang', reason: null, state, key: 'k', findings: [] }],
    });
    const one = shard(1, [finding('both', FIRST)], { seed: 1, notes: [note], baseline: baseline('mended') });
    const two = shard(2, [finding('both', FIRST), finding('own', SECOND, { reach: 'public' })], {
      seed: 2,
      notes: [note],
      baseline: baseline('still-there'),
    });
    const { out, failed, gaps } = merge([two, one], tempTree());
    const report = readReport(out);
    expect({ failed, gaps, shard: report.shard }).toEqual({ failed: true, gaps: [], shard: undefined });
    expect(report).toMatchObject({
      complete: true,
      totals: { calls: 10_200_000, searchSeconds: 30 },
      findings: [{ id: 'own' }, { id: 'both' }],
      notes: [{ message: expect.stringContaining('1, 2') }, note],
      baseline: baseline('still-there'),
    });
    expect(
      report.functions.map(({ name, status, calls, findings }) => [name, status, calls, findings.length]),
    ).toEqual(
      NAMES.map((name) =>
        [FIRST, SECOND].includes(name) ? [name, 'failed', 10, 1] : [name, 'passed', 10, 0],
      ),
    );
    const read = (dir: string, file: string) => fs.readFileSync(join(dir, file), 'utf8');
    for (const file of ['findings/own/repro.cjs', 'findings/own/output.txt', note.repro])
      expect(read(out, file)).toBe(read(two, file));
    expect(JSON.parse(read(out, 'findings/own/finding.json'))).toEqual(
      JSON.parse(read(two, 'findings/own/finding.json')),
    );
  });

  test('a fault that only a helper call met fails its entry', () => {
    const { report } = merge([shard(1, [finding('a', SECOND)]), shard(2)], tempTree());
    expect(report.functions.find(({ name }) => name === SECOND)).toMatchObject({
      status: 'failed',
      findings: ['a'],
    });
  });

  test('does not fail for what one shard found accepted, or what failOn leaves out', () => {
    const one = shard(1, [finding('race', FIRST)]);
    expect(merge([one, shard(2, [finding('race', FIRST, { state: 'accepted' })])], tempTree()).failed).toBe(
      false,
    );
    expect(merge([one, shard(2)], tempTree(), { failOn: 'hang' }).failed).toBe(false);
  });

  test('names a missing or unfinished shard, and reports the rest', () => {
    const { report, gaps } = merge([shard(1, [finding('a', FIRST)], { complete: false })], tempTree());
    expect(gaps).toEqual(['shard 2/2 is missing.', expect.stringMatching(/shard 1\/2 .* did not finish/)]);
    expect(report).toMatchObject({ complete: false, findings: [{ id: 'a' }] });
    expect(report.functions.find(({ name }) => name === SECOND)).toMatchObject({
      status: 'untested',
      reason: 'its shard is missing',
    });
  });

  const binaries = (...list: [string, string][]) => ({
    environment: { ...environment, binaries: list.map(([path, sha256]) => ({ path, sha256 })) },
  });

  test('takes the same binary at another path, and one that a single shard loaded', () => {
    const two = shard(2, [], binaries(['/elsewhere/a.node', 'ab'], ['/elsewhere/late.node', 'cd']));
    expect(merge([shard(1), two], tempTree()).report.environment.binaries).toHaveLength(2);
  });

  test.each<[Partial<Report>, RegExp]>([
    [{ shard: { index: 1, count: 2, plan: 'a' } }, /shard 1\/2 is given twice/],
    [{ shard: { index: 2, count: 3, plan: 'a' } }, /shard 2\/3 .* one of 3 shards, not one of 2/],
    [{ shard: { index: 3, count: 2, plan: 'a' } }, /damaged: shard/],
    [{ shard: { index: 2, count: 2, plan: 'b' } }, /shard 2\/2 .* other entries/],
    [{ shard: undefined }, /a whole run/],
    [binaries(['/x/a.node', 'ff']), /shard 2\/2 .* a\.node has the hash ff, not ab/],
    [binaries(['/x/b.node', 'ff']), /shard 2\/2 .* b\.node has the hash ff, not ab/],
    [{ environment: { ...environment, bindingFuzz: '9.0.0' } }, /shard 2\/2 .* binding-fuzz 9\.0\.0/],
  ])('refuses %#, and writes nothing', (rest, message) => {
    const out = tempTree();
    expect(() => merge([shard(1), shard(2, [], rest)], out)).toThrow(message);
    expect(fs.readdirSync(out)).toEqual([]);
  });

  test('does not write over a shard', () => {
    const one = shard(1);
    expect(() => merge([one, shard(2)], one)).toThrow('one of the folders to merge');
  });
});
