import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { blamed, entryOf, fuzz, fuzzThoroughly } from '../support/cli.js';
import { ROOT } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

/** So many that the one which matters is not met by chance. */
const KERNELS = Array.from({ length: 60 }, (_, at) => `'kernel${at}'`).join(' | ');

const FILES = {
  'package.json': JSON.stringify({ name: 'described' }),
  'index.js': `
    const addon = require('./addon.node');
    class NativePicture {
      constructor(options) { this.source = options?.make?.pattern; }
      scale(size, options) { this.kernel = options?.kernel; return this; }
      flip() { return this; }
      render() { return addon.render(this.source, this.kernel); }
    }
    exports.picture = (options) => new NativePicture(options);
    exports.check = (query) => addon.check(query);
    exports.explain = (query) => addon.explain(query);
    for (const name of ['open', 'close', 'each', 'find']) exports[name] = addon[name];`,
  'index.d.ts': `
    interface Picture {
      scale(size: number, options?: { kernel?: ${KERNELS} | 'lanczos' }): this;
      flip(): Picture;
      render(): number;
    }
    interface Chart { scale(name: string): void; render(dpi: number): number }
    export function picture(options?: { make?: { pattern: 'noise' | 'gradient' } }): Picture;
    export function check(query: 'pick all rows'): number;
    export function explain(query: string): number;
    export function find(store: unknown, options: { range: { lower: { bound: { key: number } } } }): number;`,
};

async function packageBuiltWith(...flags: string[]): Promise<string> {
  const folder = scratch(FILES);
  const headers = dirname(createRequire(import.meta.url).resolve('node-api-headers/package.json'));
  await promisify(execFile)('cc', [
    ...['-O1', '-shared', '-fPIC', '-o', join(folder, 'addon.node'), ...flags],
    ...[`-I${join(headers, 'include')}`, `-I${join(ROOT, 'test/fixtures/addons')}`],
    join(import.meta.dirname, 'described/addon.c'),
  ]);
  return folder;
}

let faulty: string, twin: string;
beforeAll(async () => {
  [faulty, twin] = await Promise.all([packageBuiltWith(), packageBuiltWith('-DFIXED=1')]);
});

test('a fault behind a declared chain is found, and one behind the value of a sibling', async () => {
  const { report } = await fuzz(faulty, 3000, ['--skip', '{open,close,each,find}']);
  expect(blamed(report)).toEqual(['NativePicture#render', 'explain']);
});

test("the callback that broke one entry breaks its sibling, as an argument's innermost getter", async () => {
  const { report } = await fuzz(faulty, 6000, ['--skip', '{picture,render,check,explain}']);
  expect(blamed(report)).toEqual(['each', 'find']);
});

test('a run of all entries with the defaults finds all four', async () => {
  const { report } = await fuzzThoroughly(faulty, 9000);
  expect(blamed(report)).toEqual(['NativePicture#render', 'each', 'explain', 'find']);
});

test('the twin stays clean, and its chain is run', async () => {
  const { report } = await fuzz(twin, 2000);
  expect(report.findings).toEqual([]);
  expect(entryOf(report, 'NativePicture#render').accepted).toBeGreaterThan(0);
});
