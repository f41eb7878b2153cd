import { expect, test } from 'vitest';
import { findCudaHeaders } from '../../src/executor/cuda/headers.js';
import { readHeaderDeprecations } from '../../src/target/header-deprecations.js';

test.skipIf(findCudaHeaders().length === 0)('reads the installed toolkit', () => {
  const found = readHeaderDeprecations(findCudaHeaders());
  const old = ['cuGLInit', 'cudaGLUnregisterBufferObject', 'cuGLMapBufferObject_v2_ptds', 'cuCtxAttach'];
  const live = [
    'cuCtxCreate',
    'cuCtxCreate_v2',
    'cuPointerSetAttribute',
    'cudaSetDeviceFlags',
    'cuGLGetDevices',
  ];
  expect([...old, ...live].filter((name) => found.has(name))).toEqual(old);
});
