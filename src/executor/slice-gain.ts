import type { Coverage, Gain } from '../coverage/coverage.js';
import type { Surface } from '../program/program.js';
import { parseMessages } from './message-schema.js';
import type { RawResult } from './run.js';

/** What a slice has added to coverage. An addon that its calls loaded is covered from the next slice on. */
export function gainOf(
  coverage: Coverage,
  slot: number,
  { log }: RawResult,
  surface: Surface,
  names: string[],
): Gain {
  // The whole log is parsed later, and doing that twice would slow every slice.
  const loads = parseMessages(log.match(/^\{"type":"binary".*/gm)?.join('\n') ?? '');
  coverage.addLate(loads.flatMap((one) => (one.type === 'binary' ? one.path : [])));
  return coverage.takeGain(
    slot,
    names.map((name) => ({ name, surface })),
  );
}
