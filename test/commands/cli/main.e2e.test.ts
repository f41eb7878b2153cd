import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import type { Results } from '../../../src/report/report.js';
import { writeRun } from '../../triage/baseline/folders.js';
import { ACTIVE, finding, noisyResults, results } from '../../report/results.js';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cli'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function run(args: string[], script: object = {}, meddle?: (child: ChildProcess) => unknown, env = {}) {
  const file = path.join(folder, 'script.json');
  fs.writeFileSync(file, JSON.stringify(script));
  const child = spawn(process.execPath, [path.join(import.meta.dirname, 'scripted-cli.mjs'), ...args], {
    cwd: folder,
    env: { PATH: process.env.PATH, SCRIPT: file, ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  meddle?.(child);
  const [status] = await once(child, 'close');
  return { status, ...output, options: () => JSON.parse(fs.readFileSync(`${file}.options`, 'utf8')) };
}

function fuzzing({ report, evidence }: Results, then?: string) {
  const start = { type: 'start', target: report.target, seed: report.seed, entries: report.functions.length };
  const events = [start, ...report.findings.map((finding) => ({ type: 'finding', finding }))];
  return { events, result: { report, evidence: [...evidence] }, then };
}

function listing(count: number) {
  const entry = { surface: 'native', kind: 'function', signature: '(a: int32)', skipped: null };
  const entries = Array.from({ length: count }, (_, index) => ({ ...entry, name: `f${index}` }));
  const old = { ...entry, name: 'old', skipped: 'deprecated', deprecated: { place: 'index.d.ts:41' } };
  return {
    result: { target: { name: 'a', version: null }, binaries: [], entries: [...entries, old], notes: [] },
  };
}

describe('fuzzing', () => {
  test.each([
    ['no finding', [], 0],
    ['a new finding', [finding('a', 'mask')], 1],
    ['an accepted finding', [finding('a', 'mask', { state: 'accepted' })], 0],
  ])('with %s', async (_, findings, status) => {
    const outcome = await run(['a.node'], fuzzing(results(findings)));
    expect(outcome).toMatchObject({ status, stdout: expect.stringContaining('seed 81723'), stderr: '' });
  });

  test('--fail-on narrows what fails', async () => {
    expect(
      (await run(['a.node', '--fail-on', 'hang'], fuzzing(results([finding('a', 'mask')])))).status,
    ).toBe(0);
  });

  test.each(['nothing', 'the flag', 'the config file'])('when %s asks for quiet', async (asker) => {
    const script = fuzzing(results([finding('a', 'mask')]));
    Object.assign(script.events[0], { quiet: asker === 'the config file' });
    const file = path.join(folder, `${asker}.md`);
    const args = asker === 'the flag' ? ['--quiet'] : [];
    const { status, stdout } = await run(['a.node', ...args], script, undefined, {
      GITHUB_STEP_SUMMARY: file,
    });
    const tells = [stdout, fs.readFileSync(file, 'utf8')].map((text) => /mask|0x0/.test(text));
    expect({ status, tells }).toEqual({ status: 1, tells: Array(2).fill(asker === 'nothing') });
  });

  test('passes on only the options that were typed', async () => {
    const args = ['--only', 'a', 'a.node', '--only', 'b', '--no-sandbox', '--time=5s'];
    const { options } = await run(args, fuzzing(results([])));
    expect(options()).toEqual({ target: 'a.node', only: ['a', 'b'], sandbox: false, time: '5s' });
  });

  test('prints plain lines to a pipe: each cause once, and now and then the status', async () => {
    const script = fuzzing(noisyResults(600, 8));
    const status = { type: 'progress', stage: 'search', calls: 1, entries: 1, exercised: 1, findings: 0 };
    const night = Array.from({ length: 8 * 3600 }, (_, seconds) => ({ ...status, seconds }));
    const { stdout } = await run(['a.node'], { ...script, events: [...script.events, ...night] });
    expect(stdout).not.toMatch(ACTIVE);
    expect(stdout.match(/^ found /gm)).toHaveLength(8);
    expect(stdout.match(/^ search /gm)!.length).toBeLessThan(120);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('sums up after %s', async (signal, status) => {
    const script = fuzzing(results([finding('a', 'mask')]), 'await abort');
    const outcome = await run(['a.node'], script, (child) =>
      child.stdout!.once('data', () => child.kill(signal)),
    );
    expect(outcome).toMatchObject({ status, stdout: expect.stringContaining('1 failed') });
  });

  test('ends at a second signal', async () => {
    const outcome = await run(['a.node'], fuzzing(results([]), 'ignore abort'), async (child) => {
      await once(child.stdout!, 'data');
      const repeat = setInterval(() => child.kill('SIGINT'), 100);
      child.on('exit', () => clearInterval(repeat));
    });
    expect(outcome.status).toBe(130);
  });

  test('keeps its status when the reader goes away', async () => {
    const outcome = await run(['a.node'], fuzzing(noisyResults(9, 3)), (child) => child.stdout!.destroy());
    expect(outcome).toMatchObject({ status: 1, stderr: '' });
  });
});

test.each([
  [['a.node'], 'refuse', /^binding-fuzz: No such \\x1b\[2Jtarget\.\n$/],
  [['a.node'], 'throw', /internal error[^]*a bug/],
  [['a.node'], 'throw later', /internal error[^]*a bug/],
  [['a.node'], 'stall', /internal error/],
  [['a.node', '--tiem', '5s'], undefined, /Did you mean --time/],
  [['list', 'a.node', 'b.node'], undefined, /too many arguments/],
  [['lsit', 'a.node'], undefined, /Did you mean the command "binding-fuzz list"/],
  [['docter'], 'refuse', /Did you mean the command "binding-fuzz doctor"/],
  [['replay'], undefined, /missing required argument/],
])('%j (%s) gives status 2', async (args, then, message) => {
  expect(await run(args, { then })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('--help and --version succeed', async () => {
  expect(await run(['--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/--time[^]*replay/),
  });
  expect(await run(['--version'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^\d+\.\d+\.\d+/),
  });
});

test('list shows signatures, and why an entry is skipped', async () => {
  const { stdout, options } = await run(['list', 'a.node', '--skip', 'x'], listing(1));
  expect(stdout).toMatch(/f0\(a: int32\)\n.*old.*skipped: deprecated \(index\.d\.ts:41\)/);
  expect(options()).toEqual({ target: 'a.node', skip: ['x'] });
});

test('list --json reaches a pipe whole', async () => {
  const script = listing(20_000);
  expect(JSON.parse((await run(['list', 'a.node', '--json'], script)).stdout)).toEqual(script.result);
});

test.each([
  [true, 1],
  [false, 0],
])('replay, where a finding recurred: %s', async (recurred, status) => {
  const result = [{ id: 'a', function: 'mask', kind: 'segfault', recurred, message: 'm', runs: 1 }];
  const outcome = await run(['replay', 'out', '--against', 'b.node'], { result });
  expect(outcome).toMatchObject({
    status,
    stdout: expect.stringContaining(`${status} of 1 finding recurred`),
  });
  expect(outcome.options()).toEqual({ path: 'out', against: 'b.node' });
});

test('accept records findings by id, cause and pattern', async () => {
  writeRun(path.join(folder, 'found'), [finding('a', 'mask'), finding('b', 'peek'), finding('c', 'crop')]);
  const args = ['accept', 'found', 'a', '--cause', '--entry', 'pe*', '--reason', 'by design'];
  expect(await run(args)).toMatchObject({ status: 0, stdout: expect.stringContaining('1 program accepted') });
  expect(JSON.parse(fs.readFileSync(path.join(folder, 'binding-fuzz.baseline.json'), 'utf8'))).toMatchObject({
    patterns: [{ entry: 'pe*', reason: 'by design' }],
    accepted: [{ function: 'mask', by: 'cause', reason: 'by design' }],
  });
});

test.each([
  [['one', 'two'], 1, ''],
  [['one', 'two', '--fail-on', 'public'], 0, ''],
  [['two'], 2, 'binding-fuzz: The report is incomplete: shard 1/2 is missing.\n'],
])('merge %j', async (args, status, stderr) => {
  writeRun(path.join(folder, 'one'), [finding('a', 'mask')], { shard: { index: 1, count: 2, plan: 'a' } });
  writeRun(path.join(folder, 'two'), [], { shard: { index: 2, count: 2, plan: 'a' } });
  expect(await run(['merge', ...args, '--out', 'all'])).toMatchObject({ status, stderr });
  expect(fs.readdirSync(path.join(folder, 'all'))).toContain('report.sarif');
});

test('init writes once', async () => {
  expect((await run(['init'])).stdout).toMatch(/wrote binding-fuzz\.config\.mjs[^]*public repository/);
  expect(await run(['init'])).toMatchObject({ status: 0, stdout: expect.not.stringContaining('wrote') });
});

test('worker shows what it refuses, as plain text', async () => {
  const events = [{ type: 'refused', campaign: 'abc', reason: 'another \x1b[2Jbinary' }];
  const { stdout, options } = await run(['worker', 'a.node', '--redis', 'URL', '--jobs', '3'], { events });
  expect(stdout).toBe(' refused run abc: another \\x1b[2Jbinary\n');
  expect(options()).toEqual({ target: 'a.node', redis: 'URL', jobs: '3' });
});

describe('doctor', () => {
  test('does not fail for want of optional tools', async () => {
    const { status, stdout } = await run(['doctor'], {}, undefined, { PATH: folder });
    expect(stdout).toMatch(/✔ sandbox[^]*\? symbolizer[^]*Install llvm[^]*Ready/);
    expect(status).toBe(0);
  });

  test('fails, with the fix, where a run could not be made', async () => {
    const { status, stdout } = await run(['doctor'], {}, undefined, { TMPDIR: path.join(folder, 'missing') });
    expect(stdout).toMatch(/✖ temp folder[^]*Set TMPDIR/);
    expect(status).toBe(2);
  });
});
