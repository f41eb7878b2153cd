import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Report } from '../../src/report/report.js';
import { blamed, cli, entryOf, fuzz, fuzzThoroughly, readOutput } from '../support/cli.js';
import { addonPath, ROOT } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';
import { build } from '../verdicts/build.js';

const HEADERS = join(
  dirname(createRequire(import.meta.url).resolve('node-api-headers/package.json')),
  'include',
);
const OUT = 'binding-fuzz-report';

const states = ({ findings }: Report) => findings.map((found) => `${found.state} ${found.function}`).sort();
const stored = ({ baseline }: Report) => baseline?.entries.map((entry) => `${entry.state} ${entry.function}`);

describe.concurrent.each([
  ['with debug information', '-g'],
  ['stripped', '-s'],
])('an addon %s', (_, form) => {
  test('is red only for what is new, night after night', async () => {
    const cwd = scratch();
    function night(seed: number, ...defines: string[]) {
      const includes = ['-I', HEADERS, '-I', join(ROOT, 'test/fixtures/addons')];
      const flags = ['-shared', '-fPIC', '-O0', form, ...includes, ...defines.map((name) => `-D${name}`)];
      execFileSync('gcc', [...flags, join(import.meta.dirname, 'nights.c'), '-o', 'grid.node'], { cwd });
      return fuzz('./grid.node', 3000, ['--seed', String(seed), '--corpus', 'corpus'], { cwd });
    }

    const first = await night(1);
    expect([first.status, states(first.report)]).toEqual([1, ['new cells', 'new level']]);
    expect((await cli(['accept', OUT, '--reason', 'unchecked by design'], { cwd })).status).toBe(0);
    const baseline = () => readFileSync(join(cwd, 'binding-fuzz.baseline.json'), 'utf8');
    expect(baseline()).toMatch(/"script": "addon\.cells\(.*\);",/);
    expect(baseline()).not.toContain(cwd);

    const second = await night(2, 'SHIFTED');
    expect([second.status, states(second.report)]).toEqual([0, ['accepted cells', 'accepted level']]);
    expect(stored(second.report)).toEqual(['still-there cells', 'still-there level']);
    expect(second.stdout).not.toMatch(/^ found/m);
    expect(second.report.findings[0].acceptedBecause).toBe('unchecked by design');

    const third = await night(3, 'SHIFTED', 'REGRESSED');
    expect([third.status, states(third.report)]).toEqual([
      1,
      ['accepted cells', 'accepted level', 'new cells'],
    ]);
    expect(third.stdout.match(/✖ \w+/g)).toEqual(['✖ cells']);
    expect(third.stdout.match(/^ found \w+/gm)).toEqual([' found cells']);
    const added = third.report.findings.find(({ state }) => state === 'new')!;
    expect(readOutput(third, added.repro)).toMatch(/addon\.cells\((?!0,)/);

    const fourth = await night(4, 'FIXED');
    expect([fourth.status, states(fourth.report)]).toEqual([0, ['accepted cells']]);
    // The stored formats keep their word for a fixed fault.
    expect(stored(fourth.report)).toEqual(['still-there cells', 'mended level']);
    expect(fourth.stdout).toMatch(/level.*fixed/);
    await cli(['accept', OUT, '--prune'], { cwd });
    expect(JSON.parse(baseline()).accepted).toMatchObject([{ function: 'cells' }]);
  });
});

test.concurrent('a night starts where the last ended', async () => {
  const cwd = scratch();
  const night = async (calls: number, ...args: string[]) =>
    entryOf(
      (
        await fuzz(addonPath('image_fixed'), calls, ['--only', 'brightness', ...args], {
          cwd,
        })
      ).report,
      'brightness',
    );
  expect((await night(12)).status).toBe('unexercised');
  const first = await night(3000, '--corpus', 'corpus');
  expect(first.signature).toContain('stride');
  expect(await night(12, '--corpus', 'corpus')).toMatchObject({
    status: 'passed',
    signature: expect.stringContaining('stride'),
  });
});

test.concurrent('an accepted fault is not called fixed while its detector is off', async () => {
  const cwd = scratch();
  const only = ['--only', 'decimate'];
  expect(blamed((await fuzzThoroughly(addonPath('half_filled'), 1000, only, { cwd })).report)).toEqual([
    'decimate',
  ]);
  await cli(['accept', OUT], { cwd });
  const { report } = await fuzz(addonPath('half_filled'), 10, [...only, '--without', 'uninitialised'], {
    cwd,
  });
  expect(stored(report)).toEqual([]);
});

test.concurrent('a program that names a file of its project works in another checkout', async () => {
  const binary = readFileSync(await build('reader'));
  const checkout = (padding: string) =>
    scratch({
      'package.json': '{ "name": "reader" }',
      'data/none': '',
      'a.node': Buffer.concat([binary, Buffer.from(padding)]),
    });
  const [first, second] = [checkout(''), checkout('\0')];
  const config = { entries: { bytesPerLine: { samples: [[join(first, 'data/none')]] } } };
  writeFileSync(join(first, 'binding-fuzz.config.json'), JSON.stringify(config));
  expect(blamed((await fuzzThoroughly('./a.node', 1, [], { cwd: first })).report)).toEqual(['bytesPerLine']);
  const file = join(second, 'binding-fuzz.baseline.json');
  await cli(['accept', OUT, '--baseline', file], { cwd: first });
  const text = readFileSync(file, 'utf8');
  expect(text).not.toContain(first);
  const night = async () => stored((await fuzz('./a.node', 1, [], { cwd: second })).report);
  expect(await night()).toEqual(['still-there bytesPerLine']);
  // As release 0.2 stored it.
  writeFileSync(file, text.replaceAll('[project folder]', first).replace(/^ *"symptom".*\n/m, ''));
  expect(await night()).toEqual(['still-there bytesPerLine']);
  writeFileSync(join(second, 'a.node'), readFileSync(await build('reader', 'FIXED')));
  expect(await night()).toEqual([]);
  writeFileSync(file, text);
  expect(await night()).toEqual(['mended bytesPerLine']);
});
