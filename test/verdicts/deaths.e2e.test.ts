import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readReport } from '../../src/report/read-report.js';
import { blamed, cli, findingOf, fuzz, fuzzThoroughly, readOutput, type Run } from '../support/cli.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';
import { build } from './build.js';

const SEAL = `module.exports = (record) => record.reduce((seal, byte) => (seal * 33 + byte) % 100000007, 17);`;
/** Too long for a recording, which repeats its start. */
const LARGE = 'const record = Buffer.alloc(50000, 1); record[49999] = 0;';
const SMALL = 'const record = Buffer.alloc(50);';
const CALL = 'sealed.average(record, seal(record));';
const IMPORTS = "const sealed = require('..'), seal = require('../lib/seal');";

let faulty: string, mended: string;
beforeAll(async () => {
  [faulty, mended] = await Promise.all([build('sealed'), build('sealed', 'FIXED')]);
});

const project = (files: Record<string, string | Buffer>, binary = faulty) =>
  scratch({
    'package.json': '{ "name": "sealed", "version": "1.0.0", "main": "sealed.node" }',
    'sealed.node': readFileSync(binary),
    'lib/seal.js': SEAL,
    ...files,
  });

const run = (cwd: string, ...args: string[]) => fuzz('.', 200, args, { cwd });
const notesOf = ({ report }: Run) => report.notes.map(({ kind, message }) => `${kind}: ${message}`);

describe('a script of --examples', () => {
  test('that its recording does not repeat is a finding, which can be replayed, accepted and fixed', async () => {
    const files = { 'bugs/7.js': `${IMPORTS} sealed.add(1, 2); ${LARGE} ${CALL}` };
    const cwd = project(files);
    const first = await fuzzThoroughly('.', 200, ['--examples', 'bugs'], { cwd });
    const finding = findingOf(first.report, 'average');
    expect([first.status, finding.kind, finding.confirmed.plainNode]).toEqual([1, 'arithmetic', true]);
    expect((await runNode([join(first.out, finding.repro)], { cwd: scratch() })).signal).toBe('SIGFPE');
    expect((await cli(['replay', first.out])).status).toBe(1);
    expect((await cli(['replay', first.out, '--against', project({}, mended)])).status).toBe(0);
    expect((await cli(['accept', first.out], { cwd })).status).toBe(0);

    // Another checkout, which lacks the script.
    const baseline = readFileSync(join(cwd, 'binding-fuzz.baseline.json'), 'utf8');
    expect(baseline).not.toContain(cwd);
    const other = project({ 'binding-fuzz.baseline.json': baseline });
    const accepted = await run(other);
    expect([accepted.status, findingOf(accepted.report, 'average').state]).toEqual([0, 'accepted']);
    expect((await run(other, '--skip', 'average')).report.findings).toEqual([]);

    copyFileSync(mended, join(other, 'sealed.node'));
    rmSync(join(other, 'lib'), { recursive: true });
    const unrun = await run(other);
    expect(unrun.report.baseline?.entries.filter(({ state }) => state === 'mended')).toEqual([]);
    expect(notesOf(unrun)).toEqual([
      expect.stringMatching(/bugs\/7\.js cannot run here: Cannot find module/),
    ]);
    expect(await cli(['replay', first.out, '--against', other])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Cannot find module '../lib/seal'"),
    });
  });

  const SCRIPTS = {
    'reads a file and is an ES module': {
      'bugs/a.mjs': `import { readFile } from 'node:fs/promises'; import { createRequire } from 'node:module';
        import sealed from 'sealed';
        const require = createRequire(import.meta.url), seal = require('../lib/seal');
        const record = await readFile('record.bin'); ${CALL}`,
      'bugs/record.bin': Buffer.alloc(50000, 1).fill(0, 49999),
    },
    'calls from a worker, late': {
      'bugs/a.js': `const { Worker, isMainThread } = require('node:worker_threads');
        if (isMainThread) setTimeout(() => new Worker(__filename), 800); else { ${IMPORTS} ${SMALL} ${CALL} }`,
    },
  };

  test.each(Object.entries(SCRIPTS))('that %s is a finding, whatever --only says', async (_, files) => {
    const { status, report } = await run(project(files), '--examples', 'bugs', '--only', 'add');
    expect([status, blamed(report)]).toEqual([1, ['average']]);
  });

  test('that calls from a timer is shrunk, also under --corpus-only', async () => {
    const cwd = project({ 'bugs/a.js': `${IMPORTS} ${SMALL} setTimeout(() => { ${CALL} }, 300);` });
    const found = await run(cwd, '--examples', 'bugs', '--corpus-only');
    expect(found.status).toBe(1);
    expect(readOutput(found, findingOf(found.report, 'average').repro)).not.toContain('setTimeout');
  });

  test('is run however short the time is', async () => {
    const slow = 'for (const end = Date.now() + 150; Date.now() < end; );';
    const cwd = project({ 'bugs/1.js': slow, 'bugs/2.js': `${IMPORTS} ${LARGE} ${CALL}` });
    expect((await cli(['.', '--examples', 'bugs', '--time', '100ms', '--jobs', '1'], { cwd })).status).toBe(
      1,
    );
  });

  test('that throws, exits or aborts by itself is no finding on the twin', async () => {
    const files = {
      'bugs/1.js': `${IMPORTS} ${LARGE} ${CALL}`,
      'bugs/2.js': `${IMPORTS} sealed.add(1, 2); process.exit(3);`,
      'bugs/3.js': `${IMPORTS} sealed.add(1, 2); process.abort();`,
    };
    const { status, report } = await run(project(files, mended), '--examples', 'bugs');
    expect([status, report.findings, report.notes.map(({ kind }) => kind)]).toEqual([0, [], ['node-abort']]);
  });

  test('that calls a skipped entry is not run as it is, and the report says so', async () => {
    const cwd = project({ 'bugs/a.js': `${IMPORTS} ${LARGE} ${CALL}` });
    const skipped = await run(cwd, '--examples', 'bugs', '--skip', 'average');
    expect([skipped.status, ...notesOf(skipped)]).toEqual([
      0,
      expect.stringMatching(/bugs\/a\.js .* calls average/),
    ]);
  });
});

test("a package's own test that kills Node is told on each night", async () => {
  const cwd = project({ 'test/big.js': `${IMPORTS} ${LARGE} setTimeout(() => { ${CALL} }, 100);` });
  for (let night = 0; night < 2; night++)
    expect(notesOf(await run(cwd, '--corpus', 'corpus'))).toEqual([
      expect.stringMatching(/^script: test\/big\.js killed Node .*arithmetic.*--examples/),
    ]);
});

describe('a fault that needs the state of another entry', () => {
  const CALLS = 8000;

  async function merged(binary: string) {
    const shards = await Promise.all([1, 2].map((index) => fuzz(binary, CALLS, ['--shard', `${index}/2`])));
    const out = scratch();
    const { status } = await cli(['merge', ...shards.map((shard) => shard.out), '--out', out]);
    return [status, readReport(out).findings.map((finding) => finding.function)];
  }

  test('is found by shards, and not in the twin', async () => {
    expect(await merged(await build('units'))).toEqual([1, ['pageWidth']]);
    expect(await merged(await build('units', 'FIXED'))).toEqual([0, []]);
  });

  test('is found under --only, unless that entry is skipped', async () => {
    const binary = await build('units');
    expect(blamed((await fuzzThoroughly(binary, CALLS, ['--only', 'pageWidth'])).report)).toEqual([
      'pageWidth',
    ]);
    expect((await fuzz(binary, CALLS, ['--only', 'pageWidth', '--skip', 'useUnit'])).status).toBe(0);
  });
});

test('an option that has no effect is named', async () => {
  const args = ['--gpu', '0', '--surface', 'public', '--fail-on', 'leak', '--fail-on', 'segfault'];
  expect(notesOf(await fuzz(mended, 50, args)).sort()).toEqual([
    'config: --fail-on leak had no effect, since no check that finds that kind is on.',
    'config: --gpu had no effect, since the target does not use CUDA.',
    'config: --surface public had no effect, since the target has no JavaScript API.',
  ]);
});

test('a fault behind an id that differs in each process is confirmed, with the call that gives the id', async () => {
  const found = await fuzzThoroughly(await build('tickets'), 3000);
  expect([blamed(found.report), found.report.notes]).toEqual([['price'], []]);
  expect((await runNode([join(found.out, found.report.findings[0].repro)])).signal).toBe('SIGFPE');
  const twin = await fuzz(await build('tickets', 'FIXED'), 3000);
  expect([twin.status, twin.report.notes]).toEqual([0, []]);
});
