import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openOutputFolder } from '../../src/report/folder.js';
import { scratch } from '../support/scratch.js';
import { results } from './results.js';

function written(file: string, out = scratch()): string {
  const lines = new Map([[file, new Map<number, boolean>().set(10, false).set(9, true)]]);
  openOutputFolder(out).write({ ...results([]), lines }, { final: true });
  return readFileSync(join(out, 'coverage.lcov'), 'utf8');
}

test('a record lists its lines in order', () => {
  expect(written('/src/a.c')).toBe('TN:\nSF:/src/a.c\nDA:9,1\nDA:10,0\nLF:2\nLH:1\nend_of_record\n');
});

test("a file's name cannot add a line", () => {
  expect(written('a.c\nDA:1,1').match(/^DA:/gm)).toHaveLength(2);
});

test("another tool's file of that name is kept, and does not end the run", () => {
  expect(written('a.c', scratch({ 'coverage.lcov': 'theirs' }))).toBe('theirs');
});
