// Mistakes that did harm during a run, where something else stood in front of them.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Report } from '../../src/report/report.js';
import { cli, fuzzThoroughly } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { build } from './build.js';

const CALLS = 900;
const QUICK = ['--without=workers', '--without=size', '--without=overlap'];

const told = ({ findings }: Report) =>
  findings
    .map((one) => `${one.state} ${one.function}: ${one.kind === 'leak' ? one.message : one.kind}`)
    .sort();

test('a leak is found behind an overrun, and a crash behind thousands of calls', async () => {
  const { report } = await fuzzThoroughly(await build('behind'), CALLS, ['--skip=later']);
  expect([told(report), report.notes]).toEqual([
    [
      'new echo: heap-overrun',
      expect.stringMatching(/^new echo: leaks \d+ bytes? a call$/),
      'new note: assertion',
    ],
    [],
  ]);
});

test('a baseline keeps to its own leak when the same call gains others', async () => {
  const cwd = scratch();
  async function night(...defines: string[]) {
    copyFileSync(await build('behind', ...defines), join(cwd, 'behind.node'));
    return told((await fuzzThoroughly('./behind.node', CALLS, [...QUICK, '--only=later'], { cwd })).report);
  }
  expect(await night('EARLIER')).toEqual(['new later: leaks 1 async work item a call']);
  await cli(['accept', 'binding-fuzz-report'], { cwd });
  expect(await night()).toEqual([
    'accepted later: leaks 1 async work item a call',
    'new later: leaks 1 reference a call',
    'new later: leaks 6 bytes a call',
  ]);
});

test('the twin is clean', async () => {
  expect((await fuzzThoroughly(await build('behind', 'FIXED'), CALLS, QUICK)).report.findings).toEqual([]);
});
