import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readSamples } from '../../src/search/seeds/sample-files.js';
import { UsageError } from '../../src/support/usage-error.js';
import { findUsageFiles } from '../../src/search/usage/find-files.js';
import { scratch } from '../support/scratch.js';

const LARGE = Buffer.alloc(64 * 1024 + 1);

test('reads nested files, smallest first, past loops and broken links, and says what it leaves out', () => {
  const folder = scratch({ long: 'abc', 'in side/é': 'z', '.hidden': 'x', large: LARGE });
  symlinkSync(folder, join(folder, 'loop'));
  symlinkSync('nowhere', join(folder, 'broken'));
  const messages: string[] = [];
  const samples = readSamples([folder], (message) => messages.push(message));
  expect(samples.map(({ name, bytes }) => [relative(folder, name), Buffer.from(bytes).toString()])).toEqual([
    ['in side/é', 'z'],
    ['long', 'abc'],
  ]);
  expect(messages).toEqual([expect.stringContaining('1 of 3')]);
});

test('takes a thousand files at most', () => {
  const files = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [index, 'x']));
  expect(readSamples([scratch(files)])).toHaveLength(1000);
});

test.each([
  [() => join(scratch(), 'absent'), /absent: there is no such folder/],
  [() => scratch(), /holds no files/],
  [() => scratch({ large: LARGE }), /larger than 64 KiB/],
])('a useless folder is a usage error (%#)', (folder, message) => {
  expect(() => readSamples([folder()])).toThrow(UsageError);
  expect(() => readSamples([folder()])).toThrow(message);
});

test('no hidden or ignored file becomes a seed, unless the user names a folder of such files', () => {
  const root = scratch({
    'package.json': '{}',
    '.gitignore': '*.key\ndownloads\n*.local.*',
    '.env': 'secret',
    'NOTES.local.md': 'secret',
    'test/a.local.js': 'secret',
    'test/data/a.key': 'secret',
    'test/data/a.txt': 'plain',
    'downloads/b.txt': 'plain',
  });
  symlinkSync(join(root, '.env'), join(root, 'test/data/env'));
  symlinkSync(join(root, 'test/data/a.key'), join(root, 'downloads/key'));
  const messages: string[] = [];
  const samples = readSamples([join(root, 'test/data'), join(root, 'downloads')], (text) =>
    messages.push(text),
  );
  expect(samples.map(({ name }) => relative(root, name))).toEqual(['downloads/b.txt', 'test/data/a.txt']);
  expect(messages).toEqual([expect.stringMatching(/^2 of/), expect.stringMatching(/^1 of/)]);
  expect(Object.values(findUsageFiles(root)).flat()).toEqual([join(root, 'test/data/a.txt')]);
});
