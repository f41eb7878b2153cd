import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { doubtAbout } from '../../src/target/provenance.js';
import { tempTree } from '../support/temp-tree.js';

const PROJECT = { 'package.json': {}, 'binding.gyp': '', 'src/a.cc': '', 'test/helper.cc': '' };
const BUILT = { 'build/config.gypi': '' };

/** `newest` was changed after all the other files. */
function doubt(files: object, binary: string, newest = binary) {
  const path = tempTree({ ...PROJECT, ...files, [binary]: '' });
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(path, newest), later, later);
  return doubtAbout(join(path, binary), { kind: 'package', path, name: 'a', entryPoints: [], types: [] });
}

test('a fresh build gives no doubt, whatever has happened to the tests', () => {
  expect(doubt(BUILT, 'build/Release/a.node')).toBeUndefined();
  expect(doubt(BUILT, 'build/Release/a.node', 'test/helper.cc')).toBeUndefined();
});

test('a build that is older than a source is named with that source', () => {
  expect(doubt(BUILT, 'build/Release/a.node', 'src/a.cc')).toBe(
    'a.node is older than src/a.cc. Build it again.',
  );
});

test.each(['build/Release/a.node', 'prebuilds/linux-x64/a.node'])(
  '%s with no trace of a build is doubted',
  (binary) => {
    expect(doubt({}, binary)).toContain('was not built from the sources beside it');
  },
);

test("a platform package's binary is a published one", () => {
  const files = { 'node_modules/a-linux/package.json': { name: 'a-linux', version: '1.2.0' } };
  expect(doubt(files, 'node_modules/a-linux/a.node')).toContain('published package, a-linux 1.2.0');
});
