// An object may depend on what made it, so a call is worth making on the product of each maker.
import { programOf, type Seed } from '../../mutate/slice.js';
import { takenBy, withObject } from '../../mutate/swaps.js';
import { callsOf, type Step } from '../../program/program.js';
import type { SurfaceState } from '../surface-state.js';

export const chainOf = (steps: Step[]): string => String(callsOf({ steps }).map(({ entry }) => entry));

/** The seed's program, with each known way to make an object that its call takes. */
export function onEachMaker(seed: Seed, { objects }: SurfaceState): Step[][] {
  const { steps } = programOf(seed);
  return takenBy(seed).flatMap((handle) =>
    [...objects.recipesOf(handle.type), ...objects.readyRecipesOf(handle.type)].map((recipe) =>
      withObject(steps, handle, recipe),
    ),
  );
}
