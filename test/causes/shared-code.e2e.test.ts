import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, fuzz, fuzzThoroughly, SEED } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { build, entriesByCause, states } from './causes.js';

describe('a wrapper joins nothing, and a helper with the mistake does', () => {
  test.each([['-O0'], ['-O2'], ['-g', '-DINLINED']])('built with %s %s', async (...flags) => {
    const { report } = await fuzzThoroughly(await build('wrappers', 0, ...flags), 1500);
    expect(entriesByCause(report).sort()).toEqual([
      ['grams', 'pounds'],
      ['hour'],
      ['minute'],
      ['ones'],
      ['twos'],
    ]);
  });

  test('the twin is clean', async () => {
    expect((await fuzzThoroughly(await build('wrappers', 1), 1000)).report.findings).toEqual([]);
  });
});

test.each(['-g', '-s'])(
  'a baseline asks who lost the reference that a wrapper made, built with %s',
  async (flag) => {
    const [cwd, addon] = [scratch(), await build('held', 0, flag)];
    await fuzzThoroughly(addon, 300, ['--only', 'watch'], { cwd });
    await cli(['accept', 'binding-fuzz-report'], { cwd });
    expect(states((await fuzzThoroughly(addon, 600, [], { cwd })).report)).toEqual([
      'accepted watch',
      'new whenDone',
    ]);
    expect((await fuzzThoroughly(await build('held', 1, flag), 600)).report.findings).toEqual([]);
  },
);

test('a second leak of a block that nobody reads is new, also in an inlined helper', async () => {
  const [cwd, addon] = [scratch(), await build('unread', 0, '-g', '-DFIRST_ONLY=1')];
  await fuzzThoroughly(addon, 400, [], { cwd });
  await cli(['accept', 'binding-fuzz-report', '--cause'], { cwd });
  copyFileSync(await build('unread', 0, '-g', '-DFIRST_ONLY=0'), addon);
  const { report } = await fuzzThoroughly(addon, 400, [], { cwd });
  expect(states(report)).toEqual(['accepted grade', 'new grade']);
  expect(entriesByCause(report)).toEqual([['grade'], ['grade']]);
  const twin = await build('unread', 1, '-g', '-DFIRST_ONLY=0');
  expect((await fuzzThoroughly(twin, 400)).report.findings).toEqual([]);
});

describe('after a close', () => {
  test.each([
    { flags: [], causes: [['head'], ['tail']] },
    { flags: ['-DDANGLES'], causes: [['head'], ['tail']] },
    { flags: ['-DIN_HELPER'], causes: [['head', 'middle', 'tail']] },
    { flags: ['-DIN_HELPER', '-DDANGLES'], causes: [['head', 'middle', 'tail']] },
  ])('the check is missing in each function or in their helper: $flags', async ({ flags, causes }) => {
    const { report } = await fuzzThoroughly(await build('closed', 0, ...flags), 3000);
    expect(entriesByCause(report).sort()).toEqual(causes);
    expect(new Set(report.findings.map(({ label }) => label))).toEqual(
      new Set(['a state that an earlier call leaves']),
    );
  });

  test('the twin is clean', async () => {
    expect((await fuzz(await build('closed', 1, '-DDANGLES'), 2000)).report.findings).toEqual([]);
  });

  async function secondNight(first: string[], second: string[], args: string[] = []) {
    const cwd = scratch();
    const night = async (flags: string[], ...more: string[]) => {
      copyFileSync(await build('closed', 0, ...flags), join(cwd, 'closed.node'));
      return fuzz('./closed.node', 3000, more, { cwd });
    };
    await night(first, ...args);
    await cli(['accept', 'binding-fuzz-report'], { cwd });
    return night(second, '--seed', String(SEED + 1));
  }

  test('a baseline does not accept the same slip in another function', async () => {
    const night = await secondNight(['-DTAIL_CHECKS=1'], []);
    expect([night.status, states(night.report)]).toEqual([1, ['accepted head', 'new tail']]);
  });

  test('nor in the last function that had the check', async () => {
    const night = await secondNight(['-DDANGLES'], ['-DDANGLES', '-DMIDDLE_CHECKS=0']);
    expect(states(night.report)).toEqual(['accepted head', 'accepted tail', 'new middle']);
  });

  test("it accepts the helper's mistake in callers that the first night did not try", async () => {
    const night = await secondNight(['-DIN_HELPER'], ['-DIN_HELPER', '-O1'], ['--only', 'head']);
    expect(states(night.report)).toEqual(['accepted head', 'accepted middle', 'accepted tail']);
    expect([night.status, /^ found/m.test(night.stdout)]).toEqual([0, false]);
  });
});

test('overruns of two blocks in one function are two causes', async () => {
  expect(entriesByCause((await fuzzThoroughly(await build('two_blocks'), 1000)).report)).toEqual([
    ['lookUp'],
    ['lookUp'],
  ]);
  expect((await fuzz(await build('two_blocks', 1), 500)).report.findings).toEqual([]);
});

test("a helper's leak is apart from its caller's, though it measures the one block to make the other", async () => {
  const run = async (fixed: number) =>
    (await fuzzThoroughly(await build('scratch', fixed, '-fno-builtin'), 800)).report;
  expect(entriesByCause(await run(0)).sort()).toEqual([['careful', 'careless'], ['careless']]);
  expect((await run(1)).findings).toEqual([]);
});

describe('after a throw', () => {
  test.each([['-O2'], ['-g']])(
    'a helper that cannot tell its callers joins them, built with %s',
    async (flag) => {
      const { report } = await fuzzThoroughly(await build('gave_up', 0, flag), 600);
      expect(entriesByCause(report).sort()).toEqual([['first', 'second'], ['fourth'], ['third']]);
    },
  );

  test('a baseline still asks which caller went on', async () => {
    const [cwd, addon] = [scratch(), await build('gave_up')];
    await fuzz(addon, 200, ['--only', 'first'], { cwd });
    await cli(['accept', 'binding-fuzz-report'], { cwd });
    const { report } = await fuzz(addon, 400, ['--only', 'first', '--only', 'second'], { cwd });
    expect([...new Set(states(report))]).toEqual(['accepted first', 'new second']);
  });

  test('functions that each go on with an unfit object stay apart, though they strike at one line', async () => {
    const { report } = await fuzzThoroughly(await build('no_table'), 3000);
    expect(entriesByCause(report).sort()).toEqual([['Scale#high'], ['Scale#low']]);
  });

  test.each(['gave_up', 'no_table'])('the twin of %s is clean', async (name) => {
    expect((await fuzz(await build(name, 1), 1000)).report.findings).toEqual([]);
  });
});

describe('a macro', () => {
  test('joins the functions that use it, and equal lines join nothing', async () => {
    const { report } = await fuzzThoroughly(await build('macro', 0, '-g'), 3000);
    expect(entriesByCause(report).sort()).toEqual([
      ['codecLicence'],
      ['codecName', 'codecVendor'],
      ['codecVersion'],
    ]);
  });

  test('does not make a baseline accept a further function that uses it', async () => {
    const cwd = scratch();
    copyFileSync(await build('macro', 0, '-g'), join(cwd, 'macro.node'));
    await fuzz('./macro.node', 3000, ['--skip', 'codecVendor'], { cwd });
    await cli(['accept', 'binding-fuzz-report'], { cwd });
    const { report } = await fuzz('./macro.node', 3000, [], { cwd });
    expect([...new Set(states(report).filter((one) => one.startsWith('new')))]).toEqual(['new codecVendor']);
  });

  test('is seen behind a JavaScript class that keeps the handle', async () => {
    const cwd = scratch();
    copyFileSync(await build('macro', 0, '-g'), join(cwd, 'macro.node'));
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ name: 'codecs', main: 'index.js' }));
    const source = [
      "const addon = require('./macro.node');",
      'exports.Timer = class Timer { handle = addon.createTimer(); stop() {} };',
      'exports.Codec = class Codec {',
      '  handle = addon.createCodec();',
      '  name() { return addon.codecName(this.handle); }',
      '  vendor() { return addon.codecVendor(this.handle); }',
      '};',
    ];
    writeFileSync(join(cwd, 'index.js'), source.join('\n'));
    const { report } = await fuzz('.', 12_000, ['--surface', 'public'], { cwd });
    expect(entriesByCause(report)).toEqual([['Codec#name', 'Codec#vendor']]);
  });

  test('the twin is clean', async () => {
    expect((await fuzz(await build('macro', 1, '-g'), 2000)).report.findings).toEqual([]);
  });
});

describe('before an object is opened', () => {
  test.each([
    { flags: [], causes: [['Port#parity', 'Port#speed', 'Port#status']] },
    { flags: ['-DSTATUS_CHECKS=1'], causes: [['Port#parity'], ['Port#speed']] },
  ])('the helper that hands it out joins its users, unless one checks: $flags', async ({ flags, causes }) => {
    expect(
      entriesByCause((await fuzzThoroughly(await build('unopened', 0, ...flags), 3000)).report).sort(),
    ).toEqual(causes);
  });

  test('a baseline does not accept another of them', async () => {
    const [cwd, addon] = [scratch(), await build('unopened')];
    await fuzz(addon, 3000, ['--skip', 'Port#status'], { cwd });
    await cli(['accept', 'binding-fuzz-report'], { cwd });
    const { report } = await fuzz(addon, 3000, [], { cwd });
    expect(states(report)).toEqual(['accepted Port#parity', 'accepted Port#speed', 'new Port#status']);
  });

  test('the twin is clean', async () => {
    expect((await fuzz(await build('unopened', 1), 1000)).report.findings).toEqual([]);
  });
});
