// The kinds of finding, for SARIF rules, the pages and docs/findings.md, which a test holds to this table.

/** Worst first. */
export const SEVERITIES = ['write', 'read', 'null', 'abort', 'hang', 'leak'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const SEVERITY_NAMES: Record<Severity, string> = {
  write: 'memory write',
  read: 'read or disclosure',
  null: 'null dereference',
  abort: 'abort',
  hang: 'hang',
  leak: 'leak',
};

/** `cause` and `fix` are sentences in which only code spans are markup. */
export interface Advice {
  title: string;
  cause: string;
  fix: string;
}

export interface Kind extends Advice {
  severity: Severity;
  /** A finding's own `access`, where it has one, decides between `write` and `read`. */
  byAccess?: true;
}

export const KINDS: Record<string, Kind> = {
  'buffer-overrun': {
    title: 'Access outside a buffer argument',
    severity: 'write',
    byAccess: true,
    cause:
      "An offset or length from JavaScript is not checked against the buffer's size, or a loop rounds its count up to a word or vector.",
    fix: 'Check offset and length against the byte length of each buffer, without integer overflow, and handle the tail byte by byte.',
  },
  'heap-overrun': {
    title: 'Access outside a heap block',
    severity: 'write',
    byAccess: true,
    cause:
      "The block's size and the loop over it are computed differently: an overflowed product, a missing terminator, a vector tail.",
    fix: 'Compute the size once, with an overflow check, and bound every access by it. The `allocated` stack shows the block.',
  },
  'use-after-free': {
    title: 'Use of freed memory',
    severity: 'write',
    byAccess: true,
    cause:
      'A pointer outlives its block: the object was closed or collected, or a callback or getter detached the buffer.',
    fix: 'Clear the pointer where the block is freed, hold a reference while it is in use, and fetch it again after JavaScript has run.',
  },
  'double-free': {
    title: 'Memory freed twice',
    severity: 'write',
    cause: 'Both `close()` and the finalizer free the block, or `close()` runs twice.',
    fix: 'Give the block one owner, and clear the pointer when it is freed.',
  },
  'invalid-free': {
    title: 'Free of what was not allocated',
    severity: 'write',
    cause:
      "The pointer was moved after `malloc` gave it, or it points into a buffer, a stack or another allocator's block.",
    fix: 'Keep the pointer that the allocator gave, and free it with the function that matches.',
  },
  'heap-corruption': {
    title: 'Damaged heap',
    severity: 'write',
    cause:
      "An earlier overrun or bad `free` damaged the allocator's own data. The stack shows where that was noticed, not where it was done.",
    fix: 'Replay the finding against an AddressSanitizer build to find the writer, and bound that write.',
  },
  'stack-smashing': {
    title: 'Overrun of a stack buffer',
    severity: 'write',
    cause: 'Input is copied into a local array of fixed size.',
    fix: 'Check the length before the copy, or size the buffer from the input.',
  },
  fortify: {
    title: 'Overrun stopped by the C library',
    severity: 'write',
    cause: 'A call such as `memcpy`, `sprintf` or `FD_SET` was given more than its destination holds.',
    fix: 'Check the length or descriptor against the destination before the call.',
  },
  'cuda-overrun': {
    title: 'Access outside a device allocation',
    severity: 'write',
    byAccess: true,
    cause:
      'The grid is rounded up to whole blocks and the kernel does not check its index, or the allocation is too small.',
    fix: 'Return from threads whose index is past the count, and check counts against the allocation on the host.',
  },
  'cuda-illegal-address': {
    title: 'Illegal address in a kernel',
    severity: 'write',
    byAccess: true,
    cause:
      'A kernel got a null, freed or host pointer, or an index far out of range. The CUDA context cannot be used afterwards.',
    fix: 'Check pointers, sizes and indices on the host before the launch.',
  },
  segfault: {
    title: 'Segmentation fault',
    severity: 'read',
    byAccess: true,
    cause:
      "A pointer is null, stale or out of range: a failed call's result is used, an object is used after `close()`, or an index is not checked.",
    fix: 'Check the status of each Node-API call, the type and state of each handle and the range of each index, and throw if one is wrong.',
  },
  'bus-error': {
    title: 'Bus error',
    severity: 'read',
    byAccess: true,
    cause: 'A mapped file is accessed past its end, or an access is misaligned on a CPU that forbids that.',
    fix: "Check the offset against the file's size, and use `memcpy` for data that may be misaligned.",
  },
  uninitialised: {
    title: 'Uninitialised memory handed to JavaScript',
    severity: 'read',
    cause:
      'A result is allocated at its full size and filled only in part, so it discloses what the heap held before.',
    fix: 'Return only the bytes that were written, or zero the block.',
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
  abort: {
    title: 'Abort',
    severity: 'abort',
    cause:
      'The addon or a library calls `abort()` or `std::terminate` for a condition that the caller can bring about.',
    fix: 'Check for the condition first, and throw a JavaScript error.',
  },
  assertion: {
    title: 'Failed assertion',
    severity: 'abort',
    cause:
      'An `assert` stands in for a check of arguments or of a Node-API status. A release build without it may corrupt memory there.',
    fix: 'Replace it with a check that throws.',
  },
  'uncaught-exception': {
    title: 'Uncaught C++ exception',
    severity: 'abort',
    cause: 'A C++ exception leaves the addon, where nothing can catch it.',
    fix: 'Catch it in each export, worker and finalizer, and turn it into a JavaScript error.',
  },
  panic: {
    title: 'Rust panic',
    severity: 'abort',
    cause:
      "An `unwrap`, index or allocation fails on the caller's input, and the panic reaches the boundary to Node.",
    fix: 'Return a `Result`, and check sizes before allocating.',
  },
  'fatal-error': {
    title: 'Fatal error in Node-API or V8',
    severity: 'abort',
    cause:
      'The addon goes on after it threw, unwraps an empty `Maybe`, or passes V8 a value of the wrong type.',
    fix: 'Return right after throwing, and check each `Maybe` and each type before use.',
  },
  'stack-overflow': {
    title: 'Native stack overflow',
    severity: 'abort',
    cause:
      'Recursion follows a cyclic or deeply nested argument, or a local array takes its size from the input.',
    fix: 'Limit the depth, and put large arrays on the heap.',
  },
  arithmetic: {
    title: 'Arithmetic trap',
    severity: 'abort',
    cause: 'An integer is divided by zero, or the lowest integer by -1.',
    fix: 'Check the divisor, and throw a `RangeError`.',
  },
  'illegal-instruction': {
    title: 'Illegal instruction',
    severity: 'abort',
    cause:
      'The code reached a trap that the compiler put in, or was built for instructions that this CPU lacks.',
    fix: 'Check the input that leads to the trap, or choose the instruction set at run time.',
  },
  trap: {
    title: 'Trap or breakpoint',
    severity: 'abort',
    cause: 'A hardening check or a leftover debugging trap fired.',
    fix: 'Check the condition beforehand, and throw.',
  },
  signal: {
    title: 'Ended by a signal',
    severity: 'abort',
    cause: 'The addon raises a signal, or causes one such as SIGPIPE, that nothing handles.',
    fix: 'Report the error to the caller without the signal.',
  },
  exit: {
    title: 'Process ended by the addon',
    severity: 'abort',
    cause: 'The addon or a library calls `exit()` on an error.',
    fix: "Throw instead, or install the library's error handler.",
  },
  unwired: {
    title: 'Function that is not wired up',
    severity: 'abort',
    cause:
      'A function is declared or called, but its source file, library or export is missing from the build.',
    fix: 'Add it to the build, or remove the declaration.',
  },
  'undefined-behaviour': {
    title: 'Undefined behaviour',
    severity: 'abort',
    cause:
      'UndefinedBehaviorSanitizer saw a signed overflow, a bad shift or conversion, or a null or misaligned pointer.',
    fix: 'Check the range of the value before the operation that the message names.',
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
  hang: {
    title: 'Hang',
    severity: 'hang',
    cause: 'A loop does not advance for some input, or a lock is taken twice.',
    fix: 'Refuse the input that stalls the loop, and release locks on every path. For a call that is only slow, raise `--timeout`.',
  },
  leak: {
    title: 'Leak',
    severity: 'leak',
    cause:
      'Memory, a descriptor, a thread or a reference is not released on some path, most often one that throws.',
    fix: 'Tie the resource to a scope or a finalizer. The `allocated` stack shows where it was taken.',
  },
  'cuda-leak': {
    title: 'Leak of device memory',
    severity: 'leak',
    cause: 'An early return skips `cudaFree`, or an object has no finalizer.',
    fix: 'Tie the allocation to a scope or a finalizer.',
  },
};

const UNKNOWN: Kind = {
  title: 'Fault',
  severity: 'abort',
  byAccess: true,
  cause: 'This version of binding-fuzz has no description of this kind.',
  fix: 'Run the script under a debugger, and start from the innermost frame in the addon.',
};

export function kindOf(kind: string): Kind {
  return (Object.hasOwn(KINDS, kind) && KINDS[kind]) || UNKNOWN;
}
