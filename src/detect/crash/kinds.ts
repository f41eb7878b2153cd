// What a kind of finding is, and the kinds that need no check. Each check brings its own.

/** Worst first. */
export const SEVERITIES = ['write', 'read', 'null', 'abort', 'hang', 'leak'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** `cause` and `fix` are sentences in which only code spans are markup. */
export interface KindText {
  title: string;
  cause: string;
  fix: string;
}

export interface Kind extends KindText {
  severity: Severity;
  /** A finding's own `access`, where it has one, decides between `write` and `read`. */
  byAccess?: true;
  /** A check finds it by running a program many times, so where the child stood at the verdict says nothing. */
  isFoundByTrial?: true;
}

export const CRASH_KINDS: Record<string, Kind> = {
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
    title: 'Panic in Rust or Zig',
    severity: 'abort',
    cause:
      "An `unwrap`, index or allocation fails on the caller's input, and the panic reaches the boundary to Node.",
    fix: 'Return an error, and check sizes before allocating.',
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
  hang: {
    title: 'Hang',
    severity: 'hang',
    cause: 'A loop does not advance for some input, or a lock is taken twice.',
    fix: 'Refuse the input that stalls the loop, and release locks on every path. For a call that is only slow, raise `--timeout`.',
  },
};
