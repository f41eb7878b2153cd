// The one place that says whether two crashes show the same fault.
import type { Diagnosis } from '../../protocol/diagnosis.js';
import type { ExitInfo } from '../../protocol/exit-info.js';
import type { CrashOutcome } from '../../protocol/outcome.js';
import { MEMORY_KINDS } from './memory-kinds.js';
import { isThroughUnsetPointer } from './recognisers/signals.js';

/** As much of a crash as is known. Of a stored one that may be only its kind. */
export interface Symptom
  extends
    Partial<Pick<Diagnosis, 'site' | 'nearNull' | 'touched' | 'instruction' | 'excuse'>>,
    Partial<Pick<ExitInfo, 'limit' | 'phase'>> {
  kind: string;
  entry?: string;
  native?: string;
  isUnset?: boolean;
  /** These outlast a rebuild: what an assertion or a panic says or what leaks, the access, and where it struck. */
  words?: string;
  access?: string;
  function?: string;
  statement?: string;
}

const symptomOf = (crash: CrashOutcome | Symptom): Symptom =>
  'diagnosis' in crash
    ? {
        ...crash.diagnosis,
        limit: crash.exit.limit,
        phase: crash.exit.phase,
        entry: crash.run.entry,
        native: crash.exit.record?.facts?.native,
        isUnset: isThroughUnsetPointer(crash.exit.record),
      }
    : crash;

const isOfMemory = ({ kind }: Symptom) => MEMORY_KINDS.includes(kind);

/** A bad pointer that is not null, so that where it strikes depends on what lies in memory. */
export const isWild = (symptom: Symptom): boolean => isOfMemory(symptom) && !symptom.nearNull;

/** How a fault of memory shows where no guard stands. */
const isUnguarded = ({ kind, nearNull }: Symptom) =>
  kind === 'heap-corruption' || (kind === 'segfault' && nearNull === false);

const agree = <Fact>(one: Fact | undefined, other: Fact | undefined) =>
  one === undefined || other === undefined || one === other;

const isAtSite = (one: Symptom, other: Symptom) =>
  one.site === other.site &&
  (agree(one.touched, other.touched) ||
    (one.instruction !== undefined && one.instruction === other.instruction));

/** From the strictest to the loosest. Each is named for what may differ between the two crashes. */
const LEVELS = {
  /** Nothing: one build, and the same place. */
  site: isAtSite,
  /** The size of the program. A pointer that was never set stays one. */
  shrinking: (one, other) => isAtSite(one, other) && one.isUnset === other.isUnset,
  /** A part of the program, with which a wild pointer strikes elsewhere in the same call. */
  change: (one, other) =>
    (one.limit ?? other.limit)
      ? one.limit === other.limit
      : isAtSite(one, other) ||
        (isWild(one) && isWild(other) && one.phase === other.phase && one.entry === other.entry),
  /** The place within one of the binary's exports, for a fault that is known by its misuse. */
  export: (one, other) => one.native === other.native,
  /** The build, which moves every place. */
  build(one, other) {
    // A function may be renamed, so the statement says more.
    const place = one.statement && other.statement ? 'statement' : 'function';
    if ((isUnguarded(one) && isWild(other)) || (isUnguarded(other) && isWild(one)))
      return one.kind !== other.kind || agree(one[place], other[place]);
    const facts = ['kind', 'words', 'nearNull', 'access', place] as const;
    return facts.every((fact) => agree(one[fact], other[fact]));
  },
  /** The process, and with it the layout of the heap. */
  process: (one, other) =>
    !other.excuse && (one.site === other.site || (isOfMemory(one) && isOfMemory(other))),
  /** All but the kind. */
  kind: (one, other) => one.kind === other.kind || (isOfMemory(one) && isOfMemory(other)),
} satisfies Record<string, (one: Symptom, other: Symptom) => boolean>;

export type Level = keyof typeof LEVELS;

/** False if the second run did not crash. */
export function sameFault<Other extends CrashOutcome | Symptom>(
  level: Level,
  one: CrashOutcome | Symptom,
  other: Other | undefined,
): other is Other & { readonly isSame?: never } {
  return other !== undefined && LEVELS[level](symptomOf(one), symptomOf(other));
}
