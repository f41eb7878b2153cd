// recorded/ holds what the addons of test/gpu and compute-sanitizer 2025.3 gave on an H100, with the folders
// renamed and Node's own frames left out of the crashes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDeviceReport } from '../../../../src/detect/checks/cuda/sanitizer-report.js';
import { cudaFault } from '../../../../src/detect/checks/cuda/faults.js';
import { FAULTS, SANITIZER_FAULTS } from '../../../gpu/faults.mjs';

const read = (name: string) => readFileSync(join(import.meta.dirname, 'recorded', name), 'utf8');
const crashes = read('crashes.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function diagnosisOf(name: string) {
  const crash = crashes.find((each) => each.name === name);
  const targetFrames = crash.record.frames.filter(({ module }: any) => module.includes('/kernels.node'));
  return cudaFault({ ...crash, lines: crash.output.split('\n'), targetFrames });
}

describe('crashes', () => {
  test.each(crashes.map(({ name }) => name).filter((name) => name in FAULTS))('%s', (name) => {
    const { kind, says } = FAULTS[name];
    expect(diagnosisOf(name)).toMatchObject({ kind, message: expect.stringContaining(says) });
  });

  test('the site is the kernel, whichever entry launched it', () => {
    expect(diagnosisOf('lookupAsync')?.site).toBe(diagnosisOf('lookup')?.site);
    expect(diagnosisOf('pipeline')?.site).toBe('cuda-trap decodeKernel(unsigned int)');
  });

  test('ignored errors differ by the place of the call', () => {
    expect(diagnosisOf('release')?.site).toMatch(/^cuda-ignored-error cudaFree( kernels\.node\+0x\w+)+$/);
  });

  test('without CUPTI the fault is still named', () => {
    expect(diagnosisOf('noCupti')?.site).toBe('cuda-illegal-address lookup');
    expect(diagnosisOf('noCuptiHost')?.message).toBe('read of device memory by the host');
  });

  test('a crash inside the driver is left to the other recognisers', () => {
    expect(diagnosisOf('nullArgument')).toBeUndefined();
  });

  test("the sanitizer's complaint proves nothing without its report", () => {
    expect(diagnosisOf('racecheck-reverse')?.excuse).toBeDefined();
  });
});

describe("compute-sanitizer's XML", () => {
  const file = '/project/test/gpu/fixture/device.h';

  test.each(Object.entries<any>(SANITIZER_FAULTS))('%s', (tool, { entry, kind, kernel }) => {
    const found = readDeviceReport(read(`${tool}-${entry}.xml`));
    expect(found).toMatchObject({ kind, devicePlace: { kernel, file } });
    expect(found?.site).toBe(`${kind} ${kernel} device.h:${found?.devicePlace.line}`);
  });

  test.each([
    ['readWord', 'cuda-misaligned-address', 22],
    ['decode', 'cuda-trap', 33],
  ])('%s', (entry, kind, line) => {
    const place = { kernel: `${entry}Kernel`, file, line };
    expect(readDeviceReport(read(`memcheck-${entry}.xml`))).toMatchObject({ kind, devicePlace: place });
  });

  test('a race names both accesses', () => {
    expect(readDeviceReport(read('racecheck-reverse.xml'))?.message).toMatch(/device\.h:58.*device\.h:60/);
  });

  test("a kernel without line information does not get a host frame's", () => {
    expect(readDeviceReport(read('memcheck-raw.xml'))?.devicePlace).toEqual({ kernel: 'fill' });
  });

  test.each(['memcheck-fixed.xml', 'memcheck-divide.xml'])('%s gives nothing', (name) => {
    expect(readDeviceReport(read(name))).toBeUndefined();
  });
});
