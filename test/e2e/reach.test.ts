import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { compile } from '../target/coverage/addons.js';
import { AMPLE_TIMEOUT, entryOf, fuzz, readOutput, type Run } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const INDEX = `
const { grade } = require('./linked.node');
exports.grade = (value) => grade(value);
exports.late = (value) => require('./plugins/late.node').readHeader(Buffer.from([value]));
exports.save = (name, callback) => {
  if (typeof name !== 'string') throw new TypeError('name must be a string');
  if (typeof callback !== 'function') throw new TypeError('callback must be a function');
  if (name !== '') Promise.resolve().then(() => callback(new Error('the disk is full')));
};
exports.load = (callback) => {
  if (typeof callback !== 'function') throw new TypeError('callback must be a function');
  callback(null, 1);
};
`;

const sourceOf = (name: string) => join(import.meta.dirname, '../target/coverage/addons', name);
const lineOf = (name: string, mark: string) =>
  readFileSync(sourceOf(name), 'utf8')
    .split('\n')
    .findIndex((line) => line.endsWith(mark)) + 1;

describe.skipIf(process.arch !== 'x64')(
  'a package with a shared library and an addon that loads late',
  () => {
    let run: Run;
    beforeAll(async () => {
      const root = scratch({ 'package.json': '{ "name": "linked" }', 'index.js': INDEX });
      const library = await compile('library.c', '-g', '-O0', '-Wl,-soname,libwork.so');
      const [linked, late] = await Promise.all([
        compile('linked.c', '-g', '-O0', library, '-Wl,-rpath,$ORIGIN/lib'),
        compile('guided.c', '-DFIXED=1'),
      ]);
      for (const folder of ['lib', 'plugins']) mkdirSync(join(root, folder));
      copyFileSync(library, join(root, 'lib/libwork.so'));
      copyFileSync(linked, join(root, 'linked.node'));
      copyFileSync(late, join(root, 'plugins/late.node'));
      run = await fuzz(root, 4000, ['--surface', 'public', '--timeout', AMPLE_TIMEOUT]);
    });

    test('each of its binaries has figures, and no library of the system has', () => {
      const { binaries = [], unmeasured } = run.report.coverage!;
      expect(binaries.map(({ path }) => basename(path))).toEqual(['linked.node', 'libwork.so', 'late.node']);
      for (const { reached, total, estimated } of binaries)
        expect([reached > 0, reached < total, estimated]).toEqual([true, true, false]);
      expect(binaries.map(({ files }) => files?.some(({ file }) => file.endsWith('.c')))).toEqual([
        true,
        true,
        undefined,
      ]);
      expect({ unmeasured, findings: run.report.findings }).toEqual({ unmeasured: [], findings: [] });
      expect(run.stdout + run.stderr).toMatch(/libwork\.so: \d+ of \d+ blocks/);
    });

    test('the lcov file tells the lines that ran from those that did not', () => {
      const records = readOutput(run, 'coverage.lcov').split('end_of_record\n');
      const record = records.find((text) => text.includes(`SF:${sourceOf('library.c')}\n`));
      expect(record).toContain(`DA:${lineOf('library.c', '// always reached')},1\n`);
      expect(record).toContain(`DA:${lineOf('library.c', '// never reached')},0\n`);
    });

    test('code that runs only as the addon loads counts as reached', () => {
      const records = readOutput(run, 'coverage.lcov').split('end_of_record\n');
      const record = records.find((text) => text.includes(`SF:${sourceOf('linked.c')}\n`));
      expect(record).toContain(`DA:${lineOf('linked.c', '// only at load')},1\n`);
    });

    test('a part that was never reached has its branch, its entry and the code that it calls in the library', () => {
      const part = run.report.coverage!.unreached!.find(({ compares }) => compares.includes('7341'));
      expect(part).toMatchObject({
        branch: { function: 'grade', line: lineOf('linked.c', '// the branch') },
        entry: { name: 'grade', surface: 'public' },
        stoppedBy: 'branch',
      });
      expect(part!.blocks).toBeGreaterThan(16);
    });

    test('an entry that answers only with errors has not passed, and its obstacle is no check of a type', () => {
      expect(entryOf(run.report, 'save')).toMatchObject({
        status: 'unexercised',
        accepted: 0,
        obstacle: 'the disk is full',
      });
      expect(entryOf(run.report, 'load').status).toBe('passed');
    });
  },
);
