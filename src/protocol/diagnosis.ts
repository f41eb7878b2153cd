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
  /**
   * Where the site is a whole function: what a wild access touched or which question to Node-API failed, and the
   * instruction. Two crashes there that differ in both are two faults.
   */
  touched?: string;
  instruction?: string;
  /** What alike faults have in common. It orders the work of triage, and joins nothing. */
  cause: string;
  /** Set when the crash proves no fault, and says why, such as a limit of ours that ended it. */
  excuse?: string;
  /** With `excuse`, the kind of note that it makes: runaway-memory, disk or threads. */
  note?: string;
  /** For a segfault, whether it went through a null pointer plus an offset. Absent where that is not known. */
  nearNull?: boolean;
  /** Where in a kernel, as compute-sanitizer tells it. */
  devicePlace?: DevicePlace;
}
