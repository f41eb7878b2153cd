import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { blamed, entryOf, findingOf, fuzz, fuzzThoroughly, readOutput } from '../../support/cli.js';
import { ROOT } from '../../support/fixtures.js';
import { scratch } from '../../support/scratch.js';

const CALLS = 30_000;
const HEADERS = dirname(createRequire(import.meta.url).resolve('node-api-headers/package.json'));

async function parsers(...flags: string[]): Promise<string> {
  const addon = join(scratch(), 'parsers.node');
  await promisify(execFile)('cc', [
    ...['-O1', '-shared', '-fPIC', '-o', addon, join(import.meta.dirname, 'parsers.c')],
    ...[`-I${join(HEADERS, 'include')}`, `-I${join(ROOT, 'test/fixtures/addons')}`, ...flags],
  ]);
  return addon;
}

test('faults behind a syntax and a checksum are found, and the text is shrunk and shown as text', async () => {
  const run = await fuzzThoroughly(await parsers(), CALLS);
  expect(blamed(run.report)).toEqual(['aspect', 'measure']);
  expect(readOutput(run, findingOf(run.report, 'measure').repro)).toMatch(
    /source: Buffer\.alloc\(\d+, '\[{8}[^']{1,4}\]{8}'\)/,
  );
});

test('the fixed twin accepts documents and stays clean', async () => {
  const { report } = await fuzz(await parsers('-DFIXED'), CALLS);
  expect(report.findings).toEqual([]);
  expect(entryOf(report, 'aspect').accepted).toBeGreaterThan(100);
});

test('without formats, no call gets past the checksum', async () => {
  const { report } = await fuzz(await parsers(), CALLS, ['--without', 'formats', '--only', 'aspect']);
  expect(entryOf(report, 'aspect')).toMatchObject({ accepted: 0 });
});
