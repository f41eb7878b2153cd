import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import {
  AMPLE_TIMEOUT,
  type Run,
  blamed,
  cli,
  findingOf,
  fuzz,
  fuzzThoroughly,
  readOutput,
} from '../support/cli.js';
import { ROOT, addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';

describe('a complete run, in folders with spaces and accents', () => {
  const start = (cwd: string) =>
    fuzz('./mes modules/décodeur.node', 2000, ['--timeout', AMPLE_TIMEOUT, '--out', 'rapport été'], { cwd });
  const files = {
    'mes modules/décodeur.node': readFileSync(addonPath('codec')),
    'rapport été/mine.txt': 'mine',
    'rapport été/findings/mine/notes.txt': 'mine',
    'rapport été/functions/mine.md': 'mine',
  };
  let run: Run;
  let cwd: string;

  beforeAll(async () => {
    cwd = scratch(files, 'binding-fuzz tëst-');
    run = await start(cwd);
  });

  test('gives status 1 for its findings', () => {
    expect(blamed(run.report)).toEqual(['blockCount', 'levelWindow']);
    expect(run).toMatchObject({ status: 1, report: { complete: true } });
  });

  test('logs JSON lines in the output folder', () => {
    const log = readdirSync(run.out).find((name) => /log/.test(name));
    expect(log).toBeDefined();
    for (const line of readOutput(run, log!).trim().split('\n'))
      expect(JSON.parse(line)).toHaveProperty('level');
  });

  test('its scripts run from anywhere', async () => {
    const script = join(run.out, findingOf(run.report, 'blockCount').repro);
    expect((await runNode([script], { cwd: scratch() })).signal).toBe('SIGFPE');
  });

  test('replay gives 1 while a finding recurs, and 0 against the fixed build', async () => {
    const one = await cli(['replay', join(run.out, 'findings', findingOf(run.report, 'blockCount').id)]);
    expect(one).toMatchObject({ status: 1, stdout: expect.stringContaining('blockCount') });
    expect(one.stdout).not.toContain('levelWindow');
    expect(await cli(['replay', run.out])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('levelWindow'),
    });
    expect((await cli(['replay', run.out, '--against', addonPath('codec_fixed')])).status).toBe(0);
  });

  test('repeats exactly, and leaves the files in --out that are not its own', async () => {
    const essence = (of: Run) => ({
      calls: of.report.totals.calls,
      accepted: of.report.totals.accepted,
      functions: of.report.functions,
      findings: of.report.findings.map(({ id, repro }) => [id, readOutput(of, repro)]),
    });
    const first = essence(run);
    expect(essence(await start(cwd))).toEqual(first);
    for (const file of ['mine.txt', 'findings/mine/notes.txt', 'functions/mine.md'])
      expect(readOutput(run, file)).toBe('mine');
  });
});

describe.concurrent('commands', () => {
  test('--time ends a run by itself, and a random seed is printed and stored', async () => {
    const cwd = scratch();
    const { status, stdout, stderr } = await cli([addonPath('sound'), '--time', '500ms'], { cwd });
    const report = JSON.parse(readFileSync(join(cwd, 'binding-fuzz-report/report.json'), 'utf8'));
    expect({ status, complete: report.complete }).toEqual({ status: 0, complete: true });
    expect(stdout + stderr).toContain(`seed ${report.seed}`);
  });

  test('--no-probe finds faults with plain child processes', async () => {
    const args = ['--no-probe', '--no-sandbox'];
    const { report } = await fuzz(addonPath('codec'), 5000, args);
    expect(report.environment).toMatchObject({ probe: false, sandbox: false });
    expect(blamed(report)).toEqual(['blockCount', 'levelWindow']);
    expect(findingOf(report, 'blockCount').kind).toBe('arithmetic');
  });

  test('several jobs find what one does', async () => {
    const idsWith = async (jobs: string) =>
      (await fuzz(addonPath('codec'), 3000, ['--jobs', jobs])).report.findings.map(({ id }) => id).sort();
    const ids = await idsWith('1');
    expect(ids).toHaveLength(2);
    expect(await idsWith('3')).toEqual(ids);
  });

  test('doctor reports on the probe and the sandbox', async () => {
    const { status, stdout } = await cli(['doctor']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/probe/i);
    expect(stdout).toMatch(/sandbox/i);
  });

  test('the example builds silently and shows its faults', async () => {
    expect(await runNode([join(ROOT, 'examples/build.mjs')])).toMatchObject({
      status: 0,
      stdout: '',
      stderr: '',
    });
    const { report } = await fuzzThoroughly(join(ROOT, 'examples/demo/build/Release/demo.node'), 6000);
    expect(blamed(report)).toEqual(['Cursor#next', 'pageCount', 'parsePort']);
  });
});
