// The library. Each function loads its own part, so that a config file's import of this module stays cheap.
import type { AcceptOptions, AcceptResult } from './triage/baseline/accept.js';
import type { FuzzResult, RunControl } from './commands/events.js';
import type { RecordResult } from './commands/record.js';
import type { UserOptions } from './config/user-options.js';
import type { InitOptions, InitResult } from './commands/init/init.js';
import type { WorkControl } from './commands/distributed/queue/events.js';
import type { Listing, ReplayResult } from './report/report.js';
import type { MergeOptions, MergeResult } from './commands/distributed/shards/merge.js';

export { defineConfig, factory, type Config, type EntryConfig } from './config/define-config.js';
export { UsageError } from './support/usage-error.js';
export type { AcceptOptions, AcceptResult } from './triage/baseline/accept.js';
export type { FuzzEvent, FuzzResult, RunControl } from './commands/events.js';
export type { UserOptions } from './config/user-options.js';
export type { InitOptions, InitResult } from './commands/init/init.js';
export type { WorkControl, WorkerEvent } from './commands/distributed/queue/events.js';
export type {
  BaselineEntry,
  Evidence,
  Finding,
  Use,
  Frame,
  FunctionReport,
  Listing,
  Note,
  ReplayResult,
  Report,
} from './report/report.js';
export type { MergeOptions, MergeResult } from './commands/distributed/shards/merge.js';
export type { RecordResult } from './commands/record.js';

export type TargetOptions = UserOptions & { target?: string };

/** Fuzzes the target, and writes the output folder. */
export async function fuzz(options: TargetOptions = {}, control?: RunControl): Promise<FuzzResult> {
  return (await import('./commands/fuzz/fuzz.js')).fuzz(options, control);
}

/** What `fuzz` would call, and what it would skip. */
export async function list(options: TargetOptions = {}): Promise<Listing> {
  return (await import('./commands/list.js')).list(options);
}

/** Runs the findings of an output folder, or one finding's folder, again. */
export async function replay(
  path: string,
  options?: UserOptions & { against?: string },
  control?: RunControl,
): Promise<ReplayResult[]> {
  return (await import('./commands/replay.js')).replay(path, options, control);
}

/** Serves the queue at `options.redis` until the signal aborts. */
export async function work(options: TargetOptions, control?: WorkControl): Promise<void> {
  return (await import('./commands/work.js')).work(options, control);
}

/** Runs a command, unconfined, and keeps its calls into the target in `options.corpus`. */
export async function record(
  command: string[],
  options: TargetOptions,
  control?: Pick<RunControl, 'signal'>,
): Promise<RecordResult> {
  return (await import('./commands/record.js')).record(command, options, control);
}

/** Records findings in the baseline file. */
export async function accept(out: string, ids?: string[], options?: AcceptOptions): Promise<AcceptResult> {
  return (await import('./triage/baseline/accept.js')).accept(out, ids, options);
}

/** Joins the output folders of shards. */
export async function merge(outs: string[], out: string, options?: MergeOptions): Promise<MergeResult> {
  return (await import('./commands/distributed/shards/merge.js')).merge(outs, out, options);
}

/** Writes a config file and a nightly workflow. */
export async function init(options?: InitOptions): Promise<InitResult> {
  return (await import('./commands/init/init.js')).init(options);
}
