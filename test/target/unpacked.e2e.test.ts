import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from './coverage/addons.js';
import { blamed, cli, findingOf, fuzz } from '../support/cli.js';
import { addonPath, ROOT } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';

const loader = (afterwards: string) => `const fs = require('fs');
  const file = fs.mkdtempSync(require('os').tmpdir() + '/cache-') + '/' + process.pid + '.node';
  fs.writeFileSync(file, fs.readFileSync(__dirname + '/payload'));
  module.exports = require(file);
  ${afterwards}`;

const WAYS = {
  'a native carrier': async () => ({
    'index.node': readFileSync(await compile(join(import.meta.dirname, 'addons/carrier.c'))),
  }),
  'a script': async () => ({ 'index.js': loader('') }),
  'a script that removes it again': async () => ({ 'index.js': loader('fs.rmSync(file);') }),
};

const withLines = () => compile(join(ROOT, 'test/fixtures/addons/codec.c'), '-g', '-DFIXED=0');

const packageOf = (files: Record<string, string | Buffer>, addon: string) =>
  scratch({ 'package.json': '{ "name": "packed" }', payload: readFileSync(addon), ...files });

test.each(Object.entries(WAYS))(
  'a binary that %s unpacks is fuzzed, and its scripts work',
  async (way, make) => {
    const files = await make();
    const run = await fuzz(packageOf(files, await withLines()), 600, ['--only', 'blockCount']);
    expect([run.status, blamed(run.report)]).toEqual([1, ['blockCount']]);
    const { repro, frames } = findingOf(run.report, 'blockCount');
    expect(frames[0].module).toBe('unpacked.node');
    if (!way.includes('removes')) expect(frames[0].file).toMatch(/codec\.c$/);
    const home = scratch();
    expect(
      (await runNode([join(run.out, repro)], { cwd: home, env: { HOME: home, TMPDIR: home } })).signal,
    ).toBe('SIGFPE');
    expect(
      (await cli(['replay', run.out, '--against', packageOf(files, addonPath('codec_fixed'))])).status,
    ).toBe(0);
  },
);
