import { accessOf, holderOf, makeCall } from '../../mutate/calls.js';
import { refTo, type Draft } from '../../mutate/draft.js';
import { standsAlone } from '../../mutate/recombine.js';
import type { Program } from '../../program/program.js';
import { nextId } from '../../program/walk.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';

const MOST_TYPES = 6;

/** Calls each native accessor on an object of each other type. V8 checks the receiver of a method, and not of these. */
export class ForeignReceivers implements Strategy {
  private readonly tried = new Map<EntryState, Set<string>>();

  *propose(state: EntryState, surface: SurfaceState, { brief }: Draft): Iterable<Program> {
    const { entry } = state;
    if (entry.kind !== 'accessor' || !entry.native || !entry.path) return;
    const tried = this.tried.get(state) ?? new Set<string>();
    this.tried.set(state, tried);
    const args = state.properSeeds.find(({ call }) => call.args.every(standsAlone))?.call.args ?? [];
    for (const type of surface.objects.types) {
      const [recipe] = surface.objects.recipesOf(type);
      if (!recipe || tried.has(type) || tried.size >= MOST_TYPES || brief.focus.receivers.includes(type))
        continue;
      tried.add(type);
      const [access, self] = [accessOf(entry, args.length > 0), refTo(recipe.handles[0]!)];
      yield {
        steps: [
          ...recipe.steps,
          makeCall(nextId(recipe.steps), entry, access, holderOf(entry), self, args, false),
        ],
      };
    }
  }
}
