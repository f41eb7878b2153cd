// The library. Each function loads its own part, so that a config file's import of this module stays cheap.
import type { FuzzResult, RunControl } from './campaign/events.js';
import type { UserOptions } from './config/user-options.js';
import type { WorkControl } from './queue/worker.js';
import type { Listing, ReplayResult } from './report/report.js';

export { defineConfig, factory, type Config, type EntryConfig } from './config/define-config.js';
export { UsageError } from './support/usage-error.js';
export type { AcceptOptions, AcceptResult } from './baseline/accept.js';
export type { FuzzEvent, FuzzResult, RunControl } from './campaign/events.js';
export type { UserOptions } from './config/user-options.js';
export type { InitOptions, InitResult } from './init/init.js';
export type { WorkControl, WorkerEvent } from './queue/worker.js';
export type {
  Evidence,
  Finding,
  Frame,
  FunctionReport,
  Listing,
  Note,
  ReplayResult,
  Report,
} from './report/report.js';
export type { MergeResult } from './shards/merge.js';

type TargetOptions = UserOptions & { target?: string };
type Later<Work extends (...args: never[]) => unknown> = (
  ...args: Parameters<Work>
) => Promise<ReturnType<Work>>;

/** Fuzzes the target, and writes the output folder. */
export async function fuzz(options: TargetOptions = {}, control?: RunControl): Promise<FuzzResult> {
  return (await import('./campaign/fuzz.js')).fuzz(options, control);
}

/** What `fuzz` would call, and what it would skip. */
export async function list(options: TargetOptions = {}): Promise<Listing> {
  return (await import('./campaign/list.js')).list(options);
}

/** Runs the findings of an output folder, or one finding's folder, again. */
export async function replay(
  path: string,
  options?: UserOptions & { against?: string },
  control?: RunControl,
): Promise<ReplayResult[]> {
  return (await import('./campaign/replay.js')).replay(path, options, control);
}

/** Serves the queue at `options.redis` until the signal aborts. */
export async function work(options: TargetOptions, control?: WorkControl): Promise<void> {
  return (await import('./campaign/work.js')).work(options, control);
}

/** Records findings in the baseline file. */
export const accept: Later<typeof import('./baseline/accept.js').accept> = async (...args) =>
  (await import('./baseline/accept.js')).accept(...args);

/** Joins the output folders of shards. */
export const merge: Later<typeof import('./shards/merge.js').merge> = async (...args) =>
  (await import('./shards/merge.js')).merge(...args);

/** Writes a config file and a nightly workflow. */
export const init: Later<typeof import('./init/init.js').init> = async (...args) =>
  (await import('./init/init.js')).init(...args);
