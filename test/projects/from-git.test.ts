// Each of these compiles the probe.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { PRODUCT_ROOT } from '../../src/support/product.js';
import { git } from '../support/git.js';
import { cache, install, locate, prebuilt } from '../support/installing.js';
import { scratch } from '../support/scratch.js';

const SOURCES = [
  '.gitignore',
  'native',
  'package-lock.json',
  'package.json',
  'scripts',
  'src',
  'tsconfig.json',
];

let installed: string;

beforeAll(async () => {
  const checkout = scratch();
  for (const name of SOURCES) fs.cpSync(join(PRODUCT_ROOT, name), join(checkout, name), { recursive: true });
  for (const args of [['init'], ['add', ...SOURCES], ['commit', '-m', 'Test']]) git(checkout, ...args);
  installed = await install('my projét', `git+${pathToFileURL(checkout)}`);
});

test('a git URL installs with a probe', async () => {
  expect(await locate(installed)).toMatchObject({
    addon: prebuilt(installed, 'binding_fuzz.node'),
    confines: true,
  });
});

test("a spoiled probe is built once, outside the install folder and without the job's sanitizer", async () => {
  fs.writeFileSync(prebuilt(installed, 'binding_fuzz.node'), 'spoiled');
  const files = fs.readdirSync(installed, { recursive: true });
  const built = {
    addon: expect.stringContaining(cache),
    launcher: expect.stringContaining(cache),
    confines: true,
  };
  const flag = '-fsanitize=address';
  const job = { CXXFLAGS: flag, CPPFLAGS: flag, LDFLAGS: flag, CXX: `c++ ${flag}` };
  expect(await locate(installed, job)).toEqual({
    ...built,
    stderr: expect.stringContaining('building one'),
  });
  expect(await locate(installed)).toEqual({ ...built, stderr: '' });
  expect(fs.readdirSync(installed, { recursive: true })).toEqual(files);
});
