import type { Diagnosis } from '../../protocol/diagnosis.js';
import type { ExitInfo } from '../../protocol/exit-info.js';
import { frameName, PAST_HELPERS } from './crash-log.js';
import { isThroughUnsetPointer, isWildAccess } from './recognisers/signals.js';

const GUARDED_KINDS = ['buffer-overrun', 'heap-overrun', 'use-after-free'];

/** The innermost function of the target on the stack. */
export function functionOf({ record }: ExitInfo, isTarget: (module: string) => boolean): string | undefined {
  const frame = record?.frames.find(({ module }) => isTarget(module));
  return frame && frameName({ ...frame, offset: frame.start ?? frame.offset });
}

export const wildAccessCause = (place: string): string => `wild access in ${place}`;

/**
 * Which instruction of an unrolled loop first leaves its buffer depends on the sizes. So a wild access is
 * placed by its function, and by what it touched.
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
  const access = diagnosis.kind.endsWith('overrun') ? ` ${record.access}` : '';
  const pointer = isThroughUnsetPointer(record) ? ' unset' : '';
  return {
    ...diagnosis,
    site: `${diagnosis.kind}${access}${pointer} in ${place}`,
    touched: record.facts?.argument ?? record.stacks?.allocated?.slice(0, PAST_HELPERS).map(frameName).join(),
    instruction: frameName(record.frames.find(({ module }) => isTarget(module))!),
    cause: wildAccessCause(place),
  };
}
