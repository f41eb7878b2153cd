import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { cudaFault } from '../../../../src/detect/checks/cuda/faults.js';
import { runtimeErrorName } from '../../../../src/detect/checks/cuda/runtime-errors.js';
import { findCudaHeaders } from '../../../../src/executor/cuda/headers.js';

const [header] = findCudaHeaders();

const diagnosisOf = (facts: object, limit?: string) =>
  cudaFault({ record: { facts, frames: [] }, limit, lines: [], targetFrames: [] });

test.each([
  ['cudaLaunchKernel', 9, 'cudaErrorInvalidConfiguration'],
  ['cudaStreamDestroy', 400, 'cudaErrorInvalidResourceHandle'],
  ['cudaFree', 12345, 'an unknown error'],
  ['cuStreamDestroy', 400, 'CUDA_ERROR_INVALID_HANDLE'],
])('a failure of %s with %d is named %s', (cudaFunction, status, name) => {
  const facts = {
    cudaFault: 'ignored-error',
    cudaFunction,
    cudaStatus: `${status}`,
    cudaError: 'CUDA_ERROR_INVALID_HANDLE',
  };
  expect(diagnosisOf(facts)?.message).toContain(`(${name})`);
});

test.skipIf(!header)("the names up to CUDA 13.0 are those of the toolkit's header", () => {
  const text = readFileSync(join(dirname(header), 'driver_types.h'), 'utf8');
  const named = [...text.matchAll(/^\s+(cudaError\w+)\s*=\s*(\d+)/gm)]
    .map(([, name, status]) => [runtimeErrorName(Number(status)), name])
    .filter(([ours]) => ours !== 'an unknown error');
  expect(named.length).toBeGreaterThan(100);
  expect(named.filter(([ours, theirs]) => ours !== theirs)).toEqual([]);
});

test("a kernel or code that JavaScript chose is not the addon's fault", () => {
  expect(diagnosisOf({ cudaKernel: 'k' }, 'time')?.excuse).toBeUndefined();
  expect(diagnosisOf({ cudaKernel: 'k', cudaChosen: 'yes' }, 'time')).toMatchObject({ note: 'slow' });
  expect(diagnosisOf({ cudaHasCode: 'yes', cudaRunning: 'cuModuleLoadData' })).toMatchObject({
    note: 'loaded-library',
  });
  expect(diagnosisOf({ cudaUnchecked: 'program', cudaHasCode: 'yes' })).toBeUndefined();
});
