// The checks that need a GPU, through the command line. Needs `npm run build`, and no development dependency
// once the addons are built. One check alone: node --test-name-pattern=benchmark test/gpu/run.mjs
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchRates, stickyFaultSeconds } from './bench.mjs';
import { DRIVER_FAULTS, FAULTS, SANITIZER_FAULTS } from './faults.mjs';
import { EXAMPLE, FAULTY, FIXED, blamed, cli, fixture, fuzz, fuzzTogether, newFolder } from './harness.mjs';

if (
  ![FAULTY, FIXED, EXAMPLE, fixture('pools')].every(existsSync) ||
  existsSync(new URL('../../node_modules/cmake-js', import.meta.url))
)
  await import('./build.mjs');

const entryOf = (report, name) => report.functions.find((entry) => entry.name === name);

async function expectFaults(context, entries, options) {
  const { report, out } = fuzz(FAULTY, ...options);
  for (const entry of entries) {
    await context.test(entry, () => {
      const { kind, says } = FAULTS[entry];
      const finding = report.findings.find((each) => each.function === entry && each.kind === kind);
      assert.ok(finding, `only ${blamed(report).join(', ')}`);
      assert.ok(finding.message.includes(says), finding.message);
      assert.equal(cli('replay', join(out, 'findings', finding.id)).status, 1);
    });
  }
  assert.deepEqual(blamed(report), entries.map((entry) => `${entry} ${FAULTS[entry].kind}`).sort());
  assert.equal(cli('replay', out, '--against', FIXED).status, 0);
}

test('doctor shows the driver, CUPTI and the sanitizer', () => {
  const { stdout } = cli('doctor');
  for (const shown of [/CUDA driver.*\d+\.\d+ on /, /libcupti\.so/, /\/compute-sanitizer/])
    assert.match(stdout, shown);
});

test('each planted fault is found, blamed on its entry, and replayed', (context) => {
  const entries = Object.keys(FAULTS).filter((entry) => entry !== 'countDown');
  return expectFaults(context, entries, ['--skip', 'countDown', '--time', '60s']);
});

// The kernel gives up after 3 s, so that must be many times the timeout.
test('a kernel that outlasts the timeout is a hang', (context) =>
  expectFaults(context, ['countDown'], ['--only', 'countDown', '--timeout', '200ms', '--time', '2s']));

test('the twin is clean', () => {
  const { status, report } = fuzz(FIXED, '--time', '10s');
  assert.deepEqual(blamed(report), []);
  assert.equal(status, 0);
  assert.deepEqual(
    report.functions.filter((entry) => entry.status !== 'passed'),
    [],
  );
  assert.ok(report.environment.gpu.name);
});

test('--gpu-memory caps device and pinned memory', () => {
  const config = join(newFolder(), 'config.cjs');
  const setup = `const addon = require(${JSON.stringify(FIXED)});
    const statuses = [addon.reserve(8), addon.reserve(32), addon.pin(8), addon.pin(32)].join();
    if (statuses !== '0,2,0,2') throw new Error(statuses);`;
  writeFileSync(config, `module.exports = { setup() { ${setup} } };`);
  const options = ['--config', config, '--only', 'add', '--calls', '100'];
  assert.equal(fuzz(FIXED, ...options, '--gpu-memory', '16m').status, 0);
  const uncapped = cli(FIXED, ...options, '--out', newFolder());
  assert.match(uncapped.stdout + uncapped.stderr, /0,0,0,0/);
});

for (const [tool, { entry, kind, kernel }] of Object.entries(SANITIZER_FAULTS)) {
  test(`${tool} gives the kernel, file and line`, () => {
    // The entry may first need a handle, and the search for its maker meets the other planted faults.
    const options = ['--cuda-sanitizer', tool, '--only', entry, '--time', '15s'];
    const { report } = fuzz(FAULTY, ...options);
    assert.deepEqual(blamed(report), [`${entry} ${kind}`]);
    assert.match(report.findings[0].message, new RegExp(`${kernel} \\(.*device\\.h:\\d+\\)`));
    assert.deepEqual(blamed(fuzz(FIXED, ...options).report), []);
  });
}

test("on the example, deprecated functions are skipped and the driver's crash does not end the run", () => {
  const { report } = fuzz(EXAMPLE, '--time', '60s');
  for (const name of ['cuGLInit', 'cudaGLUnregisterBufferObject', 'cuDeviceComputeCapability']) {
    assert.equal(entryOf(report, name).status, 'skipped');
    assert.match(entryOf(report, name).reason, /deprecated/);
    assert.equal(entryOf(report, name).cuda.verdict, 'deprecated');
  }
  const crash = report.findings.find((finding) => finding.function === 'cuGetErrorString');
  assert.equal(crash?.kind, 'segfault');
  assert.match(crash.frames[0].module, /^libcuda\.so/);
  assert.ok(report.complete);
  for (const name of ['cuPointerSetAttribute', 'cuMemcpyHtoD', 'cuLaunchKernel'])
    assert.equal(entryOf(report, name).status, 'passed', name);
  assert.deepEqual(
    blamed(report).filter((finding) => finding.includes(' cuda-')),
    [],
  );
});

test('driver API: each planted fault is found, and is one cause', () => {
  const { report, out } = fuzz(fixture('driver'), '--time', '30s');
  for (const [entry, { kind }] of Object.entries(DRIVER_FAULTS))
    assert.ok(blamed(report).includes(`${entry} ${kind}`), blamed(report).join(', '));
  const causes = new Set(report.findings.map((finding) => `${finding.function} ${finding.group}`));
  assert.equal(causes.size, Object.keys(DRIVER_FAULTS).length, blamed(report).join(', '));
  assert.equal(cli('replay', out, '--against', fixture('driver_fixed')).status, 0);
});

test('driver API: with ten seeds the twin is clean, and a kernel is compiled, loaded and launched', async (context) => {
  for (const seeds of [
    [1, 2, 3, 4, 5],
    [6, 7, 8, 9, 10],
  ])
    for (const report of await fuzzTogether(fixture('driver_fixed'), seeds, '--time', '60s'))
      await context.test(`seed ${report.seed}`, () => {
        assert.deepEqual(blamed(report), []);
        assert.deepEqual(entryOf(report, 'cuLaunchKernel').cuda.functions, [
          'cuLaunchKernel',
          'cuStreamSynchronize',
        ]);
      });
});

test('no capture of a stream is spoilt, and its graph is passed on', () => {
  const { report } = fuzz(fixture('graphs'), '--time', '15s', '--gpu-memory', '256m');
  assert.deepEqual(blamed(report), []);
  for (const name of ['record', 'runGraph', 'destroyGraph'])
    assert.equal(entryOf(report, name).status, 'passed', name);
});

test('--gpu-memory holds for mappings, pools, graphs and the heap of kernels', () => {
  const takers = ['borrow', 'growHeap', 'map', 'plan'];
  const { report } = fuzz(fixture('pools'), '--time', '10s', '--gpu-memory', '256m');
  assert.deepEqual(blamed(report), []);
  for (const name of takers) assert.equal(entryOf(report, name).status, 'passed', name);

  // Without the limit each of them makes the fixture abort.
  for (const name of takers) {
    const script = `for (let count = 0; count < 3; count++) require(process.argv[1]).${name}(63);`;
    assert.equal(spawnSync(process.execPath, ['-e', script, fixture('pools')]).signal, 'SIGABRT', name);
  }
});

test('benchmark: a small kernel is fuzzed at 80% of the rate of a bare loop, or more', (context) => {
  const { bare, fuzzed } = launchRates();
  context.diagnostic(`launches a second: ${Math.round(bare)} bare, ${Math.round(fuzzed)} fuzzed`);
  assert.ok(fuzzed >= 0.8 * bare);
});

test('benchmark: a sticky fault costs at most half a second', (context) => {
  const seconds = stickyFaultSeconds();
  context.diagnostic(`${seconds} s from a sticky fault to the next call`);
  assert.ok(seconds <= 0.5);
});
