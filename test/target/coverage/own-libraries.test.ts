import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isPackageFile } from '../../../src/target/coverage/own-libraries.js';
import { scratch } from '../../support/scratch.js';

test("a package's files are those in its folder and in installed packages, but for the runtime's libraries", () => {
  const root = scratch({ 'package.json': '{}' });
  const isOwn = (path: string) => isPackageFile(path, [join(root, 'build/Release/a.node')]);
  expect([join(root, 'vendor/libz.so.1'), '/app/node_modules/b/libcodec.so'].map(isOwn)).toEqual([
    true,
    true,
  ]);
  expect(['/usr/lib/libz.so.1', join(root, 'vendor/libstdc++.so.6')].map(isOwn)).toEqual([false, false]);
});

test("an addon in a folder of the system does not make its neighbours the package's", () => {
  const folder = '/usr/lib/x86_64-linux-gnu';
  expect(isPackageFile(`${folder}/libz.so.1`, [`${folder}/a.node`])).toBe(false);
});
