// Learns which features of a program go with a crash or a long wait.
import { featuresOf, helperFeatures, isOfLargeSize } from '../mutate/features.js';
import type { Random } from '../mutate/random.js';
import type { Generated } from '../mutate/slice.js';
import type { Slot } from '../program/shape.js';
import type { ExitInfo } from '../protocol/exit-info.js';
import type { Triggers } from './learn/triggers.js';
import type { Candidate } from './priors.js';

/** An entry, and the programs that a job has run for it. */
export interface Lesson extends Candidate {
  params: Slot[];
  programAt: (index: number) => Generated;
}

const SURVIVORS_SAMPLED = 12;
/** A sampled survivor stands for others like it, but not for so many that a rare trigger is drowned. */
const MOST_STOOD_FOR = 3;
const STALL_WEIGHT = 3;

/** So many of the entry's programs `ran` to their end. `slow` holds the indices of those that took long. */
export function learnTriggers(
  { surface, state, params, programAt }: Lesson,
  { count: ran, indexOf }: { count: number; indexOf: (number: number) => number },
  slow: number[],
  exit: (Pick<ExitInfo, 'phase' | 'limit'> & { index: number }) | undefined,
  random: Random,
): void {
  const bad = slow.map((index) => ({ index, weight: 1 }));
  const ending =
    exit && exit.phase !== 'gc' ? [{ index: exit.index, weight: exit.limit ? STALL_WEIGHT : 1 }] : [];
  let survivors: Generated[] | undefined;
  const sampled = Math.min(ran, SURVIVORS_SAMPLED);

  function teach(triggers: Triggers, culprits: typeof bad, describe: (one: Generated) => string[]): void {
    if (culprits.length === 0 && triggers.isEmpty) return;
    const featuresIn = (one: Generated) =>
      one.program.steps.some(({ op }) => op === 'gc') ? [] : describe(one);
    survivors ??= Array.from({ length: sampled }, (_, at) => indexOf(ran > sampled ? random.below(ran) : at))
      .filter((index) => !slow.includes(index))
      .map(programAt);
    for (const one of survivors) triggers.noteGood(featuresIn(one), Math.min(ran / sampled, MOST_STOOD_FOR));
    for (const { index, weight } of culprits) triggers.noteBad(featuresIn(programAt(index)), weight);
  }

  teach(state.triggers, [...bad, ...ending], ({ program, focus }) =>
    focus ? featuresOf(program, focus, params) : [],
  );
  // A huge image is as slow to make for one entry as for another, so no other has to learn that again.
  teach(surface.slowHelpers, exit?.limit ? [...bad, ...ending] : bad, ({ program, focus }) =>
    helperFeatures(program, focus).filter(isOfLargeSize),
  );
}
