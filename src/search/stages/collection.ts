import { afterCollection, outliving } from '../../mutate/lifetimes.js';
import { programOf, type Seed } from '../../mutate/slice.js';
import { afterMove } from '../../mutate/swaps.js';
import type { Call, Program, Step } from '../../program/program.js';
import { neededFor } from '../../program/walk.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';
import type { Condition } from './condition-stage.js';
import { chainOf, onEachMaker } from './makers.js';

const MOST_CHAINS = 12;
/** A collection is dear, so in the first round the products of each maker get only so many calls. */
const WITNESSES = 2;
const LENDERS_AT_ONCE = 8;

/** The seed after other entries have been given buffers and callbacks, which the addon may have kept. */
function afterLenders(seed: Seed, round: number, { objects }: SurfaceState): Program[] {
  const lenders = objects.lendingMoves.filter(({ call }) => call.entry !== seed.call.entry);
  // Where there are many, the first round is the makers'.
  const from = LENDERS_AT_ONCE * (lenders.length > LENDERS_AT_ONCE ? round - 1 : 0);
  let lent = seed;
  for (const move of from < 0 ? [] : lenders.slice(from, from + LENDERS_AT_ONCE)) {
    const steps = afterMove(lent, move);
    if (steps) lent = { ...seed, steps: steps.slice(0, -1), call: steps.at(-1) as Call };
  }
  return lent === seed ? [] : afterCollection(lent.steps, lent.call).slice(-1);
}

/** Drops and collects, for each sequence of calls that is known to lead to an entry. */
export function collection(): Condition {
  const done = new Set<string>();
  const witnesses = new Map<string, number>();

  function programsOf(whole: Step[], chain: string, round: number, surface: SurfaceState): Program[] {
    const [steps, call] = [whole.slice(0, -1), whole.at(-1) as Call];
    const ways = [call.wait ? outliving(steps, call) : [], afterCollection(steps, call)];
    if (round > 0) {
      done.add(chain);
      return ways.flat();
    }
    const maker = JSON.stringify([
      surface.name,
      chainOf(neededFor(whole).slice(-2, -1)),
      call.wait ? call.entry : call.access,
    ]);
    const count = witnesses.get(maker) ?? 0;
    // The last drops all at once. The stage runs no program twice.
    const programs = count < WITNESSES ? ways.flatMap((some) => some.slice(-1)) : [];
    if (programs.length > 0) witnesses.set(maker, count + 1);
    return programs;
  }

  return {
    name: 'collection',
    prior: TUNING.checks / 2,
    batch: 8,
    asksEachOnce: true,
    programsFor(seeds, round, surface) {
      const own = (round === 0 ? seeds.slice(0, 1) : seeds).map((seed) => programOf(seed).steps);
      const all = [...own, ...onEachMaker(seeds[0]!, surface)];
      const chains = new Map(all.reverse().map((steps) => [`${surface.name} ${chainOf(steps)}`, steps]));
      const fresh = [...chains].filter(([chain]) => !done.has(chain)).slice(-MOST_CHAINS);
      return [
        ...fresh.flatMap(([chain, whole]) => programsOf(whole, chain, round, surface)),
        ...afterLenders(seeds[0]!, round, surface),
      ];
    },
  };
}
