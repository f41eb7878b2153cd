import { expect, test } from 'vitest';
import { blamed, cli, entryOf, fuzz, readOutput } from '../support/cli.js';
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
  const { report, stdout } = await fuzz('addon.node', 30_000, SINCE, { cwd });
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
