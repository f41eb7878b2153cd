// Faults of correct programs, in stripped addons. The `collected` fixture has an object that is collected while its work waits.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compile } from '../target/coverage/addons.js';
import { blamed, cli, fuzzThoroughly, logged, readOutput, startFuzzing } from '../support/cli.js';
import { runNode } from '../support/process.js';

const build = (name: string, fixed = 0, ...flags: string[]) =>
  compile(join(import.meta.dirname, 'addons', `${name}.c`), `-DFIXED=${fixed}`, ...flags);

describe.each([
  { name: 'registry', stage: 'workers', entry: 'count', script: /new Worker/, twinTurns: 3 },
  { name: 'pending', stage: 'workers', entry: 'flush', script: /terminate\(\)/, twinTurns: 3 },
  { name: 'race', stage: 'overlap', entry: 'Hasher#digest', script: /(digest\([^]*){2}|round/, twinTurns: 4 },
  { name: 'orphan', stage: 'collection', entry: 'cellOf', script: /collect\(\)/, twinTurns: 1 },
  { name: 'lending', stage: 'collection', entry: 'sign', script: /setKey[^]*collect\(\)/, twinTurns: 1 },
  { name: 'nesting', stage: 'size', entry: 'parse', script: /'\['\.repeat\(.*'\]'\.repeat\(/, twinTurns: 2 },
  { name: 'wrapping', stage: 'size', entry: 'checksum', script: /2 \*\* 24/, twinTurns: 2 },
  { name: 'keeping', stage: 'checks', entry: 'measure', script: /measure\(/, twinTurns: 2 },
])('$name', ({ name, stage, entry, script, twinTurns }) => {
  test(`is found by the stage of ${stage}, with a script that shows it`, async () => {
    const started = startFuzzing(await build(name), ['--jobs', '1']);
    await started.until(({ findings }) => findings.length > 0);
    started.child.kill('SIGINT');
    const run = await started.finish();
    const [{ repro, confirmed }] = run.report.findings;
    expect(blamed(run.report)).toEqual([entry]);
    expect(readOutput(run, repro)).toMatch(script);
    if (confirmed.plainNode) expect((await runNode([join(run.out, repro)])).signal).not.toBeNull();
    else expect((await cli(['replay', run.out])).status).toBe(1);
  });

  test('has a twin that stays clean under it', async () => {
    const started = startFuzzing(await build(name, 1), ['--jobs', '1']);
    const turns = () => logged(started, 'stage').filter((line) => line.stage === stage);
    await started.until(() => turns().length >= twinTurns);
    started.child.kill('SIGINT');
    const run = await started.finish();
    expect([run.report.findings, turns().filter(({ gain }) => gain > 0)]).toEqual([[], []]);
  });
});

test('a build with ThreadSanitizer shows a race as one cause, and its twin is clean', async () => {
  const sanitized = (fixed: number) => build('race', fixed, '-O1', '-g', '-fsanitize=thread');
  const started = startFuzzing(await sanitized(0), ['--jobs', '1']);
  await started.until(({ findings }) => findings.some(({ kind }) => kind === 'data-race'));
  started.child.kill('SIGINT');
  const run = await started.finish();
  expect(blamed(run.report)).toEqual(['Hasher#digest']);
  expect(readOutput(run, 'report.md')).toMatch(
    /One thread used the memory in `digest_now.*another in `digest_now/,
  );
  expect((await cli(['replay', run.out, '--against', await sanitized(1)])).status).toBe(0);
});

const NODE_HEADERS = join(process.execPath, '../../include/node');

test.runIf(existsSync(NODE_HEADERS))('only an addon that is made for workers is run in them', async () => {
  const source = join(import.meta.dirname, 'addons/solitary.cc');
  const [claiming, plain] = await Promise.all(
    [0, 1].map(async (fixed) => {
      const addon = await compile(source, `-DFIXED=${fixed}`, '-std=c++20', '-w', `-I${NODE_HEADERS}`);
      const started = startFuzzing(addon, ['--jobs', '1']);
      await started.until(
        ({ findings, notes }) => findings.length > 0 || notes.some(({ kind }) => kind === 'workers'),
      );
      started.child.kill('SIGINT');
      return (await started.finish()).report;
    }),
  );
  expect([blamed(claiming), claiming.notes.filter(({ kind }) => kind === 'workers')]).toEqual([
    ['settings'],
    [],
  ]);
  expect([plain.findings, plain.notes.map(({ kind }) => kind)]).toEqual([[], ['workers']]);
});

test('--without turns a condition off', async () => {
  const run = await fuzzThoroughly(await build('wrapping'), 3000, ['--without', 'size']);
  expect(run.report.findings).toEqual([]);
  expect(run.report.environment.detectors).not.toContain('size');
});
