import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { judge } from './judge.js';
import { CLI, testSeeds } from './seeds.js';

testSeeds([
  { seed: 29, mistakes: 0, addon: 'a sound addon' },
  { seed: 7, mistakes: 1, addon: 'a stripped addon that gains a use after free' },
  { seed: 134, mistakes: 2, addon: 'an addon in which two methods each forget that it may be closed' },
]);

test('the judge notices a product that is blind to a mistake', async () => {
  const folder = scratch({
    'blind.mjs': `process.argv.push('--without=leaks'); await import('${pathToFileURL(CLI)}');`,
  });
  const { wrong } = await judge(20, folder, join(folder, 'blind.mjs'), 500);
  expect(wrong).toEqual([{ type: 'false green', text: expect.stringContaining('(leaked work) was met') }]);
});
