export type Phase = 'load' | 'setup' | 'call' | 'async' | 'gc' | 'exit';

/** A return address, or the faulting instruction, as an offset from its module's load bias. */
export interface RawFrame {
  /** An absolute path; empty for code that V8 generated. */
  module: string;
  offset: number;
  /** The offset of its function's first instruction, where the unwinder knew it. */
  start?: number;
}

/** What the probe's signal handler saw. */
export interface CrashRecord {
  signal: string;
  /** `si_code` */
  code: number;
  address: bigint;
  access?: 'read' | 'write' | 'execute';
  stackPointer: bigint;
  mainThread: boolean;
  /** Innermost first. Callers' offsets point into the call instruction. */
  frames: RawFrame[];
  /** What detectors added. `detector` names the one that ended the process, `native` the running export. */
  facts?: Record<string, string>;
  /** Further stacks by title: `allocated`, `freed`. */
  stacks?: Record<string, RawFrame[]>;
}

/** All that is known of how a child ended before its work did. */
export interface ExitInfo {
  signal?: string;
  status?: number;
  /** Set when the watchdog ended it. */
  limit?: 'time' | 'memory' | 'disk' | 'threads';
  record?: CrashRecord;
  /** The end of what it printed. */
  output: string;
  phase: Phase;
  /** compute-sanitizer's XML, if the child ran under it. */
  deviceReport?: string;
}
