// The programs of a slice. Most take one that was kept and change one thing.
import type { Call, Step, Watch } from '../program/program.js';
import { UNDEFINED } from '../program/value.js';
import { allCalls } from '../program/walk.js';
import { ADDITIONS, freshCall, OF_A_SEED, remake } from './changes.js';
import { Draft } from './draft.js';
import { featuresOf } from './features.js';
import { isDeprecatedCall } from './overloads.js';
import type { Generated, Seed, Slice } from './slice.js';
import { applyFirst, noteMutator } from './trail.js';

const TRIES = 8;
/** Types are soon exhausted, and an error costs several calls' time, so a long slice mostly keeps to them. */
const EARLY = 400;
const WRONG_SHARE = { early: 0.22, later: 0.07 };

/** Programs take these in turn. The heap's guards are dear, and get a smaller share once a slice is long. */
function watchesOf({ guards }: Slice, heapEvery: number): (Watch | undefined)[] {
  return Array.from({ length: 4 * heapEvery }, (_, at) => {
    const bytes = guards.bytes ? (at % 4 === 3 ? 'before' : 'after') : undefined;
    const heap = guards.heap && at % heapEvery === 0 ? (at === heapEvery ? 'before' : 'after') : undefined;
    return bytes || heap ? { bytes, heap } : undefined;
  });
}

export function programsOf(slice: Slice): (index: number) => Generated {
  const draft = new Draft(slice);
  const { random } = draft;
  const { params } = slice.focus;
  const avoided = new Set(slice.avoid);
  const hasOverloads = Object.keys(slice.overloads).length > 0;
  const seeds = slice.seeds.flatMap((seed) => Array<Seed>(Math.ceil(seed.weight)).fill(seed));
  const watches = { early: watchesOf(slice, slice.guards.always ? 1 : 3), later: watchesOf(slice, 64) };
  // A proposed program runs only once, so its guards are not left to chance.
  const usualWatch = slice.guards.always ? watches.early[0] : watches.later[1];

  function composeSteps(isEarly: boolean): { steps: Step[]; focus: Call } {
    const wrongShare = isEarly ? WRONG_SHARE.early : WRONG_SHARE.later;
    const seed = seeds.length > 0 && random.chance(isEarly ? 0.75 : 0.92) ? random.pick(seeds) : undefined;
    draft.restart(seed);
    if (!seed) noteMutator('fresh call');
    let call = seed ? applyFirst(OF_A_SEED, draft, { call: seed.call, seed, wrongShare })! : freshCall(draft);
    for (const name in ADDITIONS) {
      const changed = ADDITIONS[name]!(draft, { call, seed, wrongShare });
      if (changed) noteMutator(name);
      call = changed || call;
    }
    if (draft.steps.length > 0) call = remake(draft, call, call.args);
    return { steps: draft.steps.length === 0 ? [call] : [...draft.steps, call], focus: call };
  }

  function compose(isEarly: boolean, watch: Watch | undefined): Generated {
    const { steps, focus } = composeSteps(isEarly);
    return { program: { steps, watch }, focus };
  }

  return (index) => {
    const fixed = slice.fixed[index];
    if (fixed) {
      const watch = fixed.watch ?? usualWatch;
      return {
        program: watch ? { ...fixed, watch } : fixed,
        focus: fixed.steps.findLast((step) => step.op === 'call'),
      };
    }
    draft.index = index + (slice.headStart ?? 0);
    random.restart(slice.seed, index);
    const isEarly = draft.index < EARLY;
    const watch = random.pick(isEarly ? watches.early : watches.later);
    for (let tries = 1; tries <= 4 * TRIES; tries++) {
      const generated = compose(isEarly, watch);
      const { program, focus } = generated;
      if (hasOverloads && allCalls(program.steps).some((call) => isDeprecatedCall(call, slice.overloads)))
        continue;
      if (
        avoided.size > 0 &&
        tries < TRIES &&
        featuresOf(program, focus!, params).some((feature) => avoided.has(feature))
      )
        continue;
      return generated;
    }
    return { program: { steps: [{ op: 'let', id: 0, value: UNDEFINED }] }, focus: undefined };
  };
}
