import type { Kind } from '../../crash/kinds.js';

export const CUDA_KINDS: Record<string, Kind> = {
  'cuda-short-buffer': {
    title: 'Copy past the end of a buffer',
    severity: 'write',
    byAccess: true,
    cause:
      'A count of bytes goes to CUDA unchecked. CUDA knows how long device memory is, but not how long a JavaScript buffer is.',
    fix: "Compare the count with the buffer's length before the copy, and throw.",
  },
  'cuda-illegal-address': {
    title: 'Illegal address in a kernel',
    severity: 'write',
    byAccess: true,
    cause:
      'A kernel got a null, freed or host pointer, or an index far out of range. The CUDA context cannot be used afterwards.',
    fix: 'Check pointers, sizes and indices on the host before the launch.',
  },
  'cuda-uninitialised': {
    title: 'Read of uninitialised device memory',
    severity: 'read',
    cause: 'Device memory is read, or copied back, before all of it was written.',
    fix: 'Clear it with `cudaMemset`, or read only the part that was written.',
  },
  'cuda-host-access': {
    title: 'Device memory used by the host',
    severity: 'read',
    byAccess: true,
    cause: 'Host code dereferences a pointer to device memory.',
    fix: 'Copy the data with `cudaMemcpy`, or allocate managed memory.',
  },
  'cuda-race': {
    title: 'Data race in a kernel',
    severity: 'read',
    cause:
      'Threads of a block use the same shared memory with no barrier between a write and another access.',
    fix: 'Add `__syncthreads()` between them, or use atomic operations.',
  },
  'cuda-misaligned-address': {
    title: 'Misaligned address in a kernel',
    severity: 'abort',
    cause: 'A byte offset from the caller is cast to a pointer to a wider type.',
    fix: "Refuse offsets that are no multiple of the type's size.",
  },
  'cuda-assertion': {
    title: 'Failed assertion in a kernel',
    severity: 'abort',
    cause:
      'A device `assert` stands in for a check of arguments. The CUDA context cannot be used afterwards.',
    fix: 'Check on the host before the launch, and throw.',
  },
  'cuda-trap': {
    title: 'Trap in a kernel',
    severity: 'abort',
    cause: 'A kernel ran `__trap()` or an illegal instruction, or overflowed its stack.',
    fix: 'Check the input on the host, or report the error through a flag in device memory.',
  },
  'cuda-ignored-error': {
    title: 'Ignored CUDA error',
    severity: 'abort',
    cause: 'A CUDA call or launch failed and the function returned as if it had worked.',
    fix: 'Check each status, call `cudaGetLastError()` after each launch, and throw.',
  },
  'cuda-leak': {
    title: 'Leak of device memory',
    severity: 'leak',
    isFoundByTrial: true,
    cause: 'An early return skips `cudaFree`, or an object has no finalizer.',
    fix: 'Tie the allocation to a scope or a finalizer.',
  },
};
