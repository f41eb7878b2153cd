import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../support/fixtures.js';
import { scratch } from '../../support/scratch.js';

export const SAMPLES = join(import.meta.dirname, 'samples');

const folderOf = (name: string) => dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));

/** Optimised, and stripped unless `flags` has -g, into a folder of its own, so that test files may build the same source at once. */
export async function compile(source: string, ...flags: string[]): Promise<string> {
  const addon = join(scratch(), basename(source).replace(/\.\w+$/, '.node'));
  const includes = [
    join(folderOf('node-api-headers'), 'include'),
    folderOf('node-addon-api'),
    join(ROOT, 'test/fixtures/addons'),
  ];
  await promisify(execFile)(source.endsWith('.c') ? 'cc' : 'c++', [
    ...(flags.includes('-g') ? [] : ['-s']),
    ...['-O2', '-shared', '-fPIC', '-o', addon, resolve(import.meta.dirname, 'addons', source)],
    ...includes.map((folder) => `-I${folder}`),
    ...flags,
  ]);
  return addon;
}
