import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build } from '../causes/causes.js';
import { blamed, findingOf, fuzz, readOutput, startFuzzing } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const FILES = {
  'package.json': JSON.stringify({ name: 'twins' }),
  'index.js': `
    const addon = require('./addon.node');
    const make = (text) => ({ run: () => addon.period(text), size: () => text.length });
    exports.daily = () => make('1d');
    exports.never = () => make('');
    exports.other = () => ({ run: () => addon.period('2d') });`,
};
const PUBLIC = ['--surface', 'public'];

async function packageIn(cwd: string, fixed: number) {
  copyFileSync(await build('misdeclared', fixed), join(cwd, 'addon.node'));
  return { cwd };
}

const membersIn = ({ functions }) =>
  functions
    .map(({ name }) => name)
    .filter((name) => name.includes('()'))
    .sort();

test("objects with the same methods have one entry for each, which is called on every maker's", async () => {
  const run = await fuzz('.', 2000, PUBLIC, await packageIn(scratch(FILES), 0));
  expect(membersIn(run.report)).toEqual(['daily()#run', 'daily()#size', 'other()#run']);
  expect(readOutput(run, findingOf(run.report, 'daily()#run').repro)).toContain('addon.never(');
  expect((await fuzz('.', 2000, PUBLIC, await packageIn(scratch(FILES), 1))).report.findings).toEqual([]);
});

test('a method that is skipped on the objects of one maker is not called on them', async () => {
  const args = [...PUBLIC, '--skip', 'never()#run'];
  const { report } = await fuzz('.', 2000, args, await packageIn(scratch(FILES), 0));
  expect(membersIn(report)).toContain('never()#size');
  expect(report.findings).toEqual([]);
});

test("programs that were stored under another maker's name are replayed", async () => {
  const cwd = scratch(FILES);
  const args = [...PUBLIC, '--corpus', 'corpus'];
  await fuzz('.', 2000, [...args, '--skip', 'never()#size'], await packageIn(cwd, 1));
  const { report } = await startFuzzing(
    '.',
    [...args, '--corpus-only', '--jobs', '1'],
    await packageIn(cwd, 0),
  ).finish();
  expect(blamed(report)).toEqual(['daily()#run']);
});
