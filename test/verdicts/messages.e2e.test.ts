// Trouble with the machine or the set-up, which a run must name.
import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { cli, findingOf, fuzz, readOutput, startFuzzing } from '../support/cli.js';
import { addonPath, ROOT } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { PASSWORD, startRedis } from '../support/redis.js';
import { scratch } from '../support/scratch.js';

const CLI = join(ROOT, 'dist/cli.js');
const SOUND = addonPath('layers_fixed');
const NOBODY = { uid: 65534, gid: 65534 };

/** Runs the command line in a shell, after `prelude`. */
function after(prelude: string, args: string[], options: SpawnSyncOptions = {}, wrapper: string[] = []) {
  const [file, ...rest] = [
    ...wrapper,
    'bash',
    '-c',
    `${prelude} && exec "$@"`,
    'bash',
    process.execPath,
    CLI,
    ...args,
  ];
  const { status, stdout, stderr } = spawnSync(file, rest, { cwd: scratch(), encoding: 'utf8', ...options });
  return { status, printed: `${stdout}${stderr}` };
}

test('a second run on one output folder is refused, and a killed one leaves no lock', async () => {
  const cwd = scratch();
  const first = startFuzzing(SOUND, ['--jobs', '1'], { cwd });
  await first.until(({ totals }) => totals.calls > 0);
  const second = await cli([SOUND, '--calls', '10'], { cwd });
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining('Another run is writing') });
  first.child.kill('SIGKILL');
  await first.ended;
  const third = await fuzz(SOUND, 10, [], { cwd });
  expect([third.status, readdirSync(third.out).filter((name) => /edited|lock/.test(name))]).toEqual([0, []]);
});

test.runIf(spawnSync(process.execPath, [CLI, '--version'], NOBODY).status === 0)(
  'too low a limit on processes is named',
  () => {
    const cwd = scratch();
    chmodSync(cwd, 0o777);
    copyFileSync(SOUND, join(cwd, 'sound.node'));
    const run = after('ulimit -u 24', ['./sound.node', '--time', '2s'], { ...NOBODY, cwd });
    expect(run).toEqual({ status: 2, printed: expect.stringContaining('ulimit -u is 24') });
  },
);

test('with too little address space a run goes on without coverage, and says so', () => {
  const cwd = scratch();
  expect(
    after('ulimit -v 8000000', [addonPath('layers'), '--calls', '20', '--jobs', '1'], { cwd }).status,
  ).toBe(1);
  const { notes, environment } = JSON.parse(
    readFileSync(join(cwd, 'binding-fuzz-report/report.json'), 'utf8'),
  );
  expect(notes).toContainEqual(
    expect.objectContaining({ kind: 'coverage', message: expect.stringContaining('ulimit -v') }),
  );
  expect(environment.detectors).not.toContain('coverage');
  expect(after('ulimit -v 8000000', ['doctor']).printed).toMatch(/coverage.*address space/);
});

test.runIf(spawnSync('unshare', ['--mount', 'true']).status === 0)('a full temporary folder is named', () => {
  const folder = scratch();
  const fill = `mount -t tmpfs -o size=64k none "$TMPDIR" && head -c 64k /dev/zero > "$TMPDIR/all" && mount --bind "$TMPDIR" /dev/shm`;
  for (const args of [[SOUND, '--calls', '10'], ['doctor']]) {
    const run = after(fill, args, { env: { ...process.env, TMPDIR: folder } }, ['unshare', '--mount']);
    expect(run).toEqual({ status: 2, printed: expect.stringContaining(`${folder} is full`) });
  }
});

test('a function among the samples is called, also by the script', async () => {
  const index = `
    const { frameCount } = require('./layers.node');
    exports.run = (options) => (options?.key?.(20, 22) === 'sum 42' ? frameCount(Buffer.alloc(1), 0) : 0);`;
  const config = 'module.exports = { entries: { run: { samples: [[{ key: (a, b) => `sum ${a + b}` }]] } } };';
  const cwd = scratch({
    'package.json': '{"name":"keys"}',
    'index.js': index,
    'binding-fuzz.config.cjs': config,
  });
  copyFileSync(addonPath('layers'), join(cwd, 'layers.node'));
  const run = await fuzz('.', 10, ['--surface', 'public'], { cwd });
  const { repro } = findingOf(run.report, 'run');
  expect(readOutput(run, repro)).toContain('config.entries.run.samples');
  expect((await runNode([join(run.out, repro)])).signal).toBe('SIGFPE');
  expect((await cli(['replay', run.out], { cwd })).status).toBe(1);
});

test('a Redis that has gone for good is a note', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const started = startFuzzing(SOUND, ['--time', '3s', '--jobs', '1', '--redis', redis.url]);
  await started.until(({ totals }) => totals.calls > 0);
  await redis.stop();
  const { status, report } = await started.finish();
  expect([status, report.notes]).toMatchObject([0, [{ kind: 'redis' }]]);
});

test('REDISS:// is TLS too, and names its server', async () => {
  const names: string[] = [];
  const tls = createTlsServer({
    SNICallback: (name, done) => (names.push(name), done(new Error('no certificate'))),
  });
  const server = createServer((socket) => tls.emit('connection', socket)).listen(0, 'localhost');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `REDISS://:${PASSWORD}@localhost:${(server.address() as AddressInfo).port}`;
  expect((await cli(['worker', SOUND, '--redis', url])).status).toBe(2);
  expect(names[0]).toBe('localhost');
});
