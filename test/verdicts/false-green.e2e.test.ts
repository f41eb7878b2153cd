// Runs in which a fault was seen, or is there, and which must not pass.
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  blamed,
  cli,
  entryOf,
  findingOf,
  fuzz,
  fuzzThoroughly,
  logged,
  readOutput,
  startFuzzing,
} from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { build } from './build.js';

test('a replay fails while the script does, in whatever way, and knows a rebuilt original for what it is', async () => {
  const addon = await build('share');
  const { out } = await fuzzThoroughly(addon, 200, ['--timeout', '100ms']);
  const against = (other: string) => cli(['replay', out, '--against', other, '--timeout', '100ms']);
  for (const [define, now] of [
    ['NDEBUG', 'arithmetic'],
    ['SPINS', 'hang'],
  ]) {
    const { status, stdout } = await against(await build('share', define));
    expect([status, stdout]).toEqual([1, expect.stringMatching(`occurs +✖ occurs .*now: ${now}`)]);
  }
  copyFileSync(await build('share', 'FIXED'), addon);
  expect(await against(addon)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/unknown +✔ absent/),
  });
});

describe('when the time for triage runs out', () => {
  test('no entry passes that was seen to hang', async () => {
    const addon = await build('crowd', 'SPINS', 'FUNCTIONS=4');
    const run = await startFuzzing(addon, ['--time', '3s', '--jobs', '1']).finish();
    expect(run.report.notes.map(({ kind }) => kind)).toContain('budget');
    expect(run.report.functions.filter(({ status }) => status !== 'failed' && status !== 'untested')).toEqual(
      [],
    );
    expect(readOutput(run, 'junit.xml')).not.toMatch(/time="0"><\/testcase>/);
  });

  test('a hang that waits behind slow calls is still proved', async () => {
    const runs = await Promise.all(
      [build('dawdlers'), build('dawdlers', 'FIXED')].map(async (addon) =>
        startFuzzing(await addon, ['--time', '4s', '--jobs', '1']).finish(),
      ),
    );
    expect(runs.map(({ status, report }) => [status, blamed(report)])).toEqual([
      [1, ['last']],
      [0, []],
    ]);
  });

  test('what a baseline cannot accept goes first, and what is left of that keeps the run from passing', async () => {
    const baseline = { formatVersion: 1, patterns: [{ entry: 'raw*' }], accepted: [] };
    const cwd = scratch({ 'binding-fuzz.baseline.json': JSON.stringify(baseline) });
    const started = startFuzzing(await build('crowd', 'FUNCTIONS=30'), ['--jobs', '1'], { cwd });
    await started.until((report) => blamed(report).includes('checked'));
    started.child.kill('SIGINT');
    const log = readOutput(await started.finish(), 'log.ndjson')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    // It may first die in a slice or in the step loop.
    const firstDeath = log.findIndex(
      ({ msg, entry, died, diedIn }) => died && (msg === 'loop' ? entry : diedIn) === 'checked',
    );
    expect(log.slice(firstDeath).find(({ msg }) => msg === 'triage').entry).toBe('checked');

    const crowd = await build('crowd', 'WILD', 'FUNCTIONS=1500');
    const run = await startFuzzing(crowd, ['--time', '7s', '--jobs', '1', '--fail-on', 'segfault']).finish();
    // How many entries get far enough to pass depends on the machine's speed.
    const died = new Set(logged(run, 'slice').flatMap(({ diedIn }) => diedIn ?? []));
    const others = run.report.functions.filter(({ name, status }) => status !== 'failed' && died.has(name));
    expect(new Set(others.map(({ status, reason }) => `${status}: ${reason}`))).toEqual(
      new Set(['untested: no time']),
    );
    expect(run.report.unexamined).toBeGreaterThan(0);
    expect(logged(run, 'triage').length).toBeGreaterThan(0);
    const note = run.report.notes.find(({ kind }) => kind === 'budget');
    expect(readOutput(run, note.repro)).toMatch(new RegExp(`addon\\.${note.function}\\b`));
    expect(spawnSync(process.execPath, [join(run.out, note.repro)]).signal).toBe('SIGSEGV');
    expect(readOutput(run, `notes/${note.id}/output.txt`)).toMatch(/^at crowd\.node\+0x/);
    expect(run.stdout.trim().split('\n').at(-1)).toContain('left unexamined');

    const report = { ...run.report, findings: [], notes: [] };
    writeFileSync(join(run.out, 'report.json'), JSON.stringify(report));
    expect((await cli(['merge', run.out, '--out', scratch()])).status).toBe(2);
  });
});

test.each<[string, (addon: string) => void]>([
  ['deleted', (addon) => rmSync(addon)],
  ['half written', (addon) => writeFileSync(addon, readFileSync(addon).subarray(0, 4096))],
])('a run ends with status 2 when its binary is %s', async (_, change) => {
  const addon = await build('share', 'FIXED');
  const started = startFuzzing(addon, ['--jobs', '1']);
  await started.until(({ totals }) => totals.calls > 0);
  change(addon);
  const { status, stderr, report } = await started.finish();
  expect([status, report.complete, report.findings]).toEqual([2, false, []]);
  expect(stderr).toContain('The binary changed');
});

test('an error that is given to a callback is a refusal', async () => {
  const { report } = await fuzz(await build('blameless'), 300, ['--skip', 'settle', '--only', 'save']);
  expect(entryOf(report, 'save')).toMatchObject({ status: 'unexercised', accepted: 0 });
});

test("a getter on another class's object is a finding", async () => {
  const run = await fuzzThoroughly(await build('accessor'), 2000);
  expect(findingOf(run.report, 'Image#width')).toMatchObject({
    use: 'misuse',
    confirmed: { plainNode: true },
  });
  expect((await fuzz(await build('accessor', 'FIXED'), 1000)).report.findings).toEqual([]);
});

test('a wrapper whose binding lacks its function is unwired, and one that waits for its set-up is not', async () => {
  const index = `
    const { share: _share, render: _render } = require('./share.node');
    let late;
    exports.share = (parts) => _share(parts);
    exports.render = (text) => _render(text);
    exports.later = (text) => late(text);
    exports.each = ({ visitorOfNoKnownName: visit }) => visit();
    exports.provide = (secret) => { if (secret === Symbol.for('none')) late = _share; };`;
  const cwd = scratch({ 'package.json': '{"name":"shares"}', 'index.js': index });
  copyFileSync(await build('share', 'FIXED'), join(cwd, 'share.node'));
  const { report } = await fuzz(cwd, 2500);
  expect(report.findings).toMatchObject([{ function: 'render', kind: 'unwired' }]);
});
