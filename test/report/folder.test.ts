import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { openOutputFolder } from '../../src/report/folder.js';
import { hashOf } from '../../src/report/hash.js';
import { MANIFEST } from '../../src/report/manifest.js';
import { readReport } from '../../src/report/read-report.js';
import { UsageError } from '../../src/support/usage-error.js';
import { evidence, finding, results } from './results.js';

let base: string, out: string;
beforeEach(() => {
  base = fs.mkdtempSync(path.join(os.tmpdir(), 'folder é '));
  out = path.join(base, 'out');
});
afterEach(() => fs.rmSync(base, { recursive: true }));

const at = (file: string) => path.join(out, file);
const read = (file: string) => fs.readFileSync(at(file), 'utf8');
const listing = () => (fs.readdirSync(out, { recursive: true }) as string[]).sort();
const oneFinding = () => results([finding('a1', 'mask')]);
function put(file: string, content = 'mine') {
  fs.mkdirSync(path.dirname(at(file)), { recursive: true });
  fs.writeFileSync(at(file), content);
}

test('writes every file, and reads the report back', () => {
  const note = { id: 'n1', kind: 'slow', function: 'mask', message: 'slow', repro: 'notes/n1/repro.cjs' };
  const all = results([finding('a1', 'mask')], [], [note]);
  openOutputFolder(out).write(all);
  expect(listing().filter((file) => file.includes('.'))).toEqual([
    '.gitignore',
    MANIFEST,
    'findings/a1/finding.json',
    'findings/a1/output.txt',
    'findings/a1/repro.cjs',
    'functions/mask.md',
    'notes/n1/output.txt',
    'notes/n1/repro.cjs',
    'report.json',
    'report.md',
  ]);
  expect(readReport(out)).toEqual(all.report);
});

describe('the files of a final write', () => {
  const FINAL = ['junit.xml', 'report.html', 'report.sarif'];

  test("do not stay beside the next run's report.json", () => {
    openOutputFolder(out).write(oneFinding(), { final: true });
    const next = openOutputFolder(out);
    expect(listing()).toEqual(expect.arrayContaining(FINAL));
    put('report.html');
    next.write(results([]));
    expect(listing()).toEqual(['.gitignore', MANIFEST, 'report.html.edited', 'report.json', 'report.md']);
    next.write(results([]), { final: true });
    next.write(results([]), { final: true });
    expect(listing()).toEqual(expect.arrayContaining(FINAL));
  });

  test.each(FINAL)('%s, if foreign, is refused before the search', (file) => {
    put(file);
    expect(() => openOutputFolder(out)).toThrow(`${at(file)} is in the way`);
  });
});

test('writes again only what changed', () => {
  const folder = openOutputFolder(out);
  const stamps = () =>
    ['findings/a1/repro.cjs', 'functions/mask.md'].map((file) => fs.statSync(at(file)).ino);
  folder.write(oneFinding());
  const before = stamps();
  const later = oneFinding();
  later.report.totals.calls++;
  folder.write(later);
  expect(stamps()).toEqual(before);
  expect(readReport(out).totals).toEqual(later.report.totals);
  folder.write({ ...later, evidence: new Map([['a1', evidence('shrunk')]]) });
  expect(read('findings/a1/repro.cjs') + read('functions/mask.md')).toMatch(/shrunk[^]*shrunk/);
});

test('keeps the earlier report until the first write, then removes only its own files', () => {
  openOutputFolder(out).write(results([finding('a1', 'mask'), finding('b2', 'unmask')]));
  put('findings/a1/mine.txt');
  put('functions/mine.md');
  const folder = openOutputFolder(out);
  expect(readReport(out).findings).toHaveLength(2);
  folder.write(results([]));
  expect(listing()).toEqual([
    '.gitignore',
    MANIFEST,
    'findings',
    'findings/a1',
    'findings/a1/mine.txt',
    'functions',
    'functions/mine.md',
    'report.json',
    'report.md',
  ]);
});

test('an edited file of ours is never lost', () => {
  openOutputFolder(out).write(oneFinding());
  put('findings/a1/repro.cjs');
  openOutputFolder(out).write(results([]));
  expect(read('findings/a1/repro.cjs')).toBe('mine');
  openOutputFolder(out).write(oneFinding());
  expect(read('findings/a1/repro.cjs.edited')).toBe('mine');
  expect(read('findings/a1/repro.cjs')).toContain('mask');
});

test('recovers when the folder is removed during a run', () => {
  const folder = openOutputFolder(out);
  const all = oneFinding();
  folder.write(all);
  const before = listing();
  fs.rmSync(out, { recursive: true });
  folder.write(all);
  expect(listing()).toEqual(before);
});

test.each(['report.json', 'report.md', MANIFEST, 'findings', 'functions/mask.md', 'findings/a1/repro.cjs'])(
  'refuses to replace a foreign %s',
  (file) => {
    put(file);
    expect(() => openOutputFolder(out).write(oneFinding())).toThrow(`${at(file)} is in the way`);
    expect(read(file)).toBe('mine');
  },
);

test.each(['findings', 'findings/a1', 'report.md'])('does not write through a link at %s', (file) => {
  const elsewhere = fs.mkdtempSync(path.join(base, 'elsewhere'));
  fs.mkdirSync(path.dirname(at(file)), { recursive: true });
  fs.symlinkSync(file.includes('.') ? path.join(elsewhere, 'new') : elsewhere, at(file));
  expect(() => openOutputFolder(out).write(oneFinding())).toThrow(UsageError);
  expect(fs.readdirSync(elsewhere)).toEqual([]);
});

test('a tampered manifest removes nothing', () => {
  openOutputFolder(out).write(oneFinding());
  const victims = ['../victim', 'mine.txt', 'findings/../../repro.cjs', 'findings/link/repro.cjs'];
  fs.symlinkSync(base, at('findings/link'));
  for (const file of [...victims, 'functions/mine.md']) put(file);
  const rows = victims.map((file) => `${hashOf('mine')} ${file}\n`);
  fs.appendFileSync(at(MANIFEST), `${rows.join('')}0 functions/mine.md\n`);
  openOutputFolder(out).write(results([]));
  for (const file of [...victims, 'functions/mine.md']) expect(read(file)).toBe('mine');
});

test('names a folder that cannot be written', () => {
  put('file');
  for (const dir of [at('file'), at('file/below')]) {
    expect(() => openOutputFolder(dir)).toThrow(/Cannot write the report to .*--out/);
  }
});

test('a report of a newer format is left as it is', () => {
  const { report, evidence } = oneFinding();
  openOutputFolder(out).write({ report: { ...report, formatVersion: 2 as 1 }, evidence });
  expect(() => openOutputFolder(out)).toThrow(/formatVersion 2.*--out/);
});

describe('readReport', () => {
  const { report } = oneFinding();

  test.each([
    ['{"formatVersion": 1, "fin', /damaged: it is not valid JSON/],
    ['null', /is no report/],
    [JSON.stringify({ formatVersion: 2 }), /formatVersion 2.*Upgrade/],
    [JSON.stringify({ ...report, findings: [{}] }), /damaged: findings\.0\.id/],
    [
      JSON.stringify({ ...report, findings: [{ ...finding('a', 'f'), confirmed: undefined }] }),
      /findings\.0\.confirmed/,
    ],
    [JSON.stringify({ ...report, findings: [finding('../..', 'f')] }), /outside its folder/],
  ])('explains file %#', (content, message) => {
    put('report.json', content);
    expect(() => readReport(out)).toThrow(message);
  });

  test('explains a missing file', () => expect(() => readReport(out)).toThrow(/There is no .*report\.json/));
});
