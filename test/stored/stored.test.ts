// format-1/ holds files as users store them. They never change: a later format gets a folder beside it.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { programSchema } from '../../src/program/schema.js';
import { printExcerpt } from '../../src/program/script.js';

const STORED = join(import.meta.dirname, 'format-1');
const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8');

test('each word of the programs of format 1 is read, and means what it did', () => {
  const programs = read(STORED, 'programs.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(programs.map((program) => programSchema.parse(program))).toEqual(programs);
  const scripts = programs.filter(({ steps }) => steps.length > 0).map((one) => `${printExcerpt(one)}\n`);
  expect(scripts.join('\n')).toBe(read(STORED, 'programs.txt'));
});

test('the library keeps its functions', () => {
  expect(Object.keys(library)).toEqual(
    expect.arrayContaining([
      'fuzz',
      'list',
      'replay',
      'work',
      'accept',
      'merge',
      'init',
      'defineConfig',
      'factory',
      'UsageError',
    ]),
  );
});
