// A slice or a loop on its way to a child, and what comes back. Both are plain data, which can cross a queue.
import type { Gain } from '../target/coverage/coverage.js';
import type { Surface, Watch } from '../program/program.js';
import type { Job } from '../protocol/jobs.js';
import type { LaunchSpec } from './executor-config.js';
import type { RawResult } from './run.js';

export interface Task {
  surface: Surface;
  job: Job & { type: 'slice' | 'loop' };
  callMs: number;
  /** It may run in a child that has run other tasks. */
  reuse: boolean;
  /** It is not expected to reach CUDA, so its child needs no context. */
  isOffCard?: boolean;
  /** It runs under this tool of compute-sanitizer. */
  tool?: Watch['device'];
}

export interface TaskResult {
  raw: RawResult;
  /** By the entry that has earned it. */
  gains: [entry: string, gain: Gain][];
  isRemote?: boolean;
}

/** Runs a task, here or on a worker. */
export interface TaskRunner {
  runTask(spec: LaunchSpec, task: Task): Promise<TaskResult>;
}

/** The entries that a job is about. */
export const focusesOf = (job: Job): string[] =>
  (job.type === 'loop' ? job.loop.lanes : job.type === 'slice' ? [job.slice] : []).map(
    ({ focus }) => focus.entry.name,
  );
