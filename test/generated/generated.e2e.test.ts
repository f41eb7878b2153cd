import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { judge } from './judge.js';
import { ROOT } from './project.js';

const CLI = join(ROOT, 'dist/cli.js');

test.each([
  { seed: 29, mistakes: 0, addon: 'a sound addon' },
  { seed: 7, mistakes: 1, addon: 'a stripped addon that gains a use after free' },
  { seed: 55, mistakes: 1, addon: 'an addon that leaks a descriptor, beside one that gives tokens' },
  { seed: 17, mistakes: 2, addon: 'an addon whose objects can be read once they are closed' },
  { seed: 134, mistakes: 2, addon: 'an addon in which two methods each forget that it may be closed' },
  { seed: 176, mistakes: 3, addon: 'an addon that leaks behind an overrun which every call makes' },
])('seed $seed gets the right verdicts: $addon', async ({ seed, mistakes }) => {
  expect(await judge(seed, scratch(), CLI)).toEqual({
    wrong: [],
    planted: mistakes,
    met: mistakes,
    causes: Array(mistakes).fill(1),
  });
});

test('the judge notices a product that is blind to a mistake', async () => {
  const folder = scratch({
    'blind.mjs': `process.argv.push('--without=leaks'); await import('${pathToFileURL(CLI)}');`,
  });
  const { wrong } = await judge(20, folder, join(folder, 'blind.mjs'), 500);
  expect(wrong).toEqual([{ type: 'false green', text: expect.stringContaining('(leaked work) was met') }]);
});
