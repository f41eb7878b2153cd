import { afterCollection, outliving } from '../../mutate/lifetimes.js';
import { programOf } from '../../mutate/slice.js';
import type { Call } from '../../program/program.js';
import { neededFor } from '../../program/walk.js';
import { TUNING } from '../tuning.js';
import type { Condition } from './condition-stage.js';
import { chainOf, onEachMaker } from './makers.js';

const MOST_CHAINS = 12;
/** A collection is dear, so in the first round the products of each maker get only so many calls. */
const WITNESSES = 2;

/** Drops and collects, for each sequence of calls that is known to lead to an entry. */
export function collection(): Condition {
  const done = new Set<string>();
  const witnesses = new Map<string, number>();
  return {
    name: 'collection',
    prior: TUNING.checks / 2,
    batch: 8,
    programsFor(seeds, round, surface) {
      const all = [
        ...(round === 0 ? seeds.slice(0, 1) : seeds).map((seed) => programOf(seed).steps),
        ...onEachMaker(seeds[0]!, surface),
      ];
      const chains = new Map(all.reverse().map((steps) => [`${surface.name} ${chainOf(steps)}`, steps]));
      const fresh = [...chains].filter(([chain]) => !done.has(chain)).slice(-MOST_CHAINS);
      return fresh.flatMap(([chain, whole]) => {
        const [steps, call] = [whole.slice(0, -1), whole.at(-1) as Call];
        const maker = `${surface.name} ${chainOf(neededFor(whole).slice(-2, -1))} ${call.wait ? call.entry : call.access}`;
        const count = witnesses.get(maker) ?? 0;
        if (round === 0 && count >= WITNESSES) return [];
        witnesses.set(maker, count + 1);
        const ways = [call.wait ? outliving(steps, call) : [], afterCollection(steps, call)];
        // The last drops all at once. The stage runs no program twice.
        if (round === 0) return ways.flatMap((programs) => programs.slice(-1));
        done.add(chain);
        return ways.flat();
      });
    },
  };
}
