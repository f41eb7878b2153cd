import type { Coverage } from '../target/coverage/coverage.js';
import { parseMessages } from './message-schema.js';
import type { RawResult } from './run.js';
import type { Task, TaskResult } from './task.js';

/** Every child waits while the supervisor decodes, so that gets only a share of the time of the task before it. */
const DECODING = { leastMs: 3, share: 0.15 };

/** What a task has added to coverage. An addon that its calls loaded is covered from the next task on. */
export function gainsOf(
  coverage: Coverage,
  slot: number,
  { log, milliseconds }: RawResult,
  { job, surface }: Task,
): TaskResult['gains'] {
  // The whole log is parsed later, and doing that twice would slow every task.
  const loads = parseMessages(log.match(/^\{"type":"binary".*/gm)?.join('\n') ?? '');
  coverage.addLate(loads.flatMap((one) => (one.type === 'binary' ? one.path : [])));
  const isTimed = job.type === 'slice' ? job.slice.milliseconds !== undefined : job.loop.callMs === undefined;
  const { byEntry, ...all } = coverage.takeGain(
    slot,
    job.names.map((name) => ({ name, surface })),
    isTimed ? DECODING.leastMs + DECODING.share * milliseconds : Infinity,
  );
  // The calls that prepare for a slice's entry are changed for its sake.
  return job.type === 'slice' ? [[job.slice.focus.entry.name, all]] : byEntry();
}
