// Learns from a slice which features of a program go with a crash or a long wait.
import { featuresOf, helperFeatures, isOfLargeSize } from '../mutate/features.js';
import { strideOf, type Generated } from '../mutate/slice.js';
import type { Triggers } from './learn/triggers.js';
import type { Lesson } from './lesson.js';

const SURVIVORS_SAMPLED = 12;
/** A sampled survivor stands for others like it, but not for so many that a rare trigger is drowned. */
const MOST_STOOD_FOR = 3;
const STALL_WEIGHT = 3;

/** `slow` holds the indices of the programs that took long. */
export function learnTriggers(
  { surface, state, slice, outcome: { run }, random }: Lesson,
  programAt: (index: number) => Generated,
  slow: ReadonlySet<number>,
): void {
  const { exit, index: last } = run;
  const bad = [...slow].map((index) => ({ index, weight: 1 }));
  const ending = exit && exit.phase !== 'gc' ? [{ index: last, weight: exit.limit ? STALL_WEIGHT : 1 }] : [];
  let survivors: Generated[] | undefined;
  // A burst may end early, so of its indices only that of its leading program is known to have run.
  const stride = strideOf(slice);
  const ran = Math.ceil(last / stride);
  const sampled = Math.min(ran, SURVIVORS_SAMPLED);

  function teach(triggers: Triggers, culprits: typeof bad, describe: (one: Generated) => string[]): void {
    if (culprits.length === 0 && triggers.isEmpty) return;
    const featuresIn = (one: Generated) =>
      one.program.steps.some(({ op }) => op === 'gc') ? [] : describe(one);
    survivors ??= Array.from(
      { length: sampled },
      (_, at) => stride * (ran > sampled ? random.below(ran) : at),
    )
      .filter((index) => !slow.has(index))
      .map(programAt);
    for (const one of survivors) triggers.noteGood(featuresIn(one), Math.min(ran / sampled, MOST_STOOD_FOR));
    for (const { index, weight } of culprits) triggers.noteBad(featuresIn(programAt(index)), weight);
  }

  teach(state.triggers, [...bad, ...ending], ({ program, focus }) =>
    focus ? featuresOf(program, focus, slice.focus.params) : [],
  );
  // A huge image is as slow to make for one entry as for another, so no other has to learn that again.
  teach(surface.slowHelpers, exit?.limit ? [...bad, ...ending] : bad, ({ program, focus }) =>
    helperFeatures(program, focus).filter(isOfLargeSize),
  );
}
