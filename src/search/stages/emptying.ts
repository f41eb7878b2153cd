// Makes accepted calls with each argument empty or zero in turn. Many entries share a job, so none waits for a slice.
import { emptiedInTurn } from '../../mutate/follow-ups.js';
import { withPrologue } from '../../mutate/slice.js';
import { GUARDED } from '../../program/program.js';
import { TUNING } from '../tuning.js';
import type { Condition } from './condition-stage.js';

export const emptying: Condition = {
  name: 'emptying',
  prior: TUNING.checks,
  batch: 64,
  asksEachOnce: true,
  isDue: (_state, _surface, round) => round < 2,
  programsFor(seeds, round, { cudaPrologue }) {
    // The smallest, and then the largest.
    const seed = seeds.filter(({ call }) => call.args.length > 0).at(-round);
    return (
      seed &&
      emptiedInTurn(seed).map(({ steps }) => withPrologue(cudaPrologue.steps, { steps, watch: GUARDED }))
    );
  },
};
