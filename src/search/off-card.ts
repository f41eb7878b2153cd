// Entries that never call CUDA need no context, so they can be fuzzed beside the card, and crash at no cost.
import type { Slice } from '../mutate/slice.js';
import type { Step } from '../program/program.js';
import { allCalls } from '../program/walk.js';
import type { EntryState } from './entry-state.js';
import type { SurfaceState } from './surface-state.js';

export const staysOffCard = ({ entries }: SurfaceState, steps: Step[]): boolean =>
  allCalls(steps).every(({ entry }) => !entries.get(entry)?.cuda.hasReached);

/** It accepts calls, and neither those nor what they need has come to CUDA. */
export function canLeaveCard(surface: SurfaceState, state: EntryState): boolean {
  if (state.cuda.hasReached || !state.isFuzzed) return false;
  return state.seeds.all.some(
    ({ accepted, steps, call }) => accepted && !call.self && staysOffCard(surface, steps),
  );
}

type Objects = Pick<Slice, 'recipes' | 'moves'>;

export function objectsOffCard(surface: SurfaceState, { recipes, moves }: Objects): Objects {
  const left = Object.entries(recipes)
    .map(([type, all]) => [type, all.filter(({ steps }) => staysOffCard(surface, steps))] as const)
    .filter(([, some]) => some.length > 0);
  return {
    recipes: Object.fromEntries(left),
    moves: moves.filter(({ call }) => staysOffCard(surface, [call])),
  };
}
