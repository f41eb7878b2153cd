// The whole fuzzer on the driver-API fixture, with simulated-driver.cc in place of a GPU. test/gpu/ has the real one.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { findCudaHeaders } from '../../../../src/executor/cuda/headers.js';
import { compile } from '../../../target/coverage/addons.js';
import { DRIVER_FAULTS } from '../../../gpu/faults.mjs';
import { cli, entryOf, findingOf, fuzz, logged, readOutput, startFuzzing } from '../../../support/cli.js';
import { ROOT } from '../../../support/fixtures.js';
import { scratch } from '../../../support/scratch.js';

const [header] = findCudaHeaders();
const CALLS = 150_000;

describe.skipIf(!header)('a binding of the driver API', () => {
  const home = scratch({ 'lib64/.keep': '' });
  const libraries = join(home, 'lib64');
  const place = { env: { CUDA_HOME: home, LD_LIBRARY_PATH: libraries } };
  let faulty: string, fixed: string;

  beforeAll(async () => {
    const source = join(import.meta.dirname, 'simulated-driver.cc');
    execFileSync('g++', ['-shared', '-fPIC', '-Wl,-soname,libcuda.so.1', '-o', 'libcuda.so.1', source], {
      cwd: libraries,
    });
    for (const name of ['libcupti.so', 'libnvrtc.so.13']) symlinkSync('libcuda.so.1', join(libraries, name));
    [faulty, fixed] = await Promise.all(
      [0, 1].map((isFixed) =>
        compile(join(ROOT, 'test/gpu/fixture/driver.cc'), `-I${dirname(header)}`, `-DFIXED=${isFixed}`),
      ),
    );
  });

  test('each planted fault is one cause, whose script starts CUDA itself', async () => {
    const run = await fuzz(faulty, CALLS, ['--require-gpu'], place);
    const { report, out } = run;
    expect(report.findings.map((finding) => finding.function).sort()).toEqual(Object.keys(DRIVER_FAULTS));
    for (const [entry, { kind, says }] of Object.entries(DRIVER_FAULTS))
      expect(findingOf(report, entry)).toMatchObject({ kind, message: expect.stringContaining(says) });
    const [copy, forged] = [findingOf(report, 'cuMemcpyDtoH'), findingOf(report, 'cuStreamSynchronize')];
    expect(copy).toMatchObject({ causeNumber: 1, use: 'documented', access: 'write' });
    expect(readOutput(run, copy.repro)).toMatch(/cuInit\(0\)[^]*cuCtxSetCurrent[^]*cuMemAlloc/);
    expect(forged).toMatchObject({ causeNumber: 3, use: 'misuse', confirmed: { plainNode: true } });
    expect(forged.explanation?.cause).toContain('as a stream');
    expect((await cli(['replay', out], place)).status).toBe(1);
    expect((await cli(['replay', out, '--against', fixed], place)).status).toBe(0);
  });

  test('the twin is clean, and a kernel is compiled, loaded and launched', async () => {
    const { report, stdout } = await fuzz(fixed, CALLS, ['--require-gpu'], place);
    expect(report.findings).toEqual([]);
    expect(report.functions.filter(({ status }) => status !== 'passed')).toEqual([]);
    const { functions, arguments: roles } = entryOf(report, 'cuLaunchKernel').cuda;
    expect(functions).toEqual(['cuLaunchKernel', 'cuStreamSynchronize']);
    expect(roles.map(({ argument, role }) => `${argument} ${role}`)).toEqual(
      expect.arrayContaining([
        'argument 0 function',
        'argument 1[…] grid',
        'argument 2[…] block',
        'argument 5[…] address',
      ]),
    );
    expect(entryOf(report, 'add').cuda).toEqual({ verdict: 'not-reached', functions: [], arguments: [] });
    expect(stdout).toContain('19 reached CUDA, 1 did not reach CUDA');
  });

  test('with --cuda-sanitizer, an entry that needs the handles of others runs under the tool again and again', async () => {
    const tools = scratch({
      starts: '',
      // Its own options end with the files for its log and its report.
      'compute-sanitizer/compute-sanitizer': `#!/bin/sh
        echo >> "\${0%/*}/../starts"
        while [ "$1" != --log-file ]; do shift; done
        : > "$2"
        shift 5
        exec "$@"`,
    });
    chmodSync(join(tools, 'compute-sanitizer/compute-sanitizer'), 0o755);
    symlinkSync(libraries, join(tools, 'lib64'));
    const args = ['--require-gpu', '--only', 'cuMemcpyDtoH', '--cuda-sanitizer', 'memcheck'];
    const { report } = await fuzz(fixed, 40_000, args, { env: { ...place.env, CUDA_HOME: tools } });
    expect(report.findings).toEqual([]);
    expect(entryOf(report, 'cuMemcpyDtoH').status).toBe('passed');
    expect(readFileSync(join(tools, 'starts'), 'utf8').length).toBeGreaterThan(1);
  });

  test('a timed run fuzzes only what does not reach CUDA beside the card', async () => {
    const args = ['--require-gpu', '--only', 'add', '--only', 'cuInit', '--time', '3s', '--jobs', '2'];
    const slices = logged(await startFuzzing(fixed, args, place).finish(), 'slice');
    expect(new Set(slices.filter(({ offCard }) => offCard).map(({ entry }) => entry))).toEqual(
      new Set(['add']),
    );
  });
});
