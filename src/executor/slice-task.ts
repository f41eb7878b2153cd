// A slice on its way to a child, and what comes back. Both are plain data, which can cross a queue.
import type { Gain } from '../target/coverage/coverage.js';
import type { Slice } from '../mutate/slice.js';
import type { Surface, Watch } from '../program/program.js';
import type { LaunchSpec } from './executor-config.js';
import type { RawResult } from './run.js';

export interface SliceTask {
  surface: Surface;
  slice: Slice;
  /** The entries whose calls are counted. */
  names: string[];
  callMs: number;
  /** It may run in a child that has run other slices. */
  reuse: boolean;
  /** It is not expected to reach CUDA, so its child needs no context. */
  isOffCard?: boolean;
  /** It runs under this tool of compute-sanitizer. */
  tool?: Watch['device'];
}

export interface SliceResult {
  raw: RawResult;
  gain?: Gain;
  isRemote?: boolean;
}

/** Runs a slice, here or on a worker. */
export interface SliceExecutor {
  runSlice(spec: LaunchSpec, task: SliceTask): Promise<SliceResult>;
}
