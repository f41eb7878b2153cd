import { afterCollection, outliving } from '../../mutate/lifetimes.js';
import { programOf } from '../../mutate/slice.js';
import type { Call } from '../../program/program.js';
import type { Condition } from './condition-stage.js';
import { chainOf, onEachMaker } from './makers.js';

const MOST_CHAINS = 12;

/** Drops and collects, for each sequence of calls that is known to lead to an entry. */
export function collection(): Condition {
  const done = new Set<string>();
  return {
    name: 'collection',
    batch: 8,
    programsFor(seeds, _round, surface) {
      const all = [...seeds.map((seed) => programOf(seed).steps), ...onEachMaker(seeds[0]!, surface)];
      const chains = new Map(all.reverse().map((steps) => [`${surface.name} ${chainOf(steps)}`, steps]));
      const fresh = [...chains].filter(([chain]) => !done.has(chain)).slice(-MOST_CHAINS);
      return fresh.flatMap(([chain, whole]) => {
        done.add(chain);
        const [steps, call] = [whole.slice(0, -1), whole.at(-1) as Call];
        return [...(call.wait ? outliving(steps, call) : []), ...afterCollection(steps, call)];
      });
    },
  };
}
