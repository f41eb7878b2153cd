export interface DevicePlace {
  kernel: string;
  /** Known if the kernel was built with `-lineinfo` or `-G`. */
  file?: string;
  line?: number;
}

/** What a crash means. */
export interface Diagnosis {
  /** segfault, abort, assertion, uncaught-exception, panic, fatal-error, stack-overflow, exit, hang, unwired, ... */
  kind: string;
  message: string;
  /** Tells this fault from others in one binary. The same across seeds, machines and load addresses. */
  site: string;
  /** Shared by faults that one fix would cure, across functions. */
  cause: string;
  /** Set when the crash proves no fault, and says why: our limit, our sandbox. */
  excuse?: string;
  /** With `excuse`, the kind of note that it makes: runaway-memory, disk, threads, sandbox or killed. */
  note?: string;
  /** For a segfault, whether it went through a null pointer plus an offset. Absent where that is not known. */
  nearNull?: boolean;
  /** Where in a kernel, as compute-sanitizer tells it. */
  devicePlace?: DevicePlace;
}
