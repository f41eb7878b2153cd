import type { Diagnosis } from '../protocol/diagnosis.js';
import type { ExitInfo } from '../protocol/exit-info.js';
import { frameName } from './crash-log.js';
import { isWildAccess } from './recognisers/signals.js';

const GUARDED_KINDS = ['buffer-overrun', 'heap-overrun', 'use-after-free'];

/** The innermost function of the target on the stack. */
export function functionOf({ record }: ExitInfo, isTarget: (module: string) => boolean): string | undefined {
  const frame = record?.frames.find(({ module }) => isTarget(module));
  return frame && frameName({ ...frame, offset: frame.start ?? frame.offset });
}

/** Group ids are hashes of this text, so it stays as it was released. */
export const wildAccessCause = (place: string): string => `stray ${place}`;

/**
 * Which instruction of an unrolled loop first leaves its buffer depends on the sizes. So a wild access is
 * placed by its function, and by what it touched. All wild accesses of a function have one cause.
 */
export function placeWildAccess(
  diagnosis: Diagnosis,
  exit: ExitInfo,
  isTarget: (module: string) => boolean,
): Diagnosis {
  const { record } = exit;
  const place = functionOf(exit, isTarget);
  if (!place || record?.signal !== 'SIGSEGV' || diagnosis.excuse) return diagnosis;
  const isWild = diagnosis.kind === 'segfault' && isWildAccess(record);
  if (!isWild && !GUARDED_KINDS.includes(diagnosis.kind)) return diagnosis;
  const touched = diagnosis.kind.endsWith('overrun') ? ` ${record.access}` : '';
  return { ...diagnosis, site: `${diagnosis.kind}${touched} in ${place}`, cause: wildAccessCause(place) };
}
