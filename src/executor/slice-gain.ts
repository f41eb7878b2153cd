import type { Coverage, Gain } from '../target/coverage/coverage.js';
import type { Surface } from '../program/program.js';
import { parseMessages } from './message-schema.js';
import type { RawResult } from './run.js';
import type { SliceTask } from './slice-task.js';

/** Every child waits while the supervisor decodes, so that gets only a share of the time of the slice before it. */
const DECODING = { leastMs: 3, share: 0.15 };

/** What a slice has added to coverage. An addon that its calls loaded is covered from the next slice on. */
export function gainOf(
  coverage: Coverage,
  slot: number,
  { log, milliseconds }: RawResult,
  surface: Surface,
  { names, slice }: SliceTask,
): Gain {
  // The whole log is parsed later, and doing that twice would slow every slice.
  const loads = parseMessages(log.match(/^\{"type":"binary".*/gm)?.join('\n') ?? '');
  coverage.addLate(loads.flatMap((one) => (one.type === 'binary' ? one.path : [])));
  return coverage.takeGain(
    slot,
    names.map((name) => ({ name, surface })),
    slice.milliseconds === undefined ? Infinity : DECODING.leastMs + DECODING.share * milliseconds,
  );
}
