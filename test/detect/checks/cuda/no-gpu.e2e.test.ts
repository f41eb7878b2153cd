import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findGpu } from '../../../../src/executor/cuda/gpu.js';
import { cudaSetup } from '../../../../src/executor/cuda/setup.js';
import { findCuptis, findSanitizer } from '../../../../src/executor/cuda/toolkit.js';
import { explainMissingDriver, usesCuda } from '../../../../src/executor/cuda/uses-cuda.js';
import { locateProbe, type ProbeFiles } from '../../../../src/executor/probe/locate.js';
import '../../../gpu/build.mjs';
import { EXAMPLE, FAULTY } from '../../../gpu/harness.mjs';
import { cli, entryOf, fuzzThoroughly } from '../../../support/cli.js';
import { addonPath, ROOT } from '../../../support/fixtures.js';
import { scratch } from '../../../support/scratch.js';

const probe = locateProbe() as ProbeFiles;
const hasNvcc = spawnSync('nvcc', ['--version']).status === 0;
const HIDDEN = 'CUDA_VISIBLE_DEVICES=';

/** A library linked to an empty one of the given name, which is then removed. */
function linkedTo(name: string, source = ''): string {
  const folder = scratch({ 'empty.c': '', 'addon.c': source });
  const link = (...args: string[]) => execFileSync('gcc', ['-shared', '-fPIC', ...args], { cwd: folder });
  link('empty.c', '-o', name, `-Wl,-soname,${name}`);
  link('addon.c', '-o', 'addon.node', '-Wl,--no-as-needed', name);
  rmSync(join(folder, name));
  return join(folder, 'addon.node');
}

/** Which of these calls reach CUDA, in one process. */
function reached(addon: string, calls: string[]): boolean[] {
  const script = `
    import { createRequire } from 'node:module';
    import { start } from './dist/detect/checks/cuda-reach/child.js';
    const [probeFile, addonFile, use] = process.argv.slice(1);
    const require = createRequire(probeFile), probe = require(probeFile);
    const told = new Set();
    const journal = { send: ({ entry }) => told.add(entry) };
    const watcher = start({ probe, journal, launch: { cuda: { gpu: false, use } } });
    const addon = require(addonFile);
    probe.adoptModules();
    const attempt = (call, at) => {
      try { eval('addon.' + call); } catch {}
      watcher.afterCall(false, undefined, [], String(at));
      return told.has(String(at));
    };
    console.log(JSON.stringify(${JSON.stringify(calls)}.map(attempt)));`;
  const args = ['--input-type=module', '-e', script, probe.addon, addon, String(usesCuda([addon]))];
  const options = { cwd: ROOT, env: { CUDA_VISIBLE_DEVICES: '' }, encoding: 'utf8' } as const;
  return JSON.parse(execFileSync(process.execPath, args, options));
}

describe('usesCuda', () => {
  test.each([
    ['libcuda.so.1', '', 'driver'],
    ['libcudart.so.13', '', 'runtime'],
    ['libcublasLt.so.12', '', 'runtime'],
    ['libother.so', 'const char* driver = "libcuda.so.1";', 'dlopen'],
    ['libother.so', 'const char* first = "cuInit";', 'dlopen'],
    ['libcurl.so.4', 'const char* word = "cuda";', undefined],
  ])('linked to %s, with %j', (library, source, use) => {
    expect(usesCuda([linkedTo(library, source)])).toBe(use);
  });

  test('an ordinary addon does not', () => expect(usesCuda([addonPath('sound')])).toBeUndefined());
});

describe.skipIf(!hasNvcc)('addons with the static runtime', () => {
  test('are recognised', () =>
    expect([usesCuda([FAULTY]), usesCuda([EXAMPLE])]).toEqual(['runtime', 'runtime']));

  test('get a report that lists no detector that needs the GPU or the heap', async () => {
    const { report } = await fuzzThoroughly(FAULTY, 200, [
      '--jobs',
      '1',
      '--env',
      HIDDEN,
      '--only',
      'reserve',
    ]);
    expect(report.environment.detectors).toEqual([
      'signals',
      'signatures',
      'usage',
      'formats',
      'workers',
      'collection',
      'guarded-arguments',
    ]);
    expect(entryOf(report, 'reserve')).toMatchObject({ status: 'untested', reason: 'no GPU' });
  });

  test('each call that reaches CUDA is seen, and no other', () => {
    const calls = ['add(1, 2)', 'reserve(1)', 'add(1, 2)', 'lookup(1)', 'lookup("x")', 'reserve(1)'];
    expect(reached(FAULTY, calls)).toEqual([false, true, false, true, false, true]);
    expect(reached(EXAMPLE, ['cuInit(0)', 'cuInit(0)', 'cudaGetDevice([])'])).toEqual([true, true, true]);
  });
});

test.skipIf(existsSync('/dev/nvidiactl'))('an addon linked to a missing driver gets the cause', () => {
  const addon = linkedTo('libcuda.so.1');
  const { stderr } = spawnSync(process.execPath, ['-r', addon, '-e', ''], { encoding: 'utf8' });
  expect(explainMissingDriver(addon, stderr)).toMatch(/linked to the NVIDIA driver/);
  expect(explainMissingDriver(addon, stderr.replaceAll('libcuda', 'libcudart'))).toBeUndefined();
});

test('without a GPU the run goes on with a note, unless it needs one', async () => {
  const gpu = await findGpu({ env: [HIDDEN] }, probe);
  expect(gpu).toEqual({ unavailable: expect.stringMatching(/no NVIDIA driver|cuInit gave/) });
  const options = { gpuMemoryBytes: 1, requireGpu: false };
  const setup = cudaSetup(options, gpu, 'runtime');
  expect(setup).toMatchObject({ settings: { gpu: false }, notes: [expect.stringContaining('no GPU')] });
  expect(setup.widen({ read: [], write: [] })).toEqual({ read: [], write: [] });
  expect(() => cudaSetup({ ...options, requireGpu: true }, gpu, 'runtime')).toThrow(/--require-gpu.*no GPU/);
  expect(() => cudaSetup({ ...options, cudaSanitizer: 'memcheck' }, gpu, 'runtime')).toThrow(/no GPU/);
});

test('--require-gpu holds for an addon that shows no sign of CUDA', async () => {
  const { status, stderr } = await cli([addonPath('sound'), '--require-gpu', '--env', HIDDEN]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('there is no GPU')]);
});

test("children get WSL2's device, and a cache for compiled PTX that outlasts them", () => {
  const devices = scratch({ dxg: '', nvidia0: '', sda: '' });
  const gpu = { name: 'a GPU', driver: '1', library: '/none/libcuda.so.1', device: '0' };
  const { widen, env } = cudaSetup({ gpuMemoryBytes: 1 }, gpu, 'driver', '/cache', devices);
  expect(widen({ read: [], write: [] }).write.sort()).toEqual(
    ['/cache', join(devices, 'dxg'), join(devices, 'nvidia0')].sort(),
  );
  expect(env.CUDA_CACHE_PATH).toBe('/cache');
});

test("a toolkit's parts are found from CUDA_HOME, the program before its script", () => {
  const [cupti, sanitizer] = ['extras/CUPTI/lib64/libcupti.so.12', 'compute-sanitizer/compute-sanitizer'];
  const home = scratch({ [cupti]: '', [sanitizer]: '', 'bin/compute-sanitizer': '' });
  expect(findCuptis({ CUDA_HOME: home })[0]).toBe(join(home, cupti));
  expect(findSanitizer({ CUDA_HOME: home })).toBe(join(home, sanitizer));
});

test.each([
  ['no', 'EPERM EPERM EPERM EPERM EACCES'],
  ['yes', 'ENOTTY ENOTTY ENOTTY EPERM done'],
])(
  "with --gpu %s the sandbox answers the driver's requests, another ioctl and a thread's name: %s",
  (gpu, answers) => {
    const script = `
import errno, fcntl, os
def attempt(action):
    try: action(); return 'done'
    except OSError as error: return errno.errorcode[error.errno]
pipe = os.pipe()[0]
ioctls = [attempt(lambda: fcntl.ioctl(pipe, request, 0)) for request in (0x4020462a, 0x30000001, 0xc0104714, 0x5412)]
print(*ioctls, attempt(lambda: open(f'/proc/self/task/{os.getpid()}/comm', 'w').write('name')))`;
    const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)']).toString().trim();
    const args = ['--read', '/', '--gpu', gpu, '--', python, '-c', script];
    expect(execFileSync(probe.launcher, args, { encoding: 'utf8' }).trim()).toBe(answers);
  },
);
