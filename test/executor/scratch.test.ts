import { existsSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { diskUse, emptyFolder, openScratchRoot } from '../../src/executor/scratch.js';
import { scratch } from '../support/scratch.js';

test('emptying and measuring a folder follow no link out of it', () => {
  const outside = scratch({ precious: Buffer.alloc(2 ** 20, 1) });
  const folder = scratch({ kept: '', 'a/b/c': '' });
  for (const link of ['link', 'a/link']) symlinkSync(outside, join(folder, link));
  expect(diskUse(outside, Infinity)).toBeGreaterThan(diskUse(folder, Infinity));
  emptyFolder(folder, new Set(['kept']));
  expect(readdirSync(folder)).toEqual(['kept']);
  expect(existsSync(join(outside, 'precious'))).toBe(true);
});

test('a file whose name is not UTF-8 is removed', () => {
  const folder = scratch();
  writeFileSync(Buffer.concat([Buffer.from(`${folder}/`), Buffer.from([0xff])]), '');
  emptyFolder(folder, new Set());
  expect(readdirSync(folder)).toEqual([]);
});

test('scratch folders are in the temporary folder when memory has no room for them', () => {
  const root = openScratchRoot(2 ** 20);
  expect(dirname(root.path)).toBe(realpathSync(tmpdir()));
  root.close();
  expect(existsSync(root.path)).toBe(false);
});
