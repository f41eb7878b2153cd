/** The faults that fixture/kernels.node has and kernels_fixed.node has not, by entry. `says` is in the message. */
export const FAULTS = {
  lookup: { kind: 'cuda-illegal-address', says: 'lookupKernel' },
  lookupAsync: { kind: 'cuda-illegal-address', says: 'lookupKernel' },
  readWord: { kind: 'cuda-misaligned-address', says: 'readWordKernel' },
  divide: { kind: 'cuda-assertion', says: '`divisor != 0` failed in kernel divideKernel' },
  decode: { kind: 'cuda-trap', says: 'decodeKernel' },
  pipeline: { kind: 'cuda-trap', says: 'decodeKernel' },
  spread: { kind: 'cuda-ignored-error', says: 'cudaLaunchKernel' },
  spreadAsync: { kind: 'cuda-ignored-error', says: 'cudaLaunchKernel' },
  release: { kind: 'cuda-ignored-error', says: 'cudaFree' },
  upload: { kind: 'cuda-ignored-error', says: 'cudaMemcpy' },
  fill: { kind: 'cuda-overrun', says: 'in allocate, by kernel fillKernel' },
  iota: { kind: 'cuda-overrun', says: 'in iota, by kernel fillKernel' },
  first: { kind: 'cuda-host-access', says: 'cudaMalloc in allocate' },
  tally: { kind: 'cuda-leak', says: 'cudaMalloc in tally' },
  countDown: { kind: 'hang', says: 'countDownKernel' },
};

/** Those that only one of compute-sanitizer's tools sees. */
export const SANITIZER_FAULTS = {
  memcheck: { entry: 'last', kind: 'cuda-illegal-address', kernel: 'lastKernel' },
  racecheck: { entry: 'reverse', kind: 'cuda-race', kernel: 'reverseKernel' },
  initcheck: { entry: 'accumulate', kind: 'cuda-uninitialised', kernel: 'accumulateKernel' },
};

/** Those of fixture/driver.node, which driver_fixed.node has not. */
export const DRIVER_FAULTS = {
  cuLaunchKernel: { kind: 'cuda-ignored-error', says: 'cuLaunchKernel failed' },
  cuMemcpyDtoH: { kind: 'cuda-short-buffer', says: 'cuMemcpyDtoH was told to write' },
  cuStreamSynchronize: { kind: 'segfault', says: 'at 0x' },
};
