import { afterCollection, outliving } from '../../mutate/lifetimes.js';
import { programOf, type Seed } from '../../mutate/slice.js';
import { handleIn, withObject } from '../../mutate/swaps.js';
import { callsOf, type Call, type Step } from '../../program/program.js';
import type { SurfaceState } from '../surface-state.js';
import type { Condition } from './condition-stage.js';

const MOST_CHAINS = 12;

const chainOf = (steps: Step[]) => String(callsOf({ steps }).map(({ entry }) => entry));

/** The seed's call on the product of each maker that is known for the objects that it takes. */
function onEachMaker(seed: Seed, { objects }: SurfaceState): Step[][] {
  const { steps } = programOf(seed);
  const taken = [seed.call.holder, ...seed.call.args].flatMap((value) => handleIn(value, seed.handles) ?? []);
  return taken.flatMap((handle) =>
    [...objects.recipesOf(handle.type), ...objects.readyRecipesOf(handle.type)].map((recipe) =>
      withObject(steps, handle, recipe),
    ),
  );
}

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
