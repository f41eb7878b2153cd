import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../target/coverage/addons.js';
import { blamed, cli, entryOf, fuzz, logged, readOutput } from '../../support/cli.js';
import { git } from '../../support/git.js';
import { scratch } from '../../support/scratch.js';
import { changedProject, sourceOf } from './project.js';

const FILE = 'src/my addon.c';
const SINCE = ['--since', 'HEAD~1'];
const lineOf = (source: string, text: string) =>
  source.split('\n').findIndex((line) => line.includes(text)) + 1;
const withoutCheck = (source: string, index: number) =>
  source.replace(`  if (each${index} == 0) return 0;\n`, '');

test('of 300 functions, the one that lost its check gets the calls, and its fault is found', async () => {
  const before = sourceOf(300);
  const cwd = await changedProject(before, withoutCheck(before, 211));
  const run = await fuzz('addon.node', 30_000, SINCE, { cwd });
  const { report, stdout } = run;
  const slices = logged(run, 'slice');
  expect(slices[0].entry).toBe('divide211');
  // Under --calls a slice costs its calls, and 30 more.
  const costOf = (some: typeof slices) => some.reduce((sum, { calls }) => sum + calls + 30, 0);
  const own = slices.filter(({ entry }) => entry === 'divide211');
  expect(report.change!.share).toBeCloseTo(costOf(own) / costOf(slices), 1);
  expect(stdout).toContain(`with ${Math.round(100 * report.change!.share!)}% of the search on divide211`);
  expect(blamed(report)).toEqual(['divide211']);
  expect(entryOf(report, 'divide211').calls).toBeGreaterThan((30 * report.totals.calls) / 300);
  expect(report.change).toMatchObject({
    mappedBy: 'lines',
    entries: ['divide211'],
    unreached: [],
    unmapped: [],
  });
  expect(stdout).toMatch(/1 of 1 changed line reached[^]*loaded addon\.node/);
});

test('changed lines that no call reaches are named, and comments are no change', async () => {
  const before = sourceOf(10);
  const added = '  if (getenv("NEVER_SET"))\n    return number(env, getenv("NEVER_SET")[0]);\n';
  const after = `// Shares.\n${before}`.replace('  return number(env, share7(', `${added}$&`);
  const run = await fuzz('addon.node', 1500, SINCE, { cwd: await changedProject(before, after) });
  const line = lineOf(after, 'if (getenv');
  expect(run.report.change).toMatchObject({
    entries: ['divide7'],
    reached: [{ file: FILE, lines: [line] }],
    unreached: [{ file: FILE, lines: [line + 1] }],
    unmapped: [],
  });
  for (const page of ['report.md', 'report.html'])
    expect(readOutput(run, page)).toMatch(new RegExp(`never reached: .*addon.*c\\\\?:${line + 1}`));
});

test('a line that looks like a comment is code, and so is the check that a comment now encloses', async () => {
  const before = sourceOf(4).replace('return (total + 1) /', 'return (total + 1)\n    * 3 /');
  const check = '  if (each2 == 0) return 0;\n';
  const after = before.replace('* 3 /', '* 5 /').replace(check, `/*\n${check}*/\n`);
  const { report } = await fuzz('addon.node', 1500, SINCE, { cwd: await changedProject(before, after) });
  expect(report.change).toMatchObject({
    entries: ['divide1', 'divide2'],
    reached: [{ file: FILE, lines: [lineOf(after, '* 5 /'), lineOf(after, 'each2 == 0')] }],
    unmapped: [],
  });
});

test('in a submodule only the changed line counts, and a clone that lacks its old commit says so', async () => {
  const commit = (folder: string) => [git(folder, 'add', '.'), git(folder, 'commit', '-m', 'A change')];
  const before = sourceOf(3);
  const after = before.replace('total + 1)', 'total + 9)');
  const [library, origin, cwd] = [scratch({ 'a.c': before }), scratch(), scratch()];
  for (const folder of [library, origin]) git(folder, 'init');
  commit(library);
  git(origin, 'submodule', 'add', `file://${library}`, 'lib');
  commit(origin);
  writeFileSync(join(library, 'a.c'), after);
  commit(library);
  git(origin, 'submodule', 'update', '--remote');
  commit(origin);
  git(cwd, 'clone', '--recurse-submodules', '--shallow-submodules', origin, '.');
  copyFileSync(await compile(join(cwd, 'lib/a.c'), '-g', '-O1'), join(cwd, 'addon.node'));

  const shallow = await fuzz('addon.node', 100, SINCE, { cwd });
  expect(shallow.stdout).toContain('the clone lacks the old commit: lib');
  expect(shallow.report.notes.map(({ message }) => message).join()).toMatch(/lib has changed.*fetch-depth/);
  git(join(cwd, 'lib'), 'fetch', '--unshallow');
  const { report } = await fuzz('addon.node', 500, SINCE, { cwd });
  expect(report.notes).toEqual([]);
  expect(report.change).toMatchObject({
    reached: [{ file: 'lib/a.c', lines: [lineOf(after, 'total + 9)')] }],
    unreached: [],
    unmapped: [],
  });
});

test('without debug information the symbols lead to the function', async () => {
  const before = sourceOf(10);
  const cwd = await changedProject(before, withoutCheck(before, 4), '--strip-debug');
  const { report } = await fuzz('addon.node', 3000, SINCE, { cwd });
  expect(report.change).toMatchObject({ mappedBy: 'symbols', entries: ['divide4'] });
});

test('a change that cannot be mapped gives an ordinary run that says so, and a wrong commit an error', async () => {
  const before = sourceOf(10);
  const cwd = await changedProject(before, withoutCheck(before, 4), '--strip-all');
  const { report, stdout } = await fuzz('addon.node', 500, SINCE, { cwd });
  expect(report.change).toMatchObject({ mappedBy: null, entries: [], unmapped: [{ file: FILE }] });
  expect(report.notes.map(({ kind }) => kind)).toEqual(['since']);
  expect(stdout).toContain('an ordinary run');
  for (const ref of ['HEAD~5', '--output=x']) {
    const { status, stderr } = await cli(['addon.node', `--since=${ref}`], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining('names no commit')]);
  }
});
